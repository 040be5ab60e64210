// An officer's own judgement, recorded beside the score.

import { path, post } from "../api.js";
import { date, joined, percent } from "../format.js";
import { badge } from "../ui/content.js";
import { input, options, textArea } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";

export function askOverride({ person, jurisdiction, override }, done) {
  const levels = [
    ["high", "Needs more attention"],
    ["low", "Needs less attention"],
  ];
  if (override) levels.push(["", "Withdraw the standing override"]);
  ask({
    title: "Override the score",
    text: "Your judgement changes this person's place in the caseload. The score and its notifications carry on.",
    fields: [
      options("Your judgement", "radio", "level", levels),
      textArea("Reason", "reason", { required: true }, "Kept on the record, with your name."),
      input("Stands for (days)", "days", { type: "number", min: 1, max: 365, value: 90, required: true }),
    ],
    action: "Record",
    async submit(given) {
      const body = {
        level: given.get("level") || null,
        reason: given.get("reason"),
        days: Number(given.get("days")),
      };
      await post(path`/api/people/${person}/override`, body, { jurisdiction });
      toast("Override recorded.");
      done();
    },
  });
}

export function overrideList({ overrides, jurisdiction }) {
  const entry = ({ level, by, recorded, until, reason, probability, active }) =>
    h(
      "li",
      h(
        ".entry",
        h(
          "strong",
          level ? `Judged ${level} by ${by} ` : `Withdrawn by ${by}`,
          active && level && badge("Standing", "accent"),
        ),
        h("time", date(recorded, jurisdiction)),
      ),
      h(
        "p.muted",
        joined(
          level && `Until ${date(until, jurisdiction)}`,
          probability !== null && `Score then: ${percent(probability)}`,
        ),
      ),
      h("blockquote", reason),
    );
  return h("ol.timeline", overrides.map(entry));
}
