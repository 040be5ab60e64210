"""Entropy of an attribute (EOA), of a cluster (EOC) and of all clusters (ECs), for many sets at once."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.geometry import Floats
from models.homogeneity.observations import Observations
from models.incidents import Rows

LEVELS = ("0", "(0,1]", "(1,2]", "(2,3]", "(3,4]", ">4")
DECIMALS = 12  # so that a whole number of bits is one, and falls in the level that it closes
TOLERANCE = 1e-9  # sums of entropies closer than this are equal
_LEVEL_TOPS = [bits + TOLERANCE for bits in range(len(LEVELS) - 1)]


class Entropies(NamedTuple):
    """One entry for each set of incidents. NaN stands for null: too few known values."""

    eoa: Floats  # sets by attributes
    eoc: Floats
    size: NDArray[np.int64]  # incidents
    covered: NDArray[np.int64]  # incidents with a known value of some attribute

    @property
    def coverage(self) -> Floats:
        return self.covered / np.maximum(self.size, 1)


def entropies(observations: Observations, rows: Rows, sets: Rows, count: int) -> Entropies:
    """The entropies of `count` sets of incidents, where `rows[i]` belongs to set `sets[i]`."""
    figures = measured(observations, rows, sets, count, repeats=False)
    size, covered = figures[:, -3:-1].T.astype(np.int64)
    return Entropies(figures[:, :-4], figures[:, -4], size, covered)


def measured(observations: Observations, rows: Rows, sets: Rows, count: int, *, repeats: bool) -> Floats:
    """A row for each set: the fields of `Entropies` side by side, and its number of repeat offenders."""
    observations.update()
    people = len(observations.offenders.values.names) if repeats else 0
    return _compiled()(*observations.arrays(), people, as_indices(rows), as_indices(sets), count)


@cache
def _compiled() -> Callable[..., Floats]:
    """Imported late, to keep Numba out of start-up."""
    from models.homogeneity.loops import measure_sets

    return measure_sets


def as_indices(rows: Rows) -> NDArray[np.int64]:
    """The one type of array for which the loops are compiled."""
    return np.ascontiguousarray(rows, np.int64)


def eoc_of(eoa: Floats) -> Floats:
    """The sum of the EOAs that are not null, or null if all are."""
    known = eoa == eoa
    return np.where(known.any(axis=-1), eoa.sum(axis=-1, where=known).round(DECIMALS), np.nan)


def ecs_of(eoc: Floats, size: NDArray[np.int64]) -> float | None:
    """The mean EOC, weighted by size, of the hotspots that have one.

    >>> ecs_of(np.array([1.0, np.nan, 2.0]), np.array([3, 50, 9]))
    1.75
    """
    known = ~np.isnan(eoc)
    terms = np.sort(eoc[known] * size[known])
    return round(float(terms.sum() / size[known].sum()), DECIMALS) if len(terms) else None


def level_of(eoc: ArrayLike) -> NDArray[np.int64]:
    """The index in `LEVELS` of each EOC, or -1 for null.

    >>> level_of([0, 0.2, 1, 1.01, 4, 9, np.nan]).tolist()
    [0, 1, 1, 2, 4, 5, -1]
    """
    eoc = np.asarray(eoc, float)
    return np.where(eoc == eoc, np.searchsorted(_LEVEL_TOPS, eoc), -1)


def level_name(eoc: float) -> str | None:
    return LEVELS[bisect_left(_LEVEL_TOPS, eoc)] if eoc == eoc else None


def or_none(value: float) -> float | None:
    """A plain float, or None for NaN."""
    return float(value) if value == value else None


def repeat_offenders(observations: Observations, rows: Rows, sets: Rows) -> dict[int, dict[str, int]]:
    """For each set that has any: the offenders named in two or more of its incidents, and in how many."""
    observations.update()
    named = observations.named[rows]
    if np.count_nonzero(named) < 2:
        return {}
    source, index = observations.of(rows[named])
    tally = Counter(zip(sets[named][source].tolist(), observations.codes[index, -1].tolist(), strict=True))
    names = observations.offenders.values
    again = ((owner, -n, names[code]) for (owner, code), n in tally.items() if n > 1 and code >= 0)
    found: dict[int, dict[str, int]] = {}
    for owner, fewer, name in sorted(again):
        found.setdefault(owner, {})[name] = -fewer
    return found
