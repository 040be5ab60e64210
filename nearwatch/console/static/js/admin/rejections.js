// Events that were refused, each with its reason.

import { get, path, remove } from "../api.js";
import { inWords, joined, moment, number } from "../format.js";
import { distinct } from "../live/status.js";
import { badge, card, table } from "../ui/content.js";
import { button } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

export async function rejections(refresh) {
  const { total, rejections: rows } = await get("/api/rejections", { limit: 200 });
  const columns = [
    [
      "Received",
      (row) => [
        moment(row.received),
        h("p.muted", joined(row.stream, row.position, distinct(row.jurisdiction))),
      ],
      "nowrap",
    ],
    ["Reason", ({ reason, detail }) => [badge(inWords(reason), "warning"), h("p", withCode(detail))]],
    ["What was sent", ({ payload }) => h("code", payload)],
    [
      "Actions",
      ({ id }) => button("Erase", () => remove(path`/api/rejections/${id}`).then(refresh)),
      "number",
    ],
  ];
  const eraseAll = () =>
    ask({
      title: "Erase all rejected events",
      text: "They cannot be brought back.",
      action: "Erase all",
      danger: true,
      submit: () => remove("/api/rejections").then(refresh),
    });
  const shown = total > rows.length ? ` These are the newest ${rows.length} of ${number(total)}.` : "";
  return card(
    "Rejected events",
    {
      text: `What was sent may be personal, so your reading of it is recorded.${shown}`,
      actions: total > 0 && button("Erase all", eraseAll),
    },
    table("Rejected events", columns, rows, "No rejected event is held."),
  );
}
