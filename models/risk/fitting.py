"""From a table and its outcomes to a risk model."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.risk import measures
from models.risk.columns import Table
from models.risk.design import Design, Penalty
from models.risk.drift import Reference
from models.risk.encodings import encode
from models.risk.interactions import find_pairs
from models.risk.logistic import Floats, fit_logistic
from models.risk.model import RiskModel, probabilities
from models.risk.options import Options
from models.risk.selection import Selection
from models.risk.terms import Interaction
from models.risk.threshold import choose_threshold
from models.risk.tuning import FIRST_GUESS, FOLDS, assign_folds, choose_penalty, leniency
from models.risk.variables import Variable


def fit_model(
    table: Table,
    y: Floats,
    options: Options,
    *,
    outcome: str,
    horizon_days: int | None = None,
    people: NDArray[np.intp] | None = None,
) -> RiskModel:
    """Fit on every column that is safe to use. `people` numbers each row's person from 0, if they repeat."""
    selection = Selection(table, y, outcome, people, options)
    design = Design([encode(v, options.numbers, bool(options.penalty)) for v in selection.variables], y)

    penalty = Penalty(options.penalty, options.penalty) if isinstance(options.penalty, float) else FIRST_GUESS
    fit = design.fit(penalty if options.penalty else None)
    ridge = design.ridge(penalty) if options.penalty else None
    beta, held_out, interactions = design.spread(fit.beta), None, []

    folds = assign_folds(y, people, options.seed)
    if options.penalty == "cv" and all(len(np.unique(folds[y == value])) == FOLDS for value in (0, 1)):
        trial = choose_penalty(design, folds, fit)
        penalty, held_out = trial.penalty, trial.logit
        ridge = design.ridge(penalty) / leniency(design, fit.beta)
        fit = fit_logistic(design.x, y, ridge, start=fit)
        beta = design.spread(fit.beta)
        if options.interactions and (pairs := find_pairs(design, fit, trial, folds)):
            beta, held_out, names = pairs.beta, pairs.logit, [v.name for v in selection.variables]
            weighted = zip(pairs.columns, pairs.weights.tolist(), strict=True)
            interactions = [Interaction(names[a], names[b], weight) for (a, b), weight in weighted]

    variances = design.covariance(fit, ridge, people)
    model = RiskModel(
        version="unnamed",
        outcome=outcome,
        horizon_days=horizon_days,
        notes=tuple(_cautions(design, held_out)),
        intercept=float(beta[0]),
        terms=tuple(e.term(beta[place]) for e, place in zip(design.encodings, design.places, strict=True)),
        interactions=tuple(interactions),
    )
    training = {
        "rows": len(y),
        "people": len(y) if people is None else int(people.max()) + 1,
        "events": int(y.sum()),
        "options": options,
        "penalty": penalty._asdict() if options.penalty else None,
        "separated": design.separated,
        "cross_validation": None if held_out is None else _quality(probabilities(held_out), y),
        "left_out": selection.left_out,
        "screening": {name: test._asdict() for name, test in selection.screening.items()},
        "coefficients": design.table(beta, variances),
    }
    scores = model.score_table(table, len(y)).probability
    return msgspec.structs.replace(
        model,
        version=model.fingerprint,
        threshold=options.threshold or choose_threshold(scores, float(y.mean())),
        reference=Reference.of(scores),
        training=msgspec.json.decode(msgspec.json.encode(training)),  # as it will be when loaded
    )


def _quality(p: Floats, y: Floats) -> dict[str, Any]:
    auc = measures.auc(p, y)
    return {"folds": FOLDS, "auc": auc and auc.value, "brier": measures.brier(p, y).value}


def _cautions(design: Design, held_out: Floats | None) -> Iterator[str]:
    y = design.y
    if design.separated:
        yield (
            "Some values always, or never, go with the outcome (separation), so maximum likelihood has no "
            "finite answer. The coefficients are Firth's."
        )
    rarer = int(min(y.sum(), len(y) - y.sum()))
    if rarer < max(100, 10 * len(design.encodings)):
        yield f"The rarer outcome has only {rarer} rows: too few for reliable scores from these columns."
    if held_out is not None and (auc := measures.auc(held_out, y)) and auc.low <= 0.5:
        yield "In cross-validation it ranked people no better than chance."
    for encoding, place in zip(design.encodings, design.places, strict=True):
        variable = encoding.variable
        if variable.unread:
            yield f"In {variable.name!r}, {variable.unread[0]!r} is not a number and counts as unknown."
        if encoding.marks_unknown and not design.used[place.stop - 1] and _blank_is_safer(variable, y):
            yield (
                f"Rows where {variable.name!r} is blank had the outcome less often, yet a blank is scored "
                "as typical, never as low risk. If it means 'none', write a value there."
            )


def _blank_is_safer(variable: Variable, y: Floats) -> bool:
    rate = measures.share(variable.counts(y)[-1], variable.counts()[-1])
    return rate is not None and rate.high < 0.8 * y.mean()
