// The jurisdiction, area and category that this tab is looking at. They apply to the queue as to the map.

import { get, session } from "../api.js";
import { emit, on, paced } from "../events.js";
import { areaName, capital } from "../format.js";
import { same, severalJurisdictions, status } from "../live/status.js";
import { button, select } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

const NO_FILTERS = { jurisdiction: "", area: "", category: "" };

let chosen = null;

const storageKey = () => `filters of ${session.user.name}`;

export function filters() {
  chosen ??= JSON.parse(sessionStorage.getItem(storageKey())) ?? NO_FILTERS;
  return chosen;
}

function setFilters(changes) {
  chosen = { ...filters(), ...changes };
  sessionStorage.setItem(storageKey(), JSON.stringify(chosen));
  emit("filters");
}

export const clearFilters = () => setFilters(NO_FILTERS);

/** An alert that has no area or no category, such as a silent feed, concerns all of them. */
export function passesFilters(alert) {
  const { jurisdiction, area, category } = filters();
  const areas = [alert.area, ...alert.beats].filter(Boolean);
  return (
    (!jurisdiction || alert.jurisdiction === jurisdiction) &&
    (!category || !alert.category || same(alert.category, category)) &&
    (!area || !areas.length || areas.some((name) => same(name, area)))
  );
}

/** Each chosen jurisdiction's categories, areas and extent. */
export async function loadSummaries() {
  return (await get("/api/summary", { jurisdiction: filters().jurisdiction, cached: true })).jurisdictions;
}

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export function filterControls(signal) {
  const node = h(".filters");
  let summaries = [];
  let shown = "";

  function render() {
    const now = filters();
    const names = (name, found) => [...new Set([...found, now[name]])].filter(Boolean).sort(inOrder);
    const lists = [
      [
        "jurisdiction",
        "All jurisdictions",
        severalJurisdictions() ? status.jurisdictions.map((each) => each.jurisdiction) : [],
      ],
      ["area", "All areas", summaries.flatMap(({ areas }) => areas)],
      ["category", "All categories", summaries.flatMap(({ categories }) => Object.keys(categories))],
    ].map(([name, all, found]) => [name, all, names(name, found)]);
    // Rebuilding would close a list that someone has open.
    if (JSON.stringify([lists, now]) === shown) return;
    shown = JSON.stringify([lists, now]);
    const control = ([name, all, found]) => {
      const others = name === "jurisdiction" ? NO_FILTERS : {};
      const onchange = ({ target }) => setFilters({ ...others, [name]: target.value });
      const attributes = {
        "aria-label": capital(name),
        "data-key": name,
        class: now[name] ? "set" : null,
        onchange,
      };
      return (
        found.length > 0 &&
        select(
          attributes,
          [["", all], ...found.map((each) => [each, capital(name === "area" ? areaName(each) : each)])],
          now[name],
        )
      );
    };
    fill(
      node,
      lists.map(control),
      Object.values(now).some(Boolean) && button("Clear", clearFilters, { look: "quiet" }),
    );
  }

  const refresh = paced(
    async () => {
      summaries = await loadSummaries().catch(() => summaries);
      render();
    },
    1,
    signal,
  );
  on("filters", render, signal);
  on("data filters", refresh, signal);
  render();
  refresh();
  return node;
}
