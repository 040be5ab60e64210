// Forms and modal dialogs.

import { button } from "./controls.js";
import { h } from "./dom.js";

/** A form that keeps what was typed, and says why, when `submit` fails. */
export function form(fields, buttons, submit) {
  const problem = h("p.problem", { role: "alert" });
  const element = h("form.form", fields, problem, h(".buttons", buttons));
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    problem.textContent = "";
    try {
      await submit(new FormData(element));
    } catch (error) {
      problem.textContent = error.message;
    }
    element.ariaBusy = "false";
  });
  element.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) element.requestSubmit();
  });
  return element;
}

function open(title, content) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, h("h2", title));
  dialog.append(content(() => dialog.close()));
  document.body.append(dialog);
  dialog.showModal();
}

/** `submit` is given the FormData. The dialog closes once it has succeeded. */
export function ask({ title, text, fields, action, danger, submit }) {
  open(title, (close) =>
    form(
      [text && h("p.muted", text), fields],
      [button("Cancel", close), h("button.button", { class: danger ? "danger" : "primary" }, action)],
      async (given) => {
        await submit(given);
        close();
      },
    ),
  );
}

export function tell(title, ...content) {
  open(title, (close) => h(".form", content, h(".buttons", button("Close", close, { look: "primary" }))));
}
