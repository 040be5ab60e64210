// The alerts that this user may see, kept current by the live stream.

import { get } from "../api.js";
import { emit } from "../events.js";
import { SEVERITIES, STATES } from "../words.js";

const UNRESOLVED = ["open", "acknowledged", "shelved"];
const MOST_UNRESOLVED = 5000;
const MOST_RESOLVED = 300;

const held = new Map();

/** `cursor` is the last change that is held. `unlisted` counts unresolved alerts beyond the limit. */
export const feed = { cursor: 0, unlisted: 0 };

export const alertById = (id) => held.get(id);

const stateOrder = Object.keys(STATES);
const severityOrder = Object.keys(SEVERITIES);

/** The server's order: by state, then severity, then escalated ones, then the newest. */
function byUrgency(a, b) {
  if (a.state !== b.state) return stateOrder.indexOf(a.state) - stateOrder.indexOf(b.state);
  if (a.state === "resolved") return Date.parse(b.updated) - Date.parse(a.updated);
  return (
    severityOrder.indexOf(a.severity) - severityOrder.indexOf(b.severity) ||
    (a.state === "open" && b.escalated - a.escalated) ||
    Date.parse(b.time) - Date.parse(a.time) ||
    (a.id < b.id ? -1 : 1)
  );
}

let sorted = [];

export const allAlerts = () => sorted;

/** Whether an alert asks for attention that it did not ask for before. */
const callsAnew = (alert, before) =>
  alert.state === "open" &&
  !alert.silenced_by.length &&
  (before?.state !== "open" ||
    alert.escalated > before.escalated ||
    severityOrder.indexOf(alert.severity) < severityOrder.indexOf(before.severity));

export function takeAlerts(alerts, removed = []) {
  const calling = [];
  for (const alert of alerts) {
    const before = held.get(alert.id);
    // The reply to an action may be overtaken by the stream.
    if (before && Date.parse(before.updated) > Date.parse(alert.updated)) continue;
    if (callsAnew(alert, before)) calling.push(alert);
    held.set(alert.id, alert);
  }
  for (const id of removed) held.delete(id);
  sorted = [...held.values()].sort(byUrgency);
  const resolved = sorted.findIndex(({ state }) => state === "resolved");
  if (resolved >= 0) for (const { id } of sorted.splice(resolved + MOST_RESOLVED)) held.delete(id);
  emit("alerts", { changed: [...alerts.map(({ id }) => id), ...removed] });
  if (calling.length) emit("calling", calling.sort(byUrgency));
}

export async function loadAlerts() {
  const unresolved = await get("/api/alerts", { state: UNRESOLVED, limit: MOST_UNRESOLVED });
  const resolved = await get("/api/alerts", { state: "resolved", limit: MOST_RESOLVED });
  const total = UNRESOLVED.reduce((sum, state) => sum + (unresolved.counts[state] ?? 0), 0);
  // The earlier cursor, so that the stream repeats whatever changed between the two replies.
  Object.assign(feed, { cursor: unresolved.cursor, unlisted: unresolved.next ? total - MOST_UNRESOLVED : 0 });
  const alerts = [...unresolved.alerts, ...resolved.alerts];
  const present = new Set(alerts.map(({ id }) => id));
  takeAlerts(
    alerts,
    [...held.keys()].filter((id) => !present.has(id)),
  );
}
