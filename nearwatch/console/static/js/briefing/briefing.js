// The shift briefing. It is made to be printed and carried, so it names no offender or supervised person.

import { describeMatch } from "../admin/match.js";
import { alertLink, standing, whereabouts } from "../alerts/labels.js";
import { activeHotspots, hotspotTable, loadWindows, routeTable, zoneTable } from "../analysis/tables.js";
import { get, session } from "../api.js";
import { on } from "../events.js";
import { areaName, capital, count, fullMoment, joined, moment, number, place } from "../format.js";
import { allAlerts } from "../live/alerts.js";
import { serverNow } from "../live/status.js";
import { extentOfSummaries } from "../map/geometry.js";
import { filterControls, filters, loadSummaries, passesFilters } from "../room/filters.js";
import { chosenStatuses, newestTime } from "../room/view.js";
import { figures, loaded, page, section, table } from "../ui/content.js";
import { button, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { severityIcon } from "../ui/icons.js";
import { SEVERITIES, SIMULATED } from "../words.js";
import { sketch } from "./sketch.js";

const SHIFTS = [8, 12, 24, 72]; // hours
const LISTED = { alerts: 15, hotspots: 12, routes: 5, zones: 8 };

function alertList(alerts, whenEmpty) {
  if (!alerts.length) return h("p.none", whenEmpty);
  const item = (alert) => {
    const last = alert.history.findLast(({ by, note }) => by && note);
    const where = joined(whereabouts(alert), alert.lon !== null && place(alert.lon, alert.lat));
    return h(
      "li",
      severityIcon(alert.severity),
      h(
        "div",
        h("a", { href: alertLink(alert.id) }, capital(alert.title)),
        h(
          "p.muted",
          joined(SEVERITIES[alert.severity], where, moment(alert.time, alert.jurisdiction), standing(alert)),
        ),
        alert.state !== "resolved" && h("p", alert.reason),
        last && h("blockquote", `${last.by}: ${last.note}`),
      ),
    );
  };
  const others = alerts.length - LISTED.alerts;
  return [
    h("ul.brief", alerts.slice(0, LISTED.alerts).map(item)),
    others > 0 && h("p.muted", `And ${number(others)} more, in the console.`),
  ];
}

/** Alerts that came in a flood are held without their notes. */
const inFull = (alerts) =>
  Promise.all(
    alerts.map((alert, index) =>
      index < LISTED.alerts && !alert.history.length ? get(`/api/alerts/${alert.id}`) : alert,
    ),
  );

async function sheet(hours) {
  const { jurisdiction, area, category } = filters();
  const windows = await loadWindows();
  const [hotspots, summaries, { silences }, routes, zones] = await Promise.all([
    activeHotspots(),
    loadSummaries(),
    get("/api/silences"),
    routeTable(LISTED.routes, windows),
    zoneTable(LISTED.zones, windows),
  ]);
  const recent = await get("/api/incidents", { ...filters(), days: hours / 24, cached: true });
  const alerts = allAlerts().filter((alert) => alert.kind !== "recidivism_risk" && passesFilters(alert));
  const since = serverNow() - hours * 3_600_000;
  const [open, inHand, resolved] = await Promise.all(
    [
      alerts.filter(({ state }) => state === "open"),
      alerts.filter(({ state }) => state === "acknowledged" || state === "shelved"),
      alerts.filter(
        ({ state, updated, handler }) => state === "resolved" && handler && Date.parse(updated) >= since,
      ),
    ].map(inFull),
  );
  // The busiest are the same chronic ones every day, which the shift already knows.
  const isNews = ({ properties }) => ["new", "growing"].includes(properties.state);
  const listed = hotspots.toSorted((a, b) => isNews(b) - isNews(a)).slice(0, LISTED.hotspots);
  const bounds = extentOfSummaries(summaries);
  const standingSilences = silences.filter(({ state }) => state !== "expired");
  const silenceColumns = [
    ["Silenced", ({ match }) => describeMatch(match)],
    ["Until", ({ until }) => moment(until)],
    ["Why", ({ by, reason }) => `${by}: ${reason}`],
  ];
  return [
    h(
      "header",
      h("h2", joined("Shift briefing", jurisdiction, areaName(area), capital(category))),
      h(
        "p.muted",
        `Prepared ${fullMoment(serverNow(), jurisdiction)} by ${session.user.name}. Latest incident: ${fullMoment(newestTime(), jurisdiction)}.`,
      ),
      session.simulated && h("p.stamp", SIMULATED),
      chosenStatuses().some(({ feed }) => feed?.silent) &&
        h("p.stamp", "An incident feed is silent, so this may be incomplete."),
    ),
    figures([
      ["Open alerts", number(open.length)],
      ["In hand or shelved", number(inHand.length)],
      [
        `Incidents, latest ${hours} h`,
        number(recent.jurisdictions.reduce((sum, { id }) => sum + id.length, 0)),
      ],
      ["Active hotspots", number(hotspots.length)],
    ]),
    section("Open alerts", alertList(open, "None.")),
    section("In hand or shelved", alertList(inHand, "None.")),
    section(
      "Active hotspots, the new and growing first",
      bounds && sketch(bounds, windows, listed),
      hotspotTable(listed),
    ),
    section(area ? "Watch zones for the next day, in all areas" : "Watch zones for the next day", zones),
    section(area ? "Near-repeat routes, in all areas" : "Near-repeat routes", routes),
    section(`Resolved by staff in the last ${count(hours, "hour")}`, alertList(resolved, "None.")),
    standingSilences.length > 0 && section("Silences", table("Silences", silenceColumns, standingSilences)),
  ];
}

export function briefing(signal) {
  const shift = select(
    { "aria-label": "Length of the shift" },
    SHIFTS.map((hours) => [hours, `Last ${hours} hours`]),
    12,
  );
  const { node, refresh } = loaded(() => sheet(Number(shift.value)), "article.sheet");
  shift.addEventListener("change", refresh);
  on("filters", refresh, signal);
  const actions = [
    filterControls(signal),
    shift,
    button("Update", refresh),
    button("Print", () => print(), { look: "primary", symbol: "print" }),
  ];
  return { node: page("Briefing", { actions }, node) };
}
