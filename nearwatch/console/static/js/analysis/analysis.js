// The analyst's view: the window in figures, and how alerts have turned out.

import { hasRole } from "../api.js";
import { on } from "../events.js";
import { date, fixed, number, percent } from "../format.js";
import { allAlerts } from "../live/alerts.js";
import { status } from "../live/status.js";
import { exportMenu } from "../room/exports.js";
import { filterControls, filters, loadSummaries, passesFilters } from "../room/filters.js";
import { meter } from "../ui/charts.js";
import { card, figures, loaded, page, table } from "../ui/content.js";
import { ENDINGS, KINDS } from "../words.js";
import { communities } from "./communities.js";
import { modelCard } from "./model.js";
import { activeHotspots, CATEGORY_COLUMN, hotspotTable, loadWindows, routeTable } from "./tables.js";

const LISTED = 25;

async function categories() {
  const summaries = await loadSummaries();
  const rows = summaries
    .flatMap(({ jurisdiction, categories }) =>
      Object.entries(categories).map(([category, row]) => ({ jurisdiction, category, ...row })),
    )
    .filter(({ category }) => [category, ""].includes(filters().category))
    .sort((a, b) => b.incidents - a.incidents);
  const sum = (key) => rows.reduce((total, row) => total + row[key], 0);
  const known = rows.some(({ coverage }) => coverage > 0);
  const columns = [
    CATEGORY_COLUMN,
    ["Share", ({ incidents }) => meter(incidents / rows[0].incidents)],
    ["Incidents", ({ incidents }) => number(incidents), "number"],
    ["In hotspots", ({ incidents, noise }) => percent(1 - noise / incidents), "number"],
    ["Hotspots", ({ hotspots }) => number(hotspots), "number"],
    ["Active", ({ active }) => number(active), "number"],
    known && ["Entropy in hotspots", ({ ecs }) => fixed(ecs), "number"],
    known && ["Entropy outside", ({ eon }) => fixed(eon), "number"],
    known && ["Coverage", ({ coverage }) => percent(coverage), "number"],
  ];
  const { radius, span, min_points, window } = status.settings;
  const until =
    summaries.length === 1 && summaries[0].now
      ? ` to ${date(summaries[0].now, summaries[0].jurisdiction)}`
      : "";
  const text = `The ${window} days${until}, in all areas. Unless a category has its own settings, a hotspot takes ${min_points} incidents within ${number(radius)} m and a span of ${span} days.`;
  return card(
    "The window",
    { text },
    figures([
      ["Incidents", number(sum("incidents"))],
      ["In hotspots", percent(rows.length ? 1 - sum("noise") / sum("incidents") : null)],
      ["Hotspots", number(sum("hotspots"))],
      ["Active hotspots", number(sum("active"))],
    ]),
    table("Categories", columns, rows, "No incidents have arrived yet."),
  );
}

async function hotspots() {
  const all = await activeHotspots();
  const text =
    all.length > LISTED &&
    `The ${LISTED} of ${number(all.length)} with the most incidents in the last span. Export gives them all.`;
  return card("Active hotspots", { text }, hotspotTable(all.slice(0, LISTED)));
}

const routes = async () =>
  card(
    "Near-repeat routes",
    { text: "Pairs of cells with more near repeats than chance gives, in all areas." },
    await routeTable(LISTED, await loadWindows()),
  );

function outcomes() {
  const rows = [...Map.groupBy(allAlerts().filter(passesFilters), ({ kind }) => kind)];
  const tally = (heading, fits) => [heading, ([, alerts]) => number(alerts.filter(fits).length), "number"];
  const columns = [
    ["Kind", ([kind]) => KINDS[kind]],
    tally("Unresolved", ({ state }) => state !== "resolved"),
    ...Object.entries(ENDINGS).map(([name, label]) => tally(label, ({ outcome }) => outcome === name)),
  ];
  const text = "Unresolved alerts, and the latest few hundred that were resolved.";
  return card(
    "How alerts turned out",
    { text },
    table("Outcomes", columns, rows, "No alert has been raised yet."),
  );
}

export function analysis(signal) {
  const parts = [categories, hotspots, routes, outcomes].map((render) => loaded(render));
  on("filters", () => parts.map(({ refresh }) => refresh()), signal);
  const supervision = hasRole("analyst", "admin") ? [loaded(communities), loaded(modelCard)] : [];
  const nodes = [...parts, ...supervision].map(({ node }) => node);
  return { node: page("Analysis", { actions: [filterControls(signal), exportMenu()] }, nodes) };
}
