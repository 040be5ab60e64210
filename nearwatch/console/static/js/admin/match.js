// Which alerts a silence or a route applies to.

import { joined } from "../format.js";
import { namesField, namesIn, options } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { KINDS, SEVERITIES } from "../words.js";

export function describeMatch({
  kinds = [],
  severities = [],
  categories = [],
  areas = [],
  jurisdictions = [],
  officers = [],
}) {
  const lists = [
    kinds.map((kind) => KINDS[kind]),
    severities.map((name) => SEVERITIES[name]),
    categories,
    areas,
    jurisdictions,
    officers,
  ];
  return joined(...lists.map((names) => names.join(", "))) || "Every alert";
}

export const matchFields = (match = {}, kinds = Object.entries(KINDS)) => [
  options("Kinds (none means all)", "checkbox", "kinds", kinds, match.kinds),
  options(
    "Severities (none means all)",
    "checkbox",
    "severities",
    Object.entries(SEVERITIES),
    match.severities,
  ),
  h(
    ".field-row",
    namesField("Categories", "categories", match.categories, null),
    namesField("Areas or beats", "areas", match.areas, null),
    namesField("Jurisdictions", "jurisdictions", match.jurisdictions, null),
  ),
  h("small", "One name to a line. An empty box means all."),
];

export const matchIn = (form) => ({
  kinds: form.getAll("kinds"),
  severities: form.getAll("severities"),
  categories: namesIn(form, "categories"),
  areas: namesIn(form, "areas"),
  jurisdictions: namesIn(form, "jurisdictions"),
});
