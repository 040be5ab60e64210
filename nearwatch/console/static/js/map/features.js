// The API's answers as the features that the layers draw.

import { view } from "../room/view.js";
import { arrow, circle, feature, square } from "./geometry.js";

const MOST_PINS = 300;
const ZONES_OF_EACH = 5; // when several categories are shown at once

/** The smallest on top, with only the properties that are used, since each is copied to the map's worker. */
export const hotspotFeatures = ({ features }) =>
  features
    .filter(({ properties }) => view.layers[properties.state])
    .sort((a, b) => b.properties.size - a.properties.size)
    .map(({ geometry, properties: { id, category, state, level, size } }) => ({
      type: "Feature",
      geometry,
      properties: { id, category, state, level, size },
    }));

export const flowFeatures = ({ features }) =>
  features.flatMap((each) =>
    each.properties.kind === "route"
      ? arrow(each.properties.from, each.properties.to, each.properties)
      : [each],
  );

export const zoneFeatures = ({ features, categories }) =>
  new Set(categories.map(({ category }) => category)).size > 1
    ? features.filter(({ properties }) => properties.rank <= ZONES_OF_EACH)
    : features;

/** `alerts` are in order of urgency, and the most urgent lie on top. */
export const alertFeatures = (alerts) =>
  alerts
    .filter(({ lon }) => lon !== null)
    .slice(0, MOST_PINS)
    .map(({ id, lon, lat, severity, title }, index) =>
      feature("Point", [lon, lat], { id, severity, title, order: -index }),
    );

const incidentFeatures = (incidents = [], jurisdiction) =>
  incidents.map(({ id, lon, lat }) =>
    feature("Point", [lon, lat], { kind: "incident", id, lon, lat, jurisdiction }),
  );

function alertEvidence({ evidence, personal, lon, lat, jurisdiction }) {
  if (lon === null) return [];
  const { incidents, centre, radius, routes = [], cells = [], source, follow = [], cell: side } = evidence;
  const cell = (at, role) => square(at, side, { kind: "cell", role });
  const route = (from, to) => arrow(from, to, { kind: "route" });
  const search = personal?.search_area;
  return [
    feature("Point", [lon, lat]),
    incidentFeatures(incidents, jurisdiction),
    centre ? circle(centre, radius, { kind: "reach" }) : [],
    routes.flatMap(({ from, to }) => route(from, to)),
    cells.map((each) => cell(each.centre, each.role)),
    source ? cell(source.centre, "source") : [],
    follow.flatMap((each) => [cell(each.centre, "sink"), ...route(source.centre, each.centre)]),
    search ? search.features.map((area) => ({ ...area, properties: { kind: "search" } })) : [],
    search ? feature("Point", search.peak, { kind: "peak" }) : [],
  ].flat();
}

/** What is marked for the alert or the hotspot that is open. */
export function focusFeatures({ alert, hotspot }) {
  if (alert) return alertEvidence(alert);
  if (!hotspot) return [];
  const { geometry, incidents, properties } = hotspot;
  return [
    feature(geometry.type, geometry.coordinates, { kind: "reach" }),
    ...incidentFeatures(incidents, properties.jurisdiction),
  ];
}
