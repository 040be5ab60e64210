// Why a score is what it is, and the events on a record.

import { capital, inWords, moment, percent, value } from "../format.js";
import { meter } from "../ui/charts.js";
import { badge, note } from "../ui/content.js";
import { h } from "../ui/dom.js";

export function reasonList({ contributions, unknown, at_most, rules = [] }) {
  const largest = Math.max(1, ...contributions.map(({ effect }) => Math.abs(effect)));
  const reason = ({ label, value: given, effect }) => {
    const reach = 0.5 + effect / largest / 2;
    return h(
      "li",
      { title: `${effect.toFixed(2)} in log-odds` },
      h("span", `${label}: `, h("b", typeof given === "string" ? given.replaceAll("_", " ") : value(given))),
      effect > 0 ? meter(reach, "warning", 0.5) : meter(0.5, "info", reach),
      h("small", effect > 0 ? "raises" : "lowers"),
    );
  };
  return [
    h("ul.reasons", contributions.map(reason)),
    h("small", "Compared with a typical person in the model's data. These are associations, not causes."),
    unknown.length > 0 &&
      note(
        h("strong", `The score could be up to ${percent(at_most)}, because these are not known:`),
        h(
          "ul",
          unknown.map(({ label, why }) => h("li", `${label} (${why})`)),
        ),
      ),
    rules.length > 0 && [
      h("strong", "Patterns that this record fits"),
      h(
        "ul.plain",
        rules.map(({ text }) => h("li", capital(text))),
      ),
    ],
  ];
}

export function eventList(events, jurisdiction, isNew = () => false) {
  const entry = (event) => {
    const details = value({ ...event.attributes, ...(event.officer && { officer: event.officer }) });
    return h(
      "li",
      h(
        ".entry",
        h("strong", inWords(event.type), " ", isNew(event) && badge("New", "accent")),
        h("time", moment(event.time, jurisdiction)),
      ),
      details && h("p.muted", details),
    );
  };
  return h("ol.timeline", events.map(entry));
}
