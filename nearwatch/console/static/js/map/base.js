// The base map, if the server has one: raster tiles, a PMTiles file or GeoJSON.

import { addProtocol } from "../../vendor/maplibre-gl/maplibre-gl.mjs";
import { theme } from "../preferences.js";
import { h } from "../ui/dom.js";
import { lettering, shaped } from "./layers.js";
import { colour } from "./palette.js";

const VECTOR_TILES = 1; // a PMTiles header's tile type

/** Grey, so that colour is left to the data; inverted in the dark theme. */
function rasterLayers() {
  const [min, max] = theme() === "dark" ? [0.75, 0] : [0.25, 1];
  const paint = {
    "raster-saturation": -1,
    "raster-brightness-min": min,
    "raster-brightness-max": max,
    "raster-opacity": 0.75,
  };
  return [{ id: "base", source: "base", type: "raster", paint }];
}

/** A plain style that suits any schema, since it goes only by shapes and by the usual names of layers. */
function vectorLayers(names) {
  const each = (kind, pattern, style) =>
    names
      .filter((name) => pattern.test(name))
      .map((name) => ({
        id: `base-${kind}-${name}`,
        source: "base",
        ...(name && { "source-layer": name }),
        ...style,
      }));
  const lines = { type: "line", paint: { "line-color": colour("street"), "line-width": 1 } };
  const labels = lettering(["to-string", ["get", "name"]]);
  return [
    ...each("water", /water|ocean/, {
      type: "fill",
      filter: shaped("Polygon"),
      paint: { "fill-color": colour("water") },
    }),
    ...each("line", /^(?!land|earth|water|ocean|park)/, lines),
    ...each("street", /road|street|transportation_name|^$/, {
      ...labels,
      minzoom: 14,
      filter: shaped("LineString"),
      layout: { ...labels.layout, "symbol-placement": "line" },
    }),
    ...each("place", /place/, labels),
  ];
}

function loadPmtiles() {
  return new Promise((onload, onerror) => {
    document.head.append(h("script", { src: "vendor/pmtiles/pmtiles.js", onload, onerror }));
  });
}

/** Resolves to {source, layers()}, or to null if there is no base map. */
export async function openBase(base) {
  if (!base) return null;
  if (base.kind === "tiles")
    return {
      source: { type: "raster", tiles: [base.url], tileSize: 256, maxzoom: 19 },
      layers: rasterLayers,
    };
  const url = new URL(base.url, location).href;
  if (base.kind === "geojson")
    return { source: { type: "geojson", data: url }, layers: () => vectorLayers([""]) };
  if (!globalThis.pmtiles) await loadPmtiles();
  const [protocol, file] = [new globalThis.pmtiles.Protocol(), new globalThis.pmtiles.PMTiles(url)];
  protocol.add(file);
  addProtocol("pmtiles", protocol.tile);
  const source = { url: `pmtiles://${url}` };
  if ((await file.getHeader()).tileType !== VECTOR_TILES) {
    return { source: { ...source, type: "raster", tileSize: 256 }, layers: rasterLayers };
  }
  const { vector_layers = [] } = await file.getMetadata();
  return {
    source: { ...source, type: "vector" },
    layers: () => vectorLayers(vector_layers.map(({ id }) => id)),
  };
}
