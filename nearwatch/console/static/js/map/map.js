// The live map.

import { MapLibreMap, ScaleControl } from "../../vendor/maplibre-gl/maplibre-gl.mjs";
import { on } from "../events.js";
import { allAlerts } from "../live/alerts.js";
import { passesFilters } from "../room/filters.js";
import { view } from "../room/view.js";
import { attempt, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { openBase } from "./base.js";
import { steer } from "./camera.js";
import { alertFeatures, flowFeatures, focusFeatures, hotspotFeatures, zoneFeatures } from "./features.js";
import { areaLabels, collection } from "./geometry.js";
import { drawImages } from "./images.js";
import { ABOVE_INCIDENTS, dataLayers, SOURCES } from "./layers.js";
import { channels, colour } from "./palette.js";
import { respondToPointer } from "./pointing.js";
import { PointLayer } from "./points.js";

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

const FEATURES = { hotspots: hotspotFeatures, flows: flowFeatures, zones: zoneFeatures };

/** Points get fainter and smaller as they crowd: with their number, and with distance. */
function pointLayers(ink) {
  const crowding = (zoom, count) => Math.log2(1 + count / 1000) - 1.5 * (zoom - 11);
  return {
    backdrop: new PointLayer("backdrop", (zoom, count) => ({
      size: clamp(2.6 - 0.25 * crowding(zoom, count), 1.2, 3.5),
      colour: [...ink.faint, clamp(0.5 - 0.045 * crowding(zoom, count), 0.15, 0.5)],
    })),
    incidents: new PointLayer("incidents", (zoom, count) => ({
      size: clamp(3.4 - 0.6 * crowding(zoom, count), 1.5, 7),
      colour: [...ink.strong, clamp(0.8 - 0.09 * crowding(zoom, count), 0.2, 0.9)],
    })),
  };
}

/** Rejects if there is no WebGL. `focus()` gives the alert or hotspot that is open. */
export async function openMap(container, settings, focus, signal) {
  const map = new MapLibreMap({
    container,
    style: { version: 8, sources: {}, layers: [], transition: { duration: 0 } },
    attributionControl: false, // it would read the attribution as markup
    renderWorldCopies: false,
    dragRotate: false,
    maxPitch: 0,
    maxZoom: 18,
    fadeDuration: 0,
  });
  signal.addEventListener("abort", () => map.remove());
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  map.addControl(new ScaleControl(), "bottom-right");

  let fault = null;
  const baseFailed = () => {
    fault = new Error("The base map or the beats did not load.");
  };
  map.on("error", ({ sourceId, error }) =>
    ["base", "beats"].includes(sourceId) ? baseFailed() : console.error(error),
  );
  const [base] = await Promise.all([openBase(settings.base).catch(baseFailed), map.once("style.load")]);
  if (base) map.addSource("base", base.source);
  for (const name of SOURCES) map.addSource(name, { type: "geojson", data: collection([]) });
  if (settings.beats) map.getSource("beats").setData(new URL(settings.beats.url, location).href);

  const ink = {};
  const points = pointLayers(ink);
  const camera = steer(map, signal);
  const show = (source, features) => map.getSource(source)?.setData(collection(features));
  let styled = null;
  let pins = null;

  function restyle() {
    const key = [colour("map"), view.colouring, view.layers.beats].join();
    if (key === styled) return;
    styled = key;
    Object.assign(ink, { faint: channels("backdrop"), strong: channels("incident") });
    for (const id of map.getLayersOrder()) map.removeLayer(id);
    drawImages(map);
    for (const layer of base?.layers() ?? [points.backdrop]) map.addLayer(layer);
    for (const layer of dataLayers(view, !base && !settings.beats, settings.beats?.name)) map.addLayer(layer);
    map.addLayer(points.incidents, ABOVE_INCIDENTS);
  }

  function pinAlerts() {
    const open =
      view.layers.alerts && !view.at
        ? allAlerts().filter((alert) => alert.state === "open" && passesFilters(alert))
        : [];
    const features = alertFeatures(open);
    if (JSON.stringify(features) === pins) return;
    pins = JSON.stringify(features);
    show("alerts", features);
  }

  function markFocus() {
    const { alert, hotspot } = focus();
    const features = focusFeatures(focus());
    show("focus", features);
    map.setGlobalStateProperty("category", (alert ?? hotspot?.properties)?.category ?? null);
    camera.focus(`${(alert ?? hotspot)?.id} ${Boolean(alert?.personal?.search_area)}`, features);
  }

  on("theme view", restyle, signal);
  on("alerts filters view", pinAlerts, signal);
  on("focus", markFocus, signal);
  // A graphics driver that restarts takes custom layers with it.
  map.on("webglcontextrestored", async () => {
    await map.once("style.load");
    styled = null;
    restyle();
  });
  restyle();
  pinAlerts();
  markFocus();
  respondToPointer(map, points.incidents, signal);

  return {
    fault: () => fault,
    controls: h(
      ".map-controls",
      h(
        ".zoom",
        iconButton("plus", "Zoom in", () => map.zoomIn()),
        iconButton("minus", "Zoom out", () => map.zoomOut()),
        iconButton("fit", "Show everything", () => camera.showAll()),
      ),
      settings.attribution && h("small.credit", settings.attribution),
    ),
    /** Draw one of the parts that room/feeds.js fetches. Returns how many things it holds. */
    draw(name, data) {
      if (name in FEATURES) {
        const features = data ? FEATURES[name](data) : [];
        show(name, features);
        return data && (name === "flows" ? data.features : features).length;
      }
      points[name].setWindows(data?.jurisdictions ?? []);
      if (name === "backdrop" && points.backdrop.count) {
        show("areas", areaLabels(data.jurisdictions));
        attempt(camera.frame)();
      }
      if (name === "incidents") camera.frameArea(data?.jurisdictions ?? []);
      return data && points[name].count;
    },
  };
}
