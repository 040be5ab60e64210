// The queue with the pane that it opens: the control room's frame, and all of an officer's notifications.

import { emit } from "../events.js";
import { showHotspot } from "../room/hotspot.js";
import { empty } from "../ui/content.js";
import { h } from "../ui/dom.js";
import { detailPane } from "../ui/panes.js";
import { showAlert } from "./detail.js";
import { listenForKeys } from "./keys.js";
import { alertQueue } from "./queue.js";

export function workspace(title, signal) {
  const queue = alertQueue(title, signal);
  const pane = detailPane("Details");
  let life = null;
  let current = null;
  listenForKeys(queue, () => current?.(), signal);
  signal.addEventListener("abort", () => life?.abort());

  function show([kind, id]) {
    life?.abort();
    life = new AbortController();
    current = null;
    pane.hidden = !id;
    queue.select(id);
    if (!id) emit("focus", {});
    else if (kind === "alerts") current = showAlert(pane, id, life.signal);
    else showHotspot(pane, id, life.signal);
  }

  return { list: queue.node, pane, show };
}

export function notifications(signal) {
  const { list, pane, show } = workspace("Notifications", signal);
  const hint = empty(
    "bell",
    "Choose a notification",
    "You are told when a score reaches the threshold or rises sharply.",
  );
  return { node: h(".panes.reading", list, pane, h(".placeholder", hint)), show };
}
