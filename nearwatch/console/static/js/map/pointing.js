// What the map says of the thing under the pointer, and does when it is clicked.

import { Popup } from "../../vendor/maplibre-gl/maplibre-gl.mjs";
import { alertLink, hotspotLink } from "../alerts/labels.js";
import { get, path } from "../api.js";
import { on } from "../events.js";
import { capital, count, fullMoment, inWords, joined, number, percent, place, value } from "../format.js";
import { asOf } from "../room/view.js";
import { facts, loaded } from "../ui/content.js";
import { fill, h } from "../ui/dom.js";
import { CELL_ROLES } from "../words.js";

const REACH = 6; // pixels

/** By layer, in order of precedence: a feature's {title, text}, and its `link` or `incident`. */
const MEANINGS = {
  alerts: ({ id, title }) => ({ title: capital(title), text: "Open alert", link: alertLink(id) }),
  evidence: (incident) => ({ title: `Incident ${incident.id}`, incident }),
  "flows-routes": (route) => ({
    title: `${capital(route.category)}: near-repeat route`,
    text: `${count(route.count, "pair")}, where chance gives ${number(route.expected, 1)}`,
  }),
  hotspots: ({ id, category, state, size }) => ({
    title: `${capital(category)} hotspot`,
    text: joined(capital(state), count(size, "incident")),
    link: hotspotLink(id),
  }),
  "flows-cells": ({ category, role }) => ({ title: `${capital(category)}: ${role}`, text: CELL_ROLES[role] }),
  zones: ({ category, rank, chance }) => ({
    title: `${capital(category)}: watch zone ${rank}`,
    text: `${percent(chance)} of the next day's incidents are expected here`,
  }),
};

const PRECEDENCE = Object.keys(MEANINGS);

async function incidentCard({ id, jurisdiction }) {
  const found = await get(path`/api/incidents/${id}`, { jurisdiction, ...asOf() });
  return [
    h("strong", capital(found.category)),
    facts([
      ["Incident", found.id],
      ["When", fullMoment(found.time, jurisdiction)],
      ["Area", found.area],
      ["Place", place(found.lon, found.lat)],
      ["Hotspot", found.hotspot && h("a", { href: hotspotLink(found.hotspot) }, found.hotspot)],
      ...(found.offenders ?? []).map((offender) => ["Offender", value(offender)]),
      ...Object.entries(found.attributes ?? {}).map(([name, given]) => [inWords(name), value(given)]),
    ]),
  ];
}

export function respondToPointer(map, incidents, signal) {
  const tip = h(".tip", { hidden: true });
  const popup = new Popup({ maxWidth: "320px", offset: 8 });
  map.getContainer().append(tip);

  function under({ point: { x, y }, lngLat }) {
    const found = map.queryRenderedFeatures(
      [
        [x - 3, y - 3],
        [x + 3, y + 3],
      ],
      { layers: PRECEDENCE },
    );
    const rank = ({ layer }) => PRECEDENCE.indexOf(layer.id);
    // Of hotspots that overlap, the smallest: the larger can be reached elsewhere.
    const [top] = found.sort(
      (a, b) => rank(a) - rank(b) || (a.properties.size ?? 0) - (b.properties.size ?? 0),
    );
    if (top && rank(top) <= PRECEDENCE.indexOf("evidence")) return MEANINGS[top.layer.id](top.properties);
    // From afar, incidents would cover the hotspots that they make up.
    const incident = (!top || map.getZoom() >= 13) && incidents.nearest(lngLat, REACH);
    return incident ? MEANINGS.evidence(incident) : top && MEANINGS[top.layer.id](top.properties);
  }

  const words = ({ title, text }) => [h("strong", title), text && h("div", text)];
  const pop = (at, content) => popup.setLngLat(at).setDOMContent(content).addTo(map);
  const showIncident = (incident) =>
    pop([incident.lon, incident.lat], loaded(() => incidentCard(incident)).node);

  map.on("mousemove", (event) => {
    const thing = !map.isMoving() && under(event);
    map.getCanvas().style.cursor = thing?.link || thing?.incident ? "pointer" : "";
    tip.hidden = !thing;
    if (!thing) return;
    const { x, y } = event.point;
    fill(tip, words(thing));
    const left = Math.min(x + 14, map.getContainer().clientWidth - tip.offsetWidth - 8);
    tip.style.translate = `${left}px ${Math.max(8, y - tip.offsetHeight - 10)}px`;
  });
  for (const name of ["mouseout", "movestart", "click"]) map.on(name, () => tip.setAttribute("hidden", ""));
  map.on("click", (event) => {
    const thing = under(event);
    if (thing?.link) location.assign(thing.link);
    else if (thing?.incident) showIncident(thing.incident);
    else if (thing) pop(event.lngLat, h("div", words(thing)));
  });
  on(
    "locate",
    (incident) => {
      map.easeTo({ center: [incident.lon, incident.lat], zoom: Math.max(map.getZoom(), 14) });
      showIncident(incident);
    },
    signal,
  );
}
