// How the monitor stands: its jurisdictions, their clocks and feeds, and failing deliveries.

import { get, hasRole } from "../api.js";
import { emit } from "../events.js";

export const status = { jurisdictions: [], settings: {}, receivers: [] };

/** Names of categories and areas match regardless of case. */
export const same = (a, b) => a.trim().toLowerCase() === b.trim().toLowerCase();

let clockError = 0;

export async function loadStatus() {
  const [found, delivery] = await Promise.all([
    get("/api/status"),
    hasRole("operator", "supervisor", "admin") && get("/api/receivers"),
  ]);
  Object.assign(status, found, delivery);
  clockError = Date.parse(found.time) - Date.now();
  emit("status");
}

/** The server's time, since a desk's own clock may be wrong. */
export const serverNow = () => Date.now() + clockError;

/** The most days between neighbouring incidents of a category's hotspots. */
export function spanOf(category) {
  const own = Object.entries(status.settings.category).find(([name]) => same(name, category));
  return own?.[1].span ?? status.settings.span;
}

export const severalJurisdictions = () => status.jurisdictions.length > 1;

/** A jurisdiction's name, if there are others to tell it from. */
export const distinct = (jurisdiction) => severalJurisdictions() && jurisdiction;

/** A jurisdiction's time zone; with none named, the one that they all share. Undefined is the browser's. */
export function zoneOf(name) {
  const own = status.jurisdictions.filter(({ jurisdiction }) => !name || jurisdiction === name);
  const zones = new Set(own.map(({ timezone }) => timezone ?? undefined));
  return zones.size === 1 ? [...zones][0] : undefined;
}
