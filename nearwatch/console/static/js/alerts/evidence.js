// The evidence for each kind of alert.

import {
  capital,
  count,
  duration,
  fixed,
  fullMoment,
  hour,
  number,
  percent,
  place,
  pValue,
} from "../format.js";
import { eventList, reasonList } from "../people/reasons.js";
import { hourChart, periodChart } from "../ui/charts.js";
import { badge, facts, figures, note, section, table } from "../ui/content.js";
import { h } from "../ui/dom.js";
import { homogeneity } from "./homogeneity.js";
import { incidentList, incidentPace } from "./incidents.js";
import { personLink } from "./labels.js";

const usualHours = (usual) => usual && `${hour(usual.from)}–${hour(usual.to)}`;

export const offenderList = (title, ids) =>
  ids?.length > 0 &&
  section(
    title,
    h(
      ".labels",
      ids.map((id) => badge(id)),
    ),
    h("small", "Your reading of this is recorded."),
  );

function emerging({ evidence, jurisdiction }) {
  const { observed, expected, ratio, series, hours, usual_hours: usual } = evidence;
  const began = Math.min(...evidence.incidents.map(({ time }) => Date.parse(time)));
  return [
    figures([
      ["Observed", number(observed)],
      ["Expected", number(expected, 3)],
      ["Times usual", `${number(ratio, 1)}×`],
    ]),
    series.length > 0 &&
      section(
        "Observed against expected",
        periodChart(series, jurisdiction, began),
        h(
          "small",
          `Within ${number(evidence.radius)} m, against ${count(evidence.baseline_days, "day")} of history.`,
        ),
      ),
    hours &&
      section(
        "Usual hours",
        h(
          "p",
          usual
            ? `${percent(usual.share)} fell within ${usualHours(usual)}.`
            : "No part of the day stands out.",
        ),
        hourChart(hours, usual),
      ),
    homogeneity(evidence.homogeneity),
    incidentList(evidence.incidents, jurisdiction, observed),
  ];
}

const threshold = ({ evidence, jurisdiction }) => [
  figures([
    ["Incidents", number(evidence.size)],
    ["Recent", number(evidence.recent)],
    ["Days", number(evidence.duration_days, 1)],
  ]),
  incidentPace(evidence.incidents, jurisdiction, evidence.size),
  evidence.eoa && homogeneity(evidence),
  incidentList(evidence.incidents, jurisdiction, evidence.size),
];

function searchArea(area) {
  if (area === undefined) return null; // not for this role, or not here yet
  if (area === null)
    return section("Search area", h("p.muted", "These incidents are at too few places to give one."));
  const columns = [
    ["Area", ({ rank }) => [h("i.swatch.search", { style: { opacity: 1 / rank } }), rank]],
    ["Share of the model's weight", ({ share }) => percent(share), "number"],
    ["km²", ({ area_km2 }) => fixed(area_km2), "number"],
  ];
  return section(
    "Search area",
    table(
      "Search areas",
      columns,
      area.features.map(({ properties }) => properties),
    ),
    facts([["Likeliest point", place(...area.peak)]]),
    note(
      "Where the offender's base may be, if they live among these incidents. It orders enquiries, and is no grounds for a stop or a search.",
    ),
  );
}

const series = ({ evidence, personal, jurisdiction }) => [
  figures([
    ["Linked incidents", number(evidence.size)],
    ["Identified offenders", number(evidence.offenders)],
  ]),
  offenderList("Offenders", personal?.offenders),
  searchArea(personal?.search_area),
  incidentPace(evidence.incidents, jurisdiction, evidence.size),
  incidentList(evidence.incidents, jurisdiction, evidence.size),
];

export const PAIR_COLUMNS = [
  ["Pairs", (found) => number(found.count), "number"],
  ["Chance", (found) => fixed(found.expected, 1), "number"],
  ["q", (found) => pValue(found.q), "number"],
];

export const ROUTE_COLUMN = [
  "From, to",
  ({ from, to }) => [h("div", place(...from)), h("div", place(...to))],
  "nowrap",
];

function flow({ evidence, jurisdiction }) {
  const { source, follow, routes, cells, incidents } = evidence;
  const best = source ?? [...routes, ...cells].toSorted((a, b) => a.q - b.q)[0];
  const cell = ["Cell", ({ centre, role }) => [role && h("div", capital(role)), place(...centre)], "nowrap"];
  const onward = [cell, PAIR_COLUMNS[0], ["Share", ({ share }) => percent(share), "number"]];
  return [
    figures([
      ["Pairs", number(best.count)],
      ["By chance", number(best.expected, 1)],
      ["Cell side", `${number(evidence.cell)} m`],
    ]),
    follow && section("Cells that usually follow", table("Cells that usually follow", onward, follow)),
    routes?.length > 0 && section("Routes", table("Routes", [ROUTE_COLUMN, ...PAIR_COLUMNS], routes)),
    cells?.length > 0 &&
      section("Sources and sinks", table("Sources and sinks", [cell, ...PAIR_COLUMNS], cells)),
    incidents && incidentList(incidents, jurisdiction),
    h(
      "small",
      "A pair is two incidents close in place and time. Of findings with this q or less, about that share are chance.",
    ),
  ];
}

function risk(alert) {
  const { evidence, personal = {} } = alert;
  return [
    !evidence.ending &&
      figures([
        ["Score", percent(evidence.probability)],
        evidence.previous !== null && ["Before", percent(evidence.previous)],
        ["Threshold", percent(evidence.threshold)],
      ]),
    alert.person &&
      h("a.button", { href: personLink(alert) }, `Open the record of ${personal.name ?? alert.person}`),
    personal.events?.length > 0 &&
      section("What changed", eventList(personal.events.toReversed(), alert.jurisdiction)),
    personal.contributions && section("What moves the score", reasonList(personal)),
    note("A score is advice about where attention may help. It is never grounds for a sanction."),
  ];
}

const silence = ({ evidence, jurisdiction }) => [
  facts([
    ["Last arrival", fullMoment(evidence.last_arrival, jurisdiction)],
    ["Longest gap allowed", duration(evidence.limit_minutes)],
    ["Usual longest gap", evidence.usual_minutes && duration(evidence.usual_minutes)],
    ["Resumed", evidence.resumed && fullMoment(evidence.resumed, jurisdiction)],
  ]),
  !evidence.resumed &&
    note("No hotspot can be seen until incidents arrive again. Tell whoever runs the feed."),
];

const BY_KIND = {
  hotspot_emerging: emerging,
  hotspot_threshold: threshold,
  offender_series: series,
  near_repeat_flow: flow,
  recidivism_risk: risk,
  feed_silent: silence,
};

export const evidenceOf = (alert) => BY_KIND[alert.kind](alert);
