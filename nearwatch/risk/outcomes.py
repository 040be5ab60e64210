"""Reading the column that says what happened."""

from typing import NamedTuple

import numpy as np

from models.errors import InputError
from models.risk.logistic import Floats
from models.risk.values import level_key
from nearwatch.risk.tables import Rows

_MEANINGS = {None: np.nan, "1": 1.0, "0": 0.0}
_LETTERS = {None: np.nan, "t": 1.0, "f": 0.0}  # as R and PostgreSQL write them


class Labelled(NamedTuple):
    rows: Rows  # those whose outcome is known, without the outcome's column
    y: Floats
    outcome: str
    notes: list[str]


def label(rows: Rows, outcome: str, positive: object = None) -> Labelled:
    """Outcomes are 1 and 0, yes and no, or true and false, unless `positive` names the one that counts."""
    outcome = rows.name(outcome)
    values, codes = rows.table[outcome]
    keys = [level_key(value) for value in values]
    found = sorted({str(value) for value, key in zip(values, keys, strict=True) if key is not None})
    shown = ", ".join(map(repr, found[:6])) + (", ..." if len(found) > 6 else "")
    if not found:
        raise InputError(f"Column {outcome!r} is blank in every row.")
    if positive is None:
        meanings = _LETTERS if "t" in keys else _MEANINGS
    elif level_key(positive) in set(keys) - {None}:
        meanings = dict.fromkeys(keys, 0.0) | {level_key(positive): 1.0, None: np.nan}
    else:
        raise InputError(f"No row has {outcome} = {positive}. Its values are {shown}.")
    if not meanings.keys() >= set(keys):
        raise InputError(
            f"Column {outcome!r} must hold 1 or 0 (or yes or no), but holds {shown}. "
            "Correct it, or name the value that counts as the outcome with --positive."
        )
    y = np.array([meanings[key] for key in keys])[codes]
    known = np.flatnonzero(~np.isnan(y))
    blank = len(y) - len(known)
    notes = [f"Rows left out because {outcome!r} is blank: {blank:,}."] if blank else []
    return Labelled(rows.without(outcome).take(known), y[known], outcome, notes)
