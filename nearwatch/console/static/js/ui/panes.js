// The panel that opens beside a list or a map. On a phone it covers them.

import { h } from "./dom.js";
import { icon } from "./icons.js";

export const detailPane = (label) => h("section.detail", { "aria-label": label, hidden: true, tabindex: -1 });

/** `labels` stand above the title; `back` is the address that closes the pane. */
export const detailHeader = (labels, title, subtitle, back, ...more) =>
  h(
    "header.detail-head",
    h(".labels", labels),
    h(
      "a.button.quiet.square.close",
      { href: back, "aria-label": "Close", title: "Close", "data-key": "close" },
      icon("close"),
    ),
    h("h2", title),
    subtitle && h("p.muted", subtitle),
    more,
  );

export const detailBody = () => h(".detail-body", { tabindex: 0 });
