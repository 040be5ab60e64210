// Downloads of what the map is showing.

import { address } from "../api.js";
import { menu } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { filters } from "./filters.js";
import { asOf, markedDays, view } from "./view.js";

const link = (label, file, query) =>
  h(
    "a.button.quiet",
    { href: address(`/api/export/${file}`, { ...filters(), ...asOf(), ...query }), download: file },
    label,
  );

export function exportMenu() {
  return menu(h("button.button", icon("download"), "Export"), () => {
    const [hotspots, incidents] = [{ active: view.layers.ended ? null : true }, { days: markedDays() }];
    return [
      link("Hotspots as CSV", "hotspots.csv", hotspots),
      link("Hotspots as GeoJSON", "hotspots.geojson", hotspots),
      link("Incidents as CSV", "incidents.csv", incidents),
      link("Incidents as GeoJSON", "incidents.geojson", incidents),
      h("footer", h("small", "With the map's filters, period and time.")),
    ];
  });
}
