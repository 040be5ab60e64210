// Brief word of what an action did.

import { h } from "./dom.js";
import { icon } from "./icons.js";

export const toasts = h(".toasts", { role: "status" });

export function toast(text, tone = "good") {
  const note = h(`.toast.${tone}`, icon(tone === "good" ? "done" : "warning"), text);
  toasts.replaceChildren(note);
  setTimeout(() => note.remove(), tone === "good" ? 3500 : 9000);
}
