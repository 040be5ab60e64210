// What the map is set to show, apart from the filters.

import { emit } from "../events.js";
import { status } from "../live/status.js";
import { prefer, preference } from "../preferences.js";
import { filters } from "./filters.js";

const LAYERS = {
  hotspots: true,
  new: true,
  growing: true,
  chronic: true,
  cooling: true,
  ended: false,
  incidents: true,
  flows: true,
  zones: false,
  beats: true,
  alerts: true,
};

export const view = {
  at: null, // a past time in milliseconds, or null for now
  days: null, // of incidents to mark; null is one span
  colouring: preference("colouring", "state"),
  layers: { ...LAYERS, ...preference("layers", {}) },
};

export function setView(changes) {
  Object.assign(view, changes);
  prefer("colouring", view.colouring);
  prefer("layers", view.layers);
  emit("view");
}

export const markedDays = () => view.days ?? status.settings.span;

/** The part of a map request that says when. */
export const asOf = () => ({ at: view.at && new Date(view.at).toISOString(), cached: true });

export const chosenStatuses = () =>
  status.jurisdictions.filter(({ jurisdiction }) => [jurisdiction, ""].includes(filters().jurisdiction));

/** The time of the newest incident, or null before the first. */
export function newestTime() {
  const times = chosenStatuses().flatMap(({ newest }) => (newest ? [Date.parse(newest)] : []));
  return times.length ? Math.max(...times) : null;
}
