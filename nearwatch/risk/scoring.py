"""Scoring the rows of a file or data frame."""

import re
from typing import Any

import numpy as np
import polars as pl

from models.errors import InputError
from models.risk.columns import Column
from models.risk.model import RiskModel, Scores
from models.risk.protected import words
from models.risk.terms import REASONS
from nearwatch.risk.tables import Names, Rows, as_rows, listed
from streams.supervision.model_files import ModelSource, load_model

# Enough to join scores back to their rows. Names and national numbers are copied only on request.
_RECORD_ID = re.compile(r"id|person|(person|offender|client|case|record) ?(id|no|number)")
SHOWN = 3  # contributions and rules in an explanation


def score_risk(model: ModelSource, data: Any, *, copy: Names = (), explain: bool = False) -> pl.DataFrame:
    """One row for each of the input's, in its order.

    The columns are any ids and those named in `copy`, then `probability`, `unknown` (the values that could
    not be used, and why), `at_most` (a ceiling, whatever they are) and `model`. With `explain`, `because`
    has the largest contributions in log-odds, and `rules` the model's rules that describe the person.
    """
    model, rows = load_model(model), as_rows(data)
    scores = model.score_table(*rows)
    ids = [name for name in rows.table if _RECORD_ID.fullmatch(words(name))]
    copied = {name: _cells(rows.table[name]) for name in [*ids, *map(rows.name, listed(copy))]}
    results = {
        "probability": pl.Series(scores.probability),
        "unknown": _unknowns(scores, rows.size),
        "at_most": pl.Series(scores.at_most),
        "model": pl.repeat(model.version, rows.size, eager=True),
    }
    if explain:
        results["because"] = _contributions(model, scores, rows)
        if model.rules:
            results["rules"] = _rules(model, rows)
    if clash := copied.keys() & results.keys():
        raise InputError(f"Column {clash.pop()!r} cannot be copied: the scores have a column of that name.")
    return pl.DataFrame(copied | results)


def _cells(column: Column) -> pl.Series:
    return pl.Series(column.values, strict=False).gather(column.codes)


def _unknowns(scores: Scores, size: int) -> pl.Series:
    if not scores.unknown:
        return pl.repeat(None, size, dtype=pl.String, eager=True)
    # Few combinations occur, so each is worded once.
    patterns = np.zeros(size, np.intp)
    for reasons in scores.unknown.values():
        patterns = patterns * len(REASONS) + reasons
        patterns = (np.cumsum(np.bincount(patterns) > 0) - 1)[patterns]
    examples = np.zeros(patterns.max() + 1, np.intp)
    examples[patterns] = np.arange(size)
    parts = [
        pl.Series([reason and f"{name}: {reason}" for reason in REASONS]).gather(reasons[examples])
        for name, reasons in scores.unknown.items()
    ]
    return _joined(parts).gather(patterns)


def _contributions(model: RiskModel, scores: Scores, rows: Rows) -> pl.Series:
    effects, names = np.column_stack(list(scores.effects.values())), pl.Series(model.columns)
    parts = []
    for largest in np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :SHOWN].T:
        effect = pl.Series(effects[np.arange(rows.size), largest]).round(2)
        sign = pl.Series([" ", " +"]).gather((effect > 0).cast(pl.UInt8))
        parts.append((names.gather(largest) + sign + effect.cast(pl.String)).set(effect == 0, None))
    return _joined(parts)


def _rules(model: RiskModel, rows: Rows) -> pl.Series:
    columns = ([values[code] for code in codes.tolist()] for values, codes in rows.table.values())
    people = (dict(zip(rows.table, cells, strict=True)) for cells in zip(*columns, strict=True))
    found = ["; ".join(map(str, model.matching_rules(person, SHOWN))) or None for person in people]
    return pl.Series(found, dtype=pl.String)


def _joined(parts: list[pl.Series]) -> pl.Series:
    joined = pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series()
    return joined.replace("", None)
