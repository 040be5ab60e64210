// Where the map looks. It moves by itself only to the first data, and to what someone opens or chooses.

import { on } from "../events.js";
import { filters, loadSummaries } from "../room/filters.js";
import { attempt } from "../ui/controls.js";
import { extent, extentOfMost, extentOfSummaries, positions } from "./geometry.js";

export function steer(map, signal) {
  let framed = null; // the jurisdiction filter for which the whole extent was last shown
  let framedArea = "";
  let focused = null;

  function fit(bounds, options) {
    map.resize(); // a pane may just have opened beside it
    const { clientWidth, clientHeight } = map.getContainer();
    const margin = Math.min(clientWidth, clientHeight) * options.margin;
    const legend =
      clientWidth > 640
        ? (map.getContainer().parentNode.querySelector(".legend[open]")?.offsetWidth ?? 0)
        : 0;
    const padding = { top: margin, bottom: margin, right: margin, left: margin + legend };
    map.fitBounds(bounds, { padding, maxZoom: 15, duration: options.duration });
  }

  async function showAll(duration = 400) {
    const bounds = extentOfSummaries(await loadSummaries());
    if (bounds && !signal.aborted) fit(bounds, { margin: 0.04, duration });
  }

  const camera = {
    showAll,
    /** Call when incidents have been drawn. */
    async frame() {
      if (framed === filters().jurisdiction) return;
      framed = filters().jurisdiction;
      if (!focused && !filters().area) await showAll(0);
    },
    /** Call with the incidents that pass the filters. */
    frameArea(windows) {
      const { area } = filters();
      if (area === framedArea) return;
      framedArea = area;
      const bounds = area && extentOfMost(windows);
      if (bounds) fit(bounds, { margin: 0.12, duration: 400 });
      else attempt(() => showAll())();
    },
    /** `key` names what the features belong to, so that an update to it leaves the view alone. */
    focus(key, features) {
      const bounds = extent(features.flatMap(({ geometry }) => positions(geometry)));
      if (bounds && key !== focused) fit(bounds, { margin: 0.16, duration: framed === null ? 0 : 500 });
      focused = bounds && key;
    },
  };
  on(
    "filters",
    () => {
      focused = null;
    },
    signal,
  );
  return camera;
}
