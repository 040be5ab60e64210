// How each kind of thing is drawn, from the bottom up.

import { HOTSPOT_STATES } from "../words.js";
import { colour } from "./palette.js";

/** Bands of entropy, as the API names them. */
export const LEVELS = ["0", "(0,1]", "(1,2]", "(2,3]", "(3,4]", ">4"];

export const is = (name, ...values) => ["in", ["get", name], ["literal", values]];
export const shaped = (type) => ["in", type, ["geometry-type"]];
const byZoom = (...stops) => ["interpolate", ["linear"], ["zoom"], ...stops];

/** Text is drawn by the browser, so no glyphs are fetched. */
export const lettering = (text, size = 11) => ({
  type: "symbol",
  layout: { "text-field": text, "text-font": ["Inter"], "text-size": size, "text-padding": 8 },
  paint: { "text-color": colour("muted"), "text-halo-color": colour("map"), "text-halo-width": 1.5 },
});

function hotspotColour(colouring) {
  const [property, pairs] =
    colouring === "state"
      ? ["state", Object.keys(HOTSPOT_STATES).map((state) => [state, colour(state)])]
      : ["level", LEVELS.map((level, index) => [level, colour(`level-${index}`)])];
  return ["match", ["get", property], ...pairs.flat(), colour("ended")];
}

const fill = (id, source, filter, tint, opacity) => ({
  id,
  source,
  filter,
  type: "fill",
  paint: { "fill-color": tint, "fill-opacity": opacity, "fill-antialias": false },
});

const line = (id, source, filter, tint, width, more) => ({
  id,
  source,
  filter,
  type: "line",
  layout: { "line-join": "round" },
  paint: { "line-color": tint, "line-width": width, ...more },
});

const symbol = (id, source, filter, layout) => ({
  id,
  source,
  filter,
  type: "symbol",
  layout: { "icon-allow-overlap": true, "icon-ignore-placement": true, ...layout },
});

const OF_OPEN_CATEGORY = ["==", ["get", "category"], ["global-state", "category"]];
const DASHED = { "line-dasharray": [3, 2] };

/** Cells and arrows, for the flow layer and for a flow alert alike. */
function flowLayers(source, width) {
  const flow = colour("flow");
  return [
    fill(`${source}-cells`, source, is("kind", "cell"), flow, ["match", ["get", "role"], "sink", 0.02, 0.16]),
    line(`${source}-sources`, source, is("role", "source", "thoroughfare"), flow, 1, { "line-opacity": 0.8 }),
    line(`${source}-sinks`, source, is("role", "sink"), flow, 1, DASHED),
    line(`${source}-routes`, source, is("kind", "route"), flow, width),
    symbol(`${source}-heads`, source, ["has", "bearing"], {
      "icon-image": "head",
      "icon-rotate": ["get", "bearing"],
      "icon-size": byZoom(10, 0.35, 14, 0.85),
    }),
  ];
}

export const SOURCES = ["areas", "beats", "zones", "hotspots", "flows", "alerts", "focus"];

/** Incidents are drawn just under this layer, and the backdrop under the first. */
export const ABOVE_INCIDENTS = "flows-cells";

export function dataLayers({ colouring, layers }, labelAreas, beatName = "name") {
  const [tint, accent] = [hotspotColour(colouring), colour("accent")];
  const fading = is("state", "cooling", "ended");
  const edge = byZoom(10, 0.9, 14, 2);
  const beats = ["literal", layers.beats];
  // In a big city the common categories chain into hotspots that cover whole districts, one over another.
  // They recede with size, as do other categories than the one that is open, so that the small stand out.
  const bySize = (small, large) => [
    "*",
    ["interpolate", ["linear"], ["get", "size"], 10, small, 60, (small + 3 * large) / 4, 200, large],
    ["case", ["!", ["to-boolean", ["global-state", "category"]]], 1, OF_OPEN_CATEGORY, 1, 0.5],
  ];
  return [
    line("beats", "beats", beats, colour("muted"), 1, { "line-opacity": 0.55 }),
    fill("zones", "zones", true, colour("zone"), 0.3),
    line("zone-edges", "zones", true, colour("zone"), byZoom(11, 0.4, 14, 1)),
    fill("hotspots", "hotspots", true, tint, ["case", fading, bySize(0.06, 0), bySize(0.2, 0.015)]),
    line("fading-edges", "hotspots", fading, tint, edge, { ...DASHED, "line-opacity": bySize(0.75, 0.3) }),
    line("hotspot-edges", "hotspots", ["!", fading], tint, edge, { "line-opacity": bySize(1, 0.35) }),
    ...flowLayers("flows", byZoom(10, 1, 14, 2.4)),
    { id: "area-names", source: "areas", filter: ["literal", labelAreas], ...lettering(["get", "name"], 12) },
    { id: "beat-names", source: "beats", filter: beats, ...lettering(["to-string", ["get", beatName]]) },
    fill("search", "focus", is("kind", "search"), accent, 0.14),
    line("search-edges", "focus", is("kind", "search"), accent, 1, { "line-opacity": 0.6 }),
    ...flowLayers("focus", 3.2),
    line("reach", "focus", is("kind", "reach"), colour("text"), 2),
    {
      id: "evidence",
      source: "focus",
      filter: is("kind", "incident"),
      type: "circle",
      paint: {
        "circle-radius": byZoom(11, 2.5, 14, 5),
        "circle-color": accent,
        "circle-stroke-color": colour("surface"),
        "circle-stroke-width": byZoom(11, 0.5, 14, 1.5),
      },
    },
    symbol("peak", "focus", is("kind", "peak"), { "icon-image": "peak" }),
    symbol("alerts", "alerts", true, {
      "icon-image": ["get", "severity"],
      "icon-size": byZoom(10, ["match", ["get", "severity"], "info", 0.55, 0.8], 13, 1),
      "symbol-sort-key": ["get", "order"],
    }),
  ];
}
