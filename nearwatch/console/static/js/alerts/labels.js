// How an alert is summed up, wherever it is listed.

import { path } from "../api.js";
import { areaName, joined, moment } from "../format.js";
import { distinct } from "../live/status.js";
import { badge } from "../ui/content.js";
import { ENDINGS } from "../words.js";

export const alertLink = (id) => path`#/alerts/${id}`;

export const personLink = ({ jurisdiction, person }) => path`#/people/${jurisdiction}/${person}`;

export const hotspotLink = (id) => path`#/hotspots/${id}`;

export const whereabouts = (alert) =>
  joined(
    alert.personal?.name ?? alert.person,
    areaName(alert.area),
    alert.beats.map((beat) => areaName(beat, "Beat")).join(", "),
    distinct(alert.jurisdiction),
  );

/** Who has it, or what became of it. Empty for an open alert. */
export function standing({ state, handler, outcome, shelved_until, jurisdiction }) {
  if (state === "acknowledged") return `Acknowledged by ${handler}`;
  if (state === "shelved") return `Shelved by ${handler} until ${moment(shelved_until, jurisdiction)}`;
  return state === "resolved" ? joined(ENDINGS[outcome], handler) : "";
}

export const flags = (alert) => [
  alert.escalated && alert.state === "open" && badge("Escalated", "critical"),
  alert.silenced_by.length > 0 && badge("Silenced"),
];
