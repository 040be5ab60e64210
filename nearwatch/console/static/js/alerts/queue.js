// The list of alerts, most urgent first.

import { on } from "../events.js";
import { capital, count, joined } from "../format.js";
import { allAlerts, feed } from "../live/alerts.js";
import { clearFilters, passesFilters } from "../room/filters.js";
import { age, empty } from "../ui/content.js";
import { button, iconButton, tabs } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { severityIcon } from "../ui/icons.js";
import { KINDS, SEVERITIES, STATES } from "../words.js";
import { showKeys } from "./keys.js";
import { alertLink, flags, standing, whereabouts } from "./labels.js";

const PAGE = 100;

const EMPTY = {
  open: ["done", "No open alerts", "New ones appear here as they are raised."],
  acknowledged: [
    "check",
    "Nothing in hand",
    "An alert that someone acknowledges stays here until it is resolved.",
  ],
  shelved: ["clock", "Nothing shelved", "A shelved alert waits here, and opens again when its time is up."],
  resolved: ["page", "Nothing resolved yet", "The latest resolved alerts are kept here."],
};

const row = (alert) =>
  h(
    "li",
    h(
      `a.row.${alert.severity}`,
      { href: alertLink(alert.id), "data-key": alert.id },
      severityIcon(alert.severity),
      h(
        ".row-text",
        h(
          ".row-top",
          h("span", h("b", SEVERITIES[alert.severity]), ` · ${KINDS[alert.kind]}`),
          age(alert.raised),
        ),
        h("strong", capital(alert.title)),
        h(".row-foot", joined(whereabouts(alert), standing(alert)), flags(alert)),
      ),
    ),
  );

const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");

const flash = (element) =>
  element?.animate(
    { background: ["var(--flash)", "none"] },
    { duration: 4000, easing: lessMotion.matches ? "step-end" : "linear" },
  );

export function alertQueue(title, signal) {
  const [states, notices, list, end] = [h(".tabs"), h("div"), h("ul.rows"), h(".list-end")];
  const rows = new WeakMap(); // an alert that has not changed keeps its element, and so a click in progress
  let state = "open";
  let limit = PAGE;
  let listed = [];
  let selected = null;
  let position = 0; // of the selected alert, or where it was before it left this list

  function choose(chosen) {
    [state, limit, position] = [chosen, PAGE, 0];
    render();
  }

  function render() {
    const passing = allAlerts().filter(passesFilters);
    const among = (alerts, wanted) => alerts.filter((alert) => alert.state === wanted);
    listed = among(passing, state);
    const index = listed.findIndex(({ id }) => id === selected);
    if (index >= 0) [position, limit] = [index, Math.max(limit, index + 1)];
    const choices = Object.entries(STATES).map(([name, label]) => [
      name,
      label,
      name !== "resolved" && among(passing, name).length,
    ]);
    fill(states, tabs(choices, state, choose));
    const hidden = among(allAlerts(), "open").length - among(passing, "open").length;
    fill(
      notices,
      hidden > 0 &&
        h(
          ".strip",
          `Filters hide ${count(hidden, "open alert")}.`,
          button("Show all", clearFilters, { look: "link" }),
        ),
      feed.unlisted > 0 &&
        h(".strip", `${count(feed.unlisted, "less urgent alert")} did not fit in this list.`),
    );
    fill(
      list,
      listed.slice(0, limit).map((alert) => {
        if (!rows.has(alert)) rows.set(alert, row(alert));
        rows.get(alert).firstChild.ariaCurrent = alert.id === selected ? "true" : null;
        return rows.get(alert);
      }),
    );
    const more = () => {
      limit += PAGE;
      render();
    };
    fill(end, listed.length ? listed.length > limit && button("Show more", more) : empty(...EMPTY[state]));
  }

  on("alerts filters", render, signal);
  on("calling", (alerts) => alerts.map((alert) => flash(rows.get(alert))), signal);
  return {
    node: h(
      "section.list",
      { "aria-label": title },
      h(
        "header",
        h("h1", title),
        iconButton("keys", "Keyboard shortcuts", showKeys, { look: "quiet square wide-only" }),
      ),
      states,
      notices,
      h(".list-body", list, end),
    ),
    select(id) {
      selected = id;
      render();
    },
    /** Open the next alert (1) or the one before (-1). */
    move(step) {
      const present = listed[position]?.id === selected;
      const index = present || step < 0 ? position + step : position;
      const alert = listed[Math.max(0, Math.min(index, listed.length - 1))];
      if (!alert) return;
      this.select(alert.id);
      rows.get(alert).firstChild.focus();
      location.replace(alertLink(alert.id));
    },
  };
}
