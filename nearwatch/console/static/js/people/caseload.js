// A caseload in order of need, with the person who is open beside it.

import { personLink } from "../alerts/labels.js";
import { get, hasRole, post } from "../api.js";
import { emit, on, paced } from "../events.js";
import { count, day, inWords, joined, number, percent } from "../format.js";
import { distinct } from "../live/status.js";
import { badge, empty, figures, note } from "../ui/content.js";
import { button, select, tabs } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { detailPane } from "../ui/panes.js";
import { change, LEVELS, limits, standingBadges } from "./labels.js";
import { showPerson } from "./person.js";

const PAGE = 100;
const MOST = 1000;
const QUIET_SECONDS = 15; // every reading is audited, so new events prompt one only this often

const VIEWS = {
  all: ["Everyone", {}],
  changed: ["Changed", { changed: true }],
  attention: ["High or rising", { level: ["high", "rising"] }],
};

/** A supervisor's choice of people. The team page sets it too. */
export const whose = { query: {} };

function row(person) {
  const { name, last_event: last, jurisdiction } = person;
  const about = joined(
    name && person.person,
    hasRole("supervisor") && (person.officer ?? "No officer"),
    distinct(jurisdiction),
  );
  return h(
    "li",
    h(
      "a.row",
      { href: personLink(person), "data-key": personLink(person) },
      h(
        "span.unread",
        person.changed && { role: "img", "aria-label": "Changed", title: "Changed since you last looked" },
      ),
      h(
        ".row-text",
        h(
          ".labels",
          h("strong", name ?? person.person),
          standingBadges(person),
          person.unknown > 0 && badge(`${person.unknown} unknown`),
        ),
        h(
          ".row-foot",
          joined(
            about,
            `${inWords(last.type)}, ${day(last.time, jurisdiction)}`,
            person.violations > 0 && count(person.violations, "violation"),
          ),
        ),
      ),
      h(".row-score", h("b", percent(person.probability)), h("small", change(person.change_since_looked))),
    ),
  );
}

function officerChoice(refresh) {
  const node = h(".filters");
  const choice = (query, label) => [JSON.stringify(query), label];
  const onchange = ({ target }) => {
    whose.query = JSON.parse(target.value);
    refresh();
  };
  const render = (names) => {
    const officers = [...new Set([...names, whose.query.officer])].filter(Boolean).sort();
    const choices = [
      choice({}, "All officers"),
      ...officers.map((officer) => choice({ officer }, officer)),
      choice({ unassigned: true }, "No officer"),
      choice({ discharged: true }, "Discharged"),
    ];
    fill(node, select({ "aria-label": "Officer", onchange }, choices, JSON.stringify(whose.query)));
  };
  get("/api/officers").then(
    ({ officers }) => render(officers.map(({ officer }) => officer)),
    () => render([]),
  );
  return node;
}

export function caseload(signal) {
  const [views, list, end, overview, total] = [
    h(".tabs"),
    h("ul.rows"),
    h(".list-end"),
    h(".placeholder"),
    h("small"),
  ];
  const pane = detailPane("Person");
  const search = h("input", {
    type: "search",
    placeholder: "Search by name or id",
    "aria-label": "Search by name or id",
    maxlength: 256,
  });
  let [chosen, limit, life] = ["all", PAGE, null];

  function markSelected() {
    for (const link of list.querySelectorAll("a"))
      link.ariaCurrent = link.hash === location.hash ? "true" : null;
  }

  function render({ people, total: all, counts, models, statement }) {
    const more = () => {
      limit = Math.min(MOST, limit + PAGE);
      refresh();
    };
    const nobody =
      chosen === "changed"
        ? empty("done", "Nothing new", "No record has changed since you last looked.")
        : empty(
            "people",
            "Nobody here",
            search.value || chosen !== "all"
              ? "Nobody fits this choice."
              : "People appear once an event assigns them.",
          );
    const explanation = () => note(limits(Object.values(models), statement));
    total.textContent = count(all, "person", "people");
    fill(list, people.map(row));
    fill(
      end,
      !people.length && nobody,
      all > people.length &&
        (limit < MOST ? button("Show more", more) : h("p.none", "Search to find the others.")),
      h(".narrow-only", explanation()),
    );
    fill(
      overview,
      h(
        ".stack",
        h("h2", "In order of need"),
        h(
          "p.muted",
          "Open notifications come first, then high and rising scores. A dot marks a record that has changed since you last looked.",
        ),
        figures(Object.entries(LEVELS).map(([level, [label]]) => [label, number(counts[level])])),
        h("h2", "What a score can and cannot say"),
        explanation(),
      ),
    );
    markSelected();
  }

  const refresh = paced(
    async () => {
      try {
        render(
          await get("/api/people", { ...whose.query, ...VIEWS[chosen][1], search: search.value, limit }),
        );
      } catch (error) {
        // A list that is already there stays: the banner says that it is stale.
        if (error.status || !list.children.length) {
          fill(list);
          fill(end, empty("warning", "This cannot be shown", error.message, button("Try again", refresh)));
        }
      }
    },
    0.3,
    signal,
  );

  function choose(name) {
    [chosen, limit] = [name, PAGE];
    fill(
      views,
      tabs(
        Object.entries(VIEWS).map(([key, [label]]) => [key, label]),
        chosen,
        choose,
      ),
    );
    refresh();
  }

  async function markAllSeen() {
    await post("/api/people/seen");
    refresh();
  }

  function takeNews() {
    if (document.hidden) return;
    refresh();
    emit("caseload");
  }

  search.addEventListener("input", refresh);
  on("alerts", takeNews, signal);
  on("data", paced(takeNews, QUIET_SECONDS, signal), signal);
  document.addEventListener("visibilitychange", takeNews, { signal });
  signal.addEventListener("abort", () => life?.abort());
  choose("all");
  const side = h(
    "section.list",
    { "aria-label": "Caseload" },
    h(
      "header",
      h("h1", "Caseload"),
      total,
      hasRole("officer") && button("Mark all as seen", markAllSeen, { look: "quiet" }),
    ),
    h(".list-tools", search, hasRole("supervisor") && officerChoice(refresh)),
    views,
    h(".list-body", list, end),
  );
  return {
    node: h(".panes.reading", side, pane, overview),
    show([, jurisdiction, id]) {
      life?.abort();
      life = new AbortController();
      pane.hidden = !id;
      markSelected();
      if (id) showPerson(pane, jurisdiction, id, refresh, life.signal);
    },
  };
}
