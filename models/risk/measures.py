"""Measures of a prediction's quality, each with a 95% interval.

`repeats` is the design effect: how many rows are worth one independent row.
"""

from statistics import NormalDist

import msgspec
import numpy as np

from models.risk.logistic import Floats

Z = NormalDist().inv_cdf(0.975)


class Estimate(msgspec.Struct, frozen=True):
    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, error: float, least: float = -np.inf, most: float = np.inf) -> "Estimate":
        return cls(float(value), float(max(least, value - Z * error)), float(min(most, value + Z * error)))

    def __format__(self, style: str) -> str:
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"


def share(count: float, total: float, repeats: float = 1) -> Estimate | None:
    """A proportion with Wilson's interval, or None of nothing.

    >>> f"{share(0, 20):.3f}"
    '0.000 (0.000 to 0.161)'
    """
    if not total:
        return None
    value, count, total = float(count / total), count / repeats, total / repeats
    middle = (count + Z**2 / 2) / (total + Z**2)
    reach = Z * np.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return Estimate(value, float(np.clip(middle - reach, 0, value)), float(np.clip(middle + reach, value, 1)))


def brier(p: Floats, y: Floats, repeats: float = 1) -> Estimate:
    squares = (p - y) ** 2
    return Estimate.around(squares.mean(), squares.std() / np.sqrt(len(y) / repeats), 0, 1)


def auc(p: Floats, y: Floats, repeats: float = 1) -> Estimate | None:
    """The area under the ROC curve with DeLong's interval, or None without two of each outcome."""
    if min(y.sum(), len(y) - y.sum()) < 2:
        return None
    codes = np.unique(p, return_inverse=True)[1]
    area, error = auc_of_counts(np.bincount(codes, y), np.bincount(codes, 1 - y))
    return Estimate.around(area, error * np.sqrt(repeats), 0, 1)


def auc_of_counts(events: Floats, others: Floats) -> tuple[float, float]:
    """The AUC and its standard error, from the outcomes counted at each score in rising order."""
    m, n = events.sum(), others.sum()
    beats = (others.cumsum() - others / 2) / n
    beaten = 1 - (events.cumsum() - events / 2) / m
    area = float(events @ beats / m)
    variance = events @ (beats - area) ** 2 / (m * (m - 1)) + others @ (beaten - area) ** 2 / (n * (n - 1))
    return area, float(np.sqrt(variance))
