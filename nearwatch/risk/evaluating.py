"""Judging a risk model on rows whose outcomes are known."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import numpy as np

from models.errors import InputError
from models.risk.evaluation import SMALLEST_GROUP, Group, Quality, Sample, Workload
from models.risk.protected import is_protected, words
from models.risk.values import name_key
from models.risk.variables import read_variable
from nearwatch.risk.outcomes import label
from nearwatch.risk.tables import Names, as_rows, listed
from streams.supervision.model_files import ModelSource, load_model

MOST_GROUPS = 100  # values of one column


class Evaluation(Quality):
    """The quality over all rows, and then the rest. Every interval is 95%."""

    model: str
    predicts: str
    threshold: float
    workload: list[Workload]
    groups: list[Group]
    unknown: dict[str, int]  # rows, for each column that had values the model could not use
    stability_index: float | None  # of these scores against those in training
    notes: list[str]


def evaluate_risk(
    model: ModelSource,
    data: Any,
    outcome: str,
    *,
    threshold: float | None = None,
    groups: Names = (),
    where: Mapping[str, object] | None = None,
    positive: object = None,
    person: str | None = None,
) -> Evaluation:
    """Accuracy, calibration, workload and error rates by group, at `threshold` or the model's own.

    Race, ethnicity and sex are audited whenever the data has them; `groups` adds other columns.
    If people have several rows, `person` names their column, and the intervals widen to match.
    """
    model = load_model(model)
    threshold = model.threshold if threshold is None else threshold
    if not 0 < threshold <= 1:
        raise InputError(f"The threshold is a probability above 0 and up to 1, not {threshold}.")
    if positive is None and name_key(outcome) == name_key(model.outcome):
        positive = model.training.get("positive")
    rows, y, outcome, notes = label(as_rows(data).where(where), outcome, positive)
    if name_key(outcome) != name_key(model.outcome):
        notes.append(f"The model predicts {model.predicts}, and is judged here on {outcome!r}.")
    scores = model.score_table(*rows)
    p = scores.probability
    if (
        model.reference
        and model.training.get("rows") == len(p)
        and abs(model.reference.mean - p.mean()) < 1e-9
    ):
        notes.append("These are the rows the model was trained on, which flatters it. Use held-out rows.")

    sample = Sample(p, y, rows.people(person) if person else None)
    if y.min() == y.max():
        notes.append("Every row has the same outcome, so ranking cannot be judged.")

    protected = [name for name, column in rows.table.items() if is_protected(name, column.values)]
    sexes = [name for name in rows.table if re.search(r"\b(sex|gender)$", words(name))]
    asked, audited = [rows.name(name) for name in listed(groups)], []
    for name in dict.fromkeys([*protected, *sexes, *asked]):
        variable = read_variable(name, rows.table[name], categorical=True)
        if variable.size <= MOST_GROUPS:
            audited += sample.by_group(variable, threshold)
        elif name in asked:
            raise InputError(
                f"Column {name!r} has {variable.size:,} values; a group has at most {MOST_GROUPS}."
            )
    if not protected:
        notes.append("The data has no race or ethnicity column, so that audit was not made.")

    overall, reference = sample.quality(threshold), model.reference
    return Evaluation(
        **msgspec.structs.asdict(overall),
        model=model.version,
        predicts=model.predicts,
        threshold=threshold,
        workload=sample.workloads(threshold),
        groups=audited,
        unknown={name: int(np.count_nonzero(why)) for name, why in scores.unknown.items()},
        stability_index=reference.stability_index(reference.count(p)) if reference else None,
        notes=[*notes, *_findings(overall, audited)],
    )


def _findings(overall: Quality, groups: list[Group]) -> Iterator[str]:
    """What a reader must not miss in the tables."""
    named = {f"{group.column} = {group.value}": group.quality for group in groups}
    for who, own in {"all rows": overall, **named}.items():
        if own and own.observed and not own.observed.low <= own.predicted <= own.observed.high:
            way = "high" if own.predicted > own.observed.value else "low"
            yield f"Scores run {way} for {who}: {own.predicted:.1%} predicted, {own.observed:.1%} observed."
    for column in dict.fromkeys(group.column for group in groups):
        for kind in ("false_positive_rate", "false_negative_rate"):
            rates = {
                group.value: rate
                for group in groups
                if group.column == column and group.quality
                if (rate := getattr(group.quality.at_threshold, kind))
            }
            if rates:
                high, low = max(rates, key=lambda v: rates[v].low), min(rates, key=lambda v: rates[v].high)
                if rates[high].low > rates[low].high:
                    yield (
                        f"The {kind.replace('_', ' ')} differs by {column}: "
                        f"{rates[high].value:.1%} for {high}, {rates[low].value:.1%} for {low}."
                    )
    if None in named.values():
        yield f"Groups of fewer than {SMALLEST_GROUP} people are listed without figures."
