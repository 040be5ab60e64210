"""Pearson's chi-square test of one column against the outcome."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from models.risk.logistic import Floats
from models.risk.variables import Variable

GROUPS = 5  # a number with more values than this is tested in fifths


class ChiSquare(NamedTuple):
    chi_square: float
    df: int
    p: float


def chi_square(variable: Variable, y: Floats) -> ChiSquare:
    """Unknown values form a group of their own."""
    rows: Floats = variable.counts()
    events: Floats = variable.counts(y)
    if variable.numbers is not None and variable.size > GROUPS:
        middle = (rows[:-1].cumsum() - rows[:-1] / 2) / max(rows[:-1].sum(), 1)
        group = np.append(np.minimum(middle * GROUPS, GROUPS - 1).astype(int), GROUPS)
        rows, events = np.bincount(group, rows), np.bincount(group, events)
    rows, events, rate = rows[rows > 0], events[rows > 0], y.mean()
    if len(rows) < 2 or rate in (0, 1):
        return ChiSquare(0.0, 0, 1.0)
    statistic = float(np.sum((events - rows * rate) ** 2 / (rows * rate * (1 - rate))))
    return ChiSquare(statistic, len(rows) - 1, float(chdtrc(len(rows) - 1, statistic)))
