// Warnings across the top of every page. None can be dismissed: each goes when its cause does.

import { hasRole } from "../api.js";
import { on } from "../events.js";
import { clock, count, fullMoment } from "../format.js";
import { soundIsBlocked } from "../live/sound.js";
import { distinct, status } from "../live/status.js";
import { connection } from "../live/stream.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** Yields [tone, heading, text]. */
function* warnings() {
  if (connection.lost) {
    const text = `Nothing on this screen has been updated since ${clock(connection.lost)}. Reconnecting…`;
    yield ["critical", "Connection lost.", text];
  } else if (connection.problem) {
    yield ["critical", "The monitor has a fault.", `Alerts may be late or missing: ${connection.problem}.`];
  }
  for (const { jurisdiction, feed } of hasRole("officer") ? [] : status.jurisdictions) {
    if (!feed?.silent) continue;
    const heading = distinct(jurisdiction)
      ? `The incident feed of ${jurisdiction} is silent.`
      : "The incident feed is silent.";
    const since = fullMoment(feed.last_arrival, jurisdiction);
    yield [
      "warning",
      heading,
      `Nothing has arrived since ${since}. A quiet map does not mean quiet streets.`,
    ];
  }
  const failing = status.receivers.filter((receiver) => receiver.failing_since).map(({ name }) => name);
  if (failing.length) {
    yield [
      "warning",
      "Notifications are not getting through",
      `to ${failing.join(", ")}. Alerts still appear here.`,
    ];
  }
  if (status.lost_messages && hasRole("admin")) {
    yield ["warning", "Events were lost.", `Kafka deleted ${count(status.lost_messages, "message")} unread.`];
  }
  if (soundIsBlocked())
    yield ["info", "Sound is paused", "by the browser until you click anywhere on this page."];
}

export function banners() {
  const node = h(".banners", { role: "alert" });
  let shown = "";
  const render = () => {
    const found = [...warnings()];
    if (String(found) === shown) return;
    shown = String(found);
    const banner = ([tone, heading, text]) =>
      h(`.banner.${tone}`, icon("warning"), h("p", h("strong", heading), " ", text));
    fill(node, found.map(banner));
  };
  on("connection status sound", render);
  render();
  return node;
}
