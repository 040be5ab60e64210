// The incidents behind an alert or a hotspot.

import { emit } from "../events.js";
import { DAY, moment, number } from "../format.js";
import { periodChart } from "../ui/charts.js";
import { section, table } from "../ui/content.js";
import { button } from "../ui/controls.js";

/** `total` may be more than are listed. */
export function incidentList(incidents, jurisdiction, total = incidents.length) {
  const newest = incidents.toSorted((a, b) => Date.parse(b.time) - Date.parse(a.time));
  const locate = (incident) =>
    button(incident.id, () => emit("locate", { ...incident, jurisdiction }), {
      look: "link",
      title: "Show on the map",
    });
  const columns = [
    ["When", ({ time }) => moment(time, jurisdiction), "nowrap"],
    ["Incident", locate],
  ];
  const title = total > newest.length ? `Newest ${newest.length} of ${number(total)} incidents` : "Incidents";
  return section(title, table("Incidents", columns, newest));
}

/** Counts in periods that end with the newest incident. `total` may be more than are given. */
export function incidentPace(incidents, jurisdiction, total) {
  const times = incidents.map(({ time }) => Date.parse(time));
  const end = Math.max(...times);
  const length = (end - Math.min(...times)) / DAY;
  if (!(length >= 2)) return null;
  const days = length > 42 ? 7 : 1;
  const periods = Array.from({ length: Math.floor(length / days) + 1 }, (_, back) => ({
    from: end - (back + 1) * days * DAY,
    days,
    observed: 0,
  }));
  for (const time of times) periods[Math.floor((end - time) / DAY / days)].observed += 1;
  if (total > incidents.length) periods.pop(); // the oldest would be only partly counted
  return section("Over time", periodChart(periods.reverse(), jurisdiction));
}
