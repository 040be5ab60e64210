// Tables of hotspots, flows and watch zones, for the analysis page and the briefing.

import { PAIR_COLUMNS, ROUTE_COLUMN } from "../alerts/evidence.js";
import { hotspotLink } from "../alerts/labels.js";
import { get } from "../api.js";
import { areaName, capital, fixed, joined, moment, NONE, number, percent, place } from "../format.js";
import { distinct } from "../live/status.js";
import { areaNear, extent, positions } from "../map/geometry.js";
import { filters } from "../room/filters.js";
import { stateLabel } from "../room/hotspot.js";
import { table } from "../ui/content.js";
import { h } from "../ui/dom.js";

export const CATEGORY_COLUMN = [
  "Category",
  (row) => joined(capital(row.category), distinct(row.jurisdiction)),
];

/** Those with the most recent incidents first. */
export async function activeHotspots() {
  const { features } = await get("/api/hotspots", { ...filters(), active: true, cached: true });
  return features.sort(({ properties: a }, { properties: b }) => b.recent - a.recent || b.size - a.size);
}

export function hotspotTable(features) {
  const rows = features.map(({ properties }, index) => ({ ...properties, rank: index + 1 }));
  const columns = [
    ["No.", ({ rank }) => rank],
    ["Hotspot", ({ id, category }) => h("a", { href: hotspotLink(id) }, capital(category))],
    ["Where", (row) => joined(areaName(row.area) ?? place(row.lon, row.lat), distinct(row.jurisdiction))],
    ["State", ({ state }) => stateLabel(state)],
    ["Recent", ({ recent }) => number(recent), "number"],
    ["In all", ({ size }) => number(size), "number"],
    ["Last incident", ({ last, jurisdiction }) => moment(last, jurisdiction), "nowrap"],
    rows.some(({ eoc }) => eoc !== null) && [
      "Offenders",
      ({ eoc, coverage, reading }) =>
        eoc === null ? NONE : joined(`${fixed(eoc, 1)} bits`, `${percent(coverage)} known`, reading),
    ],
  ];
  return table("Active hotspots", columns, rows, "No hotspot is active.");
}

/** The window's incidents as columns, for each chosen jurisdiction. */
export const loadWindows = async () =>
  (await get("/api/incidents", { jurisdiction: filters().jurisdiction, cached: true })).jurisdictions;

function nearColumn(windows, placeOf) {
  const near = (row) => {
    const own = windows.find(({ jurisdiction }) => jurisdiction === row.jurisdiction);
    return own && areaName(areaNear(own, placeOf(row)));
  };
  return windows.some(({ areas }) => areas.length) && ["Near", near];
}

export async function routeTable(limit, windows) {
  const { routes, notes } = await get("/api/flows", {
    ...filters(),
    area: null,
    significant: true,
    limit,
    cached: true,
  });
  const columns = [
    CATEGORY_COLUMN,
    nearColumn(windows, ({ from }) => from),
    ROUTE_COLUMN,
    ["Cell, m", ({ side }) => number(side), "number"],
    ...PAIR_COLUMNS,
  ];
  return table(
    "Near-repeat routes",
    columns,
    routes,
    notes.join(" ") || "No route is busier than chance would make it.",
  );
}

export async function zoneTable(limit, windows) {
  const { features } = await get("/api/zones", { ...filters(), area: null, cached: true });
  const best = features.sort((a, b) => b.properties.expected - a.properties.expected).slice(0, limit);
  const centre = ({ geometry }) => {
    const [west, south, east, north] = extent(positions(geometry));
    return [(west + east) / 2, (south + north) / 2];
  };
  const columns = [
    CATEGORY_COLUMN,
    nearColumn(windows, (row) => row.centre),
    ["Centre", (row) => place(...row.centre), "nowrap"],
    ["Expected a day", ({ expected }) => fixed(expected), "number"],
  ];
  const rows = best.map((zone) => ({ ...zone.properties, centre: centre(zone) }));
  return table("Watch zones", columns, rows, "There is too little history for a forecast.");
}
