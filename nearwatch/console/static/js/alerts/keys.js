// Working through alerts without a mouse.

import { switchSound } from "../live/sound.js";
import { facts } from "../ui/content.js";
import { attempt } from "../ui/controls.js";
import { tell } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { ACTIONS, actionsFor } from "./actions.js";

export function showKeys() {
  const keys = [
    ["J", "Next alert"],
    ["K", "Previous alert"],
    ...ACTIONS.map(({ key, label }) => [key.toUpperCase(), label]),
    ["Esc", "Close the alert"],
    ["Ctrl Enter", "Send a form"],
    ["M", "Sound on or off"],
    ["?", "This list"],
  ];
  tell("Keyboard shortcuts", facts(keys.map(([key, label]) => [h("kbd", key), label])));
}

/** `current()` gives the alert that is open, if one is. */
export function listenForKeys(queue, current, signal) {
  const general = {
    j: () => queue.move(1),
    k: () => queue.move(-1),
    m: switchSound,
    "?": showKeys,
    escape: () => location.assign("#/alerts"),
  };
  const pressed = (event) => {
    const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=range])");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open], :popover-open")) return;
    const arrow = queue.node.contains(event.target) && { ArrowDown: "j", ArrowUp: "k" }[event.key];
    const key = arrow || event.key.toLowerCase();
    const alert = current();
    const action = alert && !event.repeat && actionsFor(alert).find((each) => each.key === key);
    const work = action ? () => action.run(alert) : general[key];
    if (!work) return;
    event.preventDefault();
    attempt(work)();
  };
  document.addEventListener("keydown", pressed, { signal });
}
