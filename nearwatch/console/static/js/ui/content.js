// The pieces that pages are made of: headings, figures, tables, and empty and failed states.

import { paced } from "../events.js";
import { ago, fullMoment, NONE } from "../format.js";
import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const section = (title, ...content) => h("section.section", h("h3", title), content);

export const card = (title, { text, actions }, ...content) =>
  h(
    "section.card",
    h("header", h("div", h("h2", title), text && h("p.muted", text)), actions && h(".buttons", actions)),
    content,
  );

export const page = (title, { text, actions }, ...content) =>
  h(
    ".page",
    { tabindex: 0 },
    h(
      ".page-body",
      h("header", h("div", h("h1", title), text && h("p.muted", text)), h(".buttons", actions)),
      content,
    ),
  );

export const note = (...content) => h(".note", icon("info"), h("div", content));

export const empty = (symbol, title, text, action) =>
  h(".empty", icon(symbol), h("strong", title), text && h("p", text), action);

/** `pairs` is a list of [label, value]. */
export const figures = (pairs) =>
  h(
    "dl.figures",
    pairs.filter(Boolean).map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );

/** Like `figures`, as a list. Those with no value are left out. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs
      .filter((pair) => pair && (pair[1] || pair[1] === 0))
      .map(([label, value]) => [h("dt", label), h("dd", value)]),
  );

/** A time that the frame keeps up to date. */
export const age = (time) => h("time.age", { datetime: time, title: fullMoment(time) }, ago(time));

/** `columns` is a list of [heading, row => content, class]; the class "number" aligns right. */
export function table(label, all, rows, whenEmpty = "None.") {
  if (!rows.length) return h("p.none", whenEmpty);
  const columns = all.filter(Boolean);
  const heads = columns.map(([heading, , look]) => h("th", { scope: "col", class: look }, heading));
  const line = (row) =>
    h(
      "tr",
      columns.map(([, cell, look]) => h("td", { class: look }, [cell(row) ?? NONE])),
    );
  return h(
    ".table",
    { tabindex: 0, role: "group", "aria-label": label },
    h("table", h("thead", h("tr", heads)), h("tbody", rows.map(line))),
  );
}

/** An element that shows what `render` resolves to, or why it failed. `render` is given its `refresh`. */
export function loaded(render, selector = ".stack") {
  const node = h(selector, h("p.none", "Loading…"));
  const refresh = paced(async () => {
    try {
      fill(node, await render(refresh));
    } catch (error) {
      const again = error.status !== 404 && button("Try again", refresh);
      fill(node, empty("warning", "This cannot be shown", error.message, again));
    }
  });
  refresh();
  return { node, refresh };
}
