// The administrator's pages.

import { loaded, page } from "../ui/content.js";
import { fill, h } from "../ui/dom.js";
import { audit } from "./audit.js";
import { delivery } from "./delivery.js";
import { model } from "./model.js";
import { rejections } from "./rejections.js";
import { routes } from "./routes.js";
import { silences } from "./silences.js";
import { users } from "./users.js";

const PARTS = [
  ["users", "Users", users],
  ["routes", "Routes", routes],
  ["delivery", "Delivery", delivery],
  ["silences", "Silences", silences],
  ["model", "Risk model", model],
  ["rejections", "Rejected events", rejections],
  ["audit", "Audit log", audit],
];

export function administration() {
  const [links, content] = [h("nav.tabs", { "aria-label": "Administration" }), h("div")];
  return {
    node: page("Administration", {}, links, content),
    show([, wanted]) {
      const [chosen, , render] = PARTS.find(([name]) => name === wanted) ?? PARTS[0];
      const link = ([name, title]) =>
        h(
          "a.tab",
          { href: `#/admin/${name}`, "aria-current": name === chosen && "page", "data-key": name },
          title,
        );
      fill(links, PARTS.map(link));
      fill(content, loaded(render).node);
    },
  };
}
