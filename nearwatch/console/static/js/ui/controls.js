// Buttons, tabs, menus and form fields.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { toast } from "./toast.js";

/** A click handler whose failure is shown. */
export const attempt = (work) => async (event) => {
  try {
    await work(event);
  } catch (error) {
    toast(error.message, "critical");
  }
};

/** `look` is a class, such as "primary", "quiet" or "danger". */
export function button(label, work, { look, symbol, ...attributes } = {}) {
  const fixed = { type: "button", class: look, "data-key": label, onclick: attempt(work) };
  return h("button.button", { ...fixed, ...attributes }, symbol && icon(symbol), label);
}

export const iconButton = (symbol, label, work, attributes) =>
  button("", work, {
    look: "quiet square",
    symbol,
    title: label,
    "aria-label": label,
    "data-key": label,
    ...attributes,
  });

/** `choices` is a list of [value, label, count]. */
export const tabs = (choices, chosen, choose) =>
  choices.map(([value, label, count]) =>
    h(
      "button.tab",
      { type: "button", "aria-pressed": value === chosen, "data-key": value, onclick: () => choose(value) },
      label,
      count > 0 && h("span.count", count),
    ),
  );

let menus = 0;

/** A button and the panel that it opens beneath itself. `content` is called at each opening. */
export function menu(opener, content) {
  const panel = h(".menu", { id: `menu-${++menus}`, popover: "auto" });
  opener.setAttribute("popovertarget", panel.id);
  panel.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    const { left, right, bottom } = opener.getBoundingClientRect();
    const leftward = left > innerWidth / 2;
    panel.style.inset = `${bottom + 6}px ${leftward ? `${innerWidth - right}px` : "auto"} auto ${leftward ? "auto" : `${left}px`}`;
    panel.replaceChildren(...content());
  });
  panel.addEventListener("click", ({ target }) => target.closest("a, button") && panel.hidePopover());
  return [opener, panel];
}

/** `choices` is a list of [value, label]. */
export const select = (attributes, choices, chosen) =>
  h(
    "select",
    attributes,
    choices.map(([value, label]) =>
      h("option", { value, selected: String(value) === String(chosen) }, label),
    ),
  );

export const field = (label, control, hint) =>
  h(".field", h("label", h("span", label), control), hint && h("small", hint));

export const input = (label, name, attributes, hint) =>
  field(label, h("input", { name, autocomplete: "off", ...attributes }), hint);

export const textArea = (label, name, attributes, hint) =>
  field(label, h("textarea", { name, rows: 3, maxlength: 2000, ...attributes }), hint);

export const tick = (label, attributes) =>
  h("label.tick", h("input", { type: "checkbox", ...attributes }), label);

/** Radio buttons or checkboxes. `choices` is a list of [value, label]. */
export const options = (legend, type, name, choices, chosen = []) =>
  h(
    "fieldset",
    h("legend", legend),
    h(
      ".options",
      choices.map(([value, label]) =>
        tick(label, { type, name, value, checked: chosen.includes(value), required: type === "radio" }),
      ),
    ),
  );

/** Names typed one to a line. They may hold commas, as many crime categories do. */
export const namesField = (label, name, names = [], hint = "One to a line. Empty means all.") =>
  field(label, h("textarea", { name, rows: 2 }, names.join("\n")), hint);

export const namesIn = (form, name) =>
  form
    .get(name)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
