// How a person's standing is summed up, and what stands beside every score.

import { percent } from "../format.js";
import { badge } from "../ui/content.js";
import { h } from "../ui/dom.js";

export const LEVELS = {
  high: ["High", "critical"],
  rising: ["Rising", "warning"],
  uncertain: ["Uncertain", "info"],
  unscored: ["Not scored", "plain"],
  standard: ["Standard", "plain"],
};

export const standingBadges = ({ level, override, status, rescoring }) => [
  level !== "standard" && badge(...LEVELS[level]),
  override && badge(`Judged ${override}`, "accent"),
  status !== "supervised" && badge(status === "discharged" ? "Discharged" : "No enrolment on record"),
  rescoring && badge("Being rescored"),
];

/** In percentage points; nothing if it rounds to none. */
export function change(difference) {
  const points = Math.round(100 * (difference ?? 0));
  return points ? `${points > 0 ? "▲" : "▼"} ${Math.abs(points)}` : null;
}

export const modelSentence = (model) =>
  model.version
    ? `The score is the estimated chance of ${model.predicts}. It counts as high from ${percent(model.threshold)}. Model ${model.version}.`
    : model.message;

export const limits = (models, statement) => [
  models.map((model) => h("p", [modelSentence(model), ...(model.notes ?? [])].join(" "))),
  h("p", statement),
];
