"""Rank tests that can compare like with like."""

from typing import NamedTuple

import numpy as np

from models.geometry import Floats
from models.incidents import Rows

FEWEST = 10  # below this many informative values, the chi-square approximation means little


class RankTest(NamedTuple):
    h: float
    df: int
    p: float
    rho: float  # rank correlation of the value with the group's number


def kruskal_wallis(values: Floats, groups: Rows, strata: Rows | None = None) -> RankTest | None:
    """The Kruskal-Wallis test with ties, comparing values only within a stratum. None if too few can be.

    >>> test = kruskal_wallis(np.arange(12.0), np.repeat([0, 1, 2], 4))
    >>> round(test.h, 3), test.df, round(test.p, 4)
    (9.846, 2, 0.0073)
    """
    from scipy.special import chdtrc

    if len(values) < FEWEST:
        return None
    strata = np.zeros(len(values), int) if strata is None else np.unique(strata, return_inverse=True)[1]
    size = np.bincount(strata)
    counts = np.zeros((len(size), groups.max() + 1))
    np.add.at(counts, (strata, groups), 1)
    score, place = _centred_ranks(values, strata), _centred_ranks(groups, strata)
    variance = np.bincount(strata, score**2) / np.maximum(size - 1, 1)
    informative = (variance > 0) & (counts.max(axis=1) < size)
    if size[informative].sum() < FEWEST:
        return None
    # The covariance of the groups' rank sums, when values are permuted within each stratum.
    counts, variance, size = counts[informative], variance[informative], size[informative]
    covariance = np.diag(variance @ counts) - (counts.T * variance / size) @ counts
    totals = np.bincount(groups, score)
    h = float(totals @ np.linalg.pinv(covariance, rcond=1e-10, hermitian=True) @ totals)
    df = int(np.linalg.matrix_rank(covariance, rtol=1e-10, hermitian=True))
    rho = float(score @ place / np.sqrt((score @ score) * (place @ place)))
    return RankTest(max(h, 0.0), df, float(chdtrc(df, max(h, 0.0))), rho)


def _centred_ranks(values: Floats | Rows, strata: Rows) -> Floats:
    """Mid-ranks within each stratum, scaled to lie between -0.5 and 0.5."""
    key = strata.astype(np.int64) << 32 | np.unique(values, return_inverse=True)[1]
    _, inverse, ties = np.unique(key, return_inverse=True, return_counts=True)
    size = np.bincount(strata)
    rank = (np.cumsum(ties) - (ties - 1) / 2)[inverse] - (np.cumsum(size) - size)[strata]
    return rank / (size[strata] + 1) - 0.5
