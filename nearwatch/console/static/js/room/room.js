// The control room: the queue, the map, and the pane for an alert or a hotspot.

import { workspace } from "../alerts/workspace.js";
import { get } from "../api.js";
import { on } from "../events.js";
import { empty } from "../ui/content.js";
import { tabs } from "../ui/controls.js";
import { fill, h, say } from "../ui/dom.js";
import { exportMenu } from "./exports.js";
import { followFeeds } from "./feeds.js";
import { filterControls } from "./filters.js";
import { legend } from "./legend.js";
import { timeSlider } from "./slider.js";
import { chosenStatuses, newestTime, view } from "./view.js";

/** What a reader of the map should know before trusting it. */
function caveat(error) {
  if (error) return `The map could not be updated. ${error.message}`;
  if (newestTime() === null) return "No incidents have arrived yet. The map fills as they do.";
  if (view.at) return "This is the past, as it is known today. The alert queue is still live.";
  const learning = chosenStatuses().find(({ emerging }) => emerging?.baseline_ready === false)?.emerging;
  if (!learning) return "";
  return `Emerging hotspots cannot be told yet: that takes ${learning.baseline_days_needed} days of history.`;
}

async function startMap(stage, slider, signal) {
  const [canvas, notice, key] = [h(".canvas"), h(".map-notice", { role: "status" }), legend(signal)];
  fill(stage, canvas, notice);
  let focus = {};
  on(
    "focus",
    (opened) => {
      focus = opened;
    },
    signal,
  );
  // Loaded only now: it is most of the console's weight, and the queue must not wait for it.
  const [{ openMap }, settings] = await Promise.all([import("../map/map.js"), get("/api/map")]);
  if (signal.aborted) return;
  const map = await openMap(canvas, settings, () => focus, signal);
  if (settings.beats) key.offerBeats();
  stage.append(key.node, map.controls);
  const report = (error) => {
    say(notice, caveat(error ?? map.fault()));
    stage.ariaBusy = "false";
    slider.drawn();
  };
  followFeeds((name, data) => key.total(name, map.draw(name, data)), report, signal);
}

export function room(signal) {
  const { list, pane, show } = workspace("Alerts", signal);
  const [stage, slider, sides] = [h(".stage", { "aria-busy": true }), timeSlider(signal), h(".tabs.sides")];
  const toolbar = h(".toolbar", filterControls(signal), exportMenu());
  const node = h(
    ".panes.room",
    sides,
    list,
    h("section.scene", { "aria-label": "Map" }, toolbar, stage, slider.node),
    pane,
  );

  // A phone shows one side at a time.
  function turn(side) {
    node.dataset.side = side;
    fill(
      sides,
      tabs(
        [
          ["list", "Alerts"],
          ["map", "Map"],
        ],
        side,
        turn,
      ),
    );
  }

  turn("list");
  on("locate", () => turn("map"), signal);
  startMap(stage, slider, signal).catch((error) => {
    const why =
      error.status === undefined ? "It needs WebGL 2, which this browser does not offer." : error.message;
    fill(
      stage,
      empty("map", "The map cannot be drawn", `${why} Alerts, exports and the briefing still work.`),
    );
    stage.ariaBusy = "false";
    slider.node.remove();
  });
  return { node, show };
}
