// Numbers, times and values as people read them.

import { serverNow, zoneOf } from "./live/status.js";

export const NONE = "–";
export const DAY = 86_400_000; // milliseconds

const missing = (value) => value === null || value === undefined;

export const number = (value, digits = 0) =>
  missing(value) ? NONE : value.toLocaleString("en", { maximumFractionDigits: digits });

export const fixed = (value, digits = 2) =>
  missing(value)
    ? NONE
    : value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** Never rounds a chance to a certainty. */
export function percent(share) {
  if (missing(share)) return NONE;
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`;
}

export const pValue = (p) => (p < 0.001 ? "<0.001" : fixed(p, 3));

export const count = (n, one, many = `${one}s`) => `${number(n, 1)} ${n === 1 ? one : many}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const inWords = (name) => capital(name.replaceAll("_", " "));

export const place = (lon, lat) => `${lat.toFixed(5)}, ${lon.toFixed(5)}`;

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** A bare number, as many districts have, would be a riddle by itself. */
export const areaName = (name, kind = "Area") => (/^\d+\w?$/.test(name) ? `${kind} ${name}` : name);

export const hour = (number) => `${String(number).padStart(2, "0")}:00`;

/** Any value from a record. */
export function value(given) {
  if (missing(given) || given.length === 0) return NONE;
  if (typeof given === "boolean") return given ? "yes" : "no";
  if (Array.isArray(given)) return given.map(value).join(", ");
  if (typeof given !== "object") return String(given);
  return joined(...Object.entries(given).map(([name, inner]) => `${inWords(name)}: ${value(inner)}`));
}

/** Times are those of the jurisdiction, or else of this browser. */
function timeFormat(options, locale = "en-GB") {
  const formats = new Map(); // slow to make
  return (time, jurisdiction) => {
    if (missing(time)) return NONE;
    const timeZone = zoneOf(jurisdiction);
    if (!formats.has(timeZone))
      formats.set(timeZone, new Intl.DateTimeFormat(locale, { ...options, timeZone }));
    return formats.get(timeZone).format(new Date(time));
  };
}

// Only the reader's own English knows their zone as EST or AEST, and not as an offset.
const { locale } = new Intl.DateTimeFormat().resolvedOptions();
const zoneParts = timeFormat(
  { hour: "numeric", timeZoneName: "short" },
  locale.startsWith("en") ? locale : "en-GB",
);

const withZone = (format) => (time, jurisdiction) =>
  missing(time) ? NONE : `${format(time, jurisdiction)} ${zoneParts(time, jurisdiction).split(" ").at(-1)}`;

const DATE = { day: "numeric", month: "short" };
const CLOCK = { hour: "2-digit", minute: "2-digit" };

export const day = timeFormat(DATE);
export const date = timeFormat({ ...DATE, year: "numeric" });
export const clock = withZone(timeFormat(CLOCK));
export const moment = timeFormat({ weekday: "short", ...DATE, ...CLOCK });
export const fullMoment = withZone(timeFormat({ ...DATE, year: "numeric", ...CLOCK }));

export function duration(minutes) {
  if (minutes < 90) return `${Math.round(minutes)} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} days`;
}

export function ago(time) {
  const minutes = (serverNow() - new Date(time)) / 60_000;
  return minutes < 1 ? "just now" : `${duration(Math.floor(minutes))} ago`;
}
