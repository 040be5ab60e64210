// Fetches what the map draws, each part only when it could have changed.

import { address, get } from "../api.js";
import { every, on, paced } from "../events.js";
import { HOTSPOT_STATES } from "../words.js";
import { filters } from "./filters.js";
import { asOf, chosenStatuses, markedDays, view } from "./view.js";

const MOST_FLOWS = 150;

/**
 * `query()` gives null while the part is not wanted. New events refetch it once it is `fresh` seconds old,
 * and a change in its query or its `mark()` does so at once.
 */
const PARTS = {
  hotspots: {
    where: "/api/hotspots",
    fresh: 0,
    query: () =>
      view.layers.hotspots ? { ...filters(), ...asOf(), active: view.layers.ended ? null : true } : null,
    mark: () => Object.keys(HOTSPOT_STATES).map((state) => view.layers[state]),
  },
  incidents: {
    where: "/api/incidents",
    fresh: 0,
    query: () => (view.layers.incidents ? { ...filters(), ...asOf(), days: markedDays() } : null),
  },
  // The whole window stands in for a street map, so it matters only that it is roughly complete.
  backdrop: {
    where: "/api/incidents",
    fresh: 1800,
    query: () => ({ jurisdiction: filters().jurisdiction, cached: true }),
    mark: () =>
      Math.round(
        4 * Math.log2(1 + chosenStatuses().reduce((sum, each) => sum + each.incidents_in_window, 0)),
      ),
  },
  flows: {
    where: "/api/flows",
    fresh: 30,
    query: () =>
      view.layers.flows
        ? { ...filters(), area: null, ...asOf(), format: "geojson", significant: true, limit: MOST_FLOWS }
        : null,
  },
  zones: {
    where: "/api/zones",
    fresh: 120,
    query: () => (view.layers.zones && !view.at ? { ...filters(), area: null, cached: true } : null),
  },
};

/** Calls `take(name, data or null)` for each part, and `report(error or null)` after each round. */
export function followFeeds(take, report, signal) {
  const held = {};
  let news = 0; // when events last came

  async function update(name, { where, fresh, query, mark }) {
    const wanted = query();
    const key = wanted && `${address(where, wanted)} ${mark?.()}`;
    const { key: before, asked = 0 } = held[name] ?? {};
    const now = performance.now();
    const overtaken = wanted && !wanted.at && news > asked && now - asked >= fresh * 1000;
    if (key === before && !overtaken) return;
    const data = wanted && (await get(where, wanted));
    held[name] = { key, asked: now };
    if (!signal.aborted) take(name, data);
  }

  const refresh = paced(
    async () => {
      if (document.hidden) return;
      const results = await Promise.allSettled(Object.entries(PARTS).map((part) => update(...part)));
      report(results.find(({ reason }) => reason)?.reason ?? null);
    },
    0.1,
    signal,
  );

  on(
    "data",
    () => {
      news = performance.now();
      refresh();
    },
    signal,
  );
  on("filters view status", refresh, signal);
  document.addEventListener("visibilitychange", refresh, { signal });
  every(10, refresh, signal);
  refresh();
}
