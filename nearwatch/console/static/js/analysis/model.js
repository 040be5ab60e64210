// The active risk model, and how live scores compare with those it gave in training.

import { get } from "../api.js";
import { fixed, inWords, joined, number, percent } from "../format.js";
import { distinct } from "../live/status.js";
import { modelSentence } from "../people/labels.js";
import { badge, card, facts, figures, note } from "../ui/content.js";
import { h } from "../ui/dom.js";

const LARGE_DRIFT = 0.25;

export function modelsInUse({ jurisdictions, default: chosen }) {
  if (!jurisdictions.length) {
    return card(
      "Risk model",
      {},
      h("p.none", `No events have arrived yet. The model for them will be: ${chosen ?? "none"}.`),
    );
  }
  return jurisdictions.map((model) => {
    const found = model.figures;
    return card(
      joined("Risk model", distinct(model.jurisdiction)),
      { text: modelSentence(model) },
      model.version && [
        figures([
          ["People", number(found.people)],
          ["Mean score", percent(found.score_mean)],
          ["In training", percent(found.training_score_mean)],
          ["High", percent(found.high_share)],
          ["Incomplete", percent(found.incomplete_share)],
          [
            "Drift",
            [fixed(found.score_drift), " ", found.score_drift > LARGE_DRIFT && badge("Large", "warning")],
          ],
        ]),
        facts([
          ["Inputs", model.columns.map(inWords).join(", ")],
          ["Still to be rescored", found.rescoring > 0 && number(found.rescoring)],
        ]),
        model.notes.map((text) => note(text)),
      ],
    );
  });
}

export const modelCard = async () => modelsInUse(await get("/api/risk/model"));
