// The audit log, newest first.

import { get } from "../api.js";
import { fullMoment, joined, value } from "../format.js";
import { distinct } from "../live/status.js";
import { card, loaded, table } from "../ui/content.js";
import { button, input } from "../ui/controls.js";
import { form } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

const LONG = 90; // characters; a reading of a caseload lists everyone in it

function details(entry) {
  const text = value(entry.details);
  return text.length > LONG ? h("details", h("summary", `${text.slice(0, LONG / 2)}…`), text) : text;
}

const COLUMNS = [
  ["When", ({ time }) => fullMoment(time), "nowrap"],
  ["User", ({ user }) => user || "Unknown"],
  ["Role", ({ role }) => role],
  ["Action", ({ action }) => h("code", action), "nowrap"],
  ["Target", ({ target, jurisdiction }) => joined(target, distinct(jurisdiction))],
  ["Details", details],
];

export function audit() {
  let query = {};
  const { node, refresh } = loaded(async () => {
    const { entries, next } = await get("/api/audit", query);
    const turn = (label, before) => button(label, () => look({ ...query, before }));
    return [
      table("Audit log", COLUMNS, entries, "No entry fits."),
      h(".buttons", query.before && turn("Newest", null), next && turn("Older", next)),
    ];
  });
  function look(wanted) {
    query = wanted;
    refresh();
  }
  const fields = [
    input("User", "user"),
    input("Action", "action", { placeholder: "such as person" }),
    input("Target", "target"),
  ];
  const search = form(fields, h("button.button", "Search"), (given) => look(Object.fromEntries(given)));
  search.classList.add("inline");
  return card("Audit log", { text: "Every action, and every reading of personal data." }, search, node);
}
