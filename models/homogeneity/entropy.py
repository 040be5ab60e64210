"""Entropy of an attribute (EOA), of a cluster (EOC) and of all clusters (ECs), for many sets at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.geometry import Floats
from models.homogeneity.observations import Observations
from models.incidents import Rows

LEVELS = ("0", "(0,1]", "(1,2]", "(2,3]", "(3,4]", ">4")
DECIMALS = 12  # so that a whole number of bits is one, and falls in the level that it closes
TOLERANCE = 1e-9  # sums of entropies closer than this are equal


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
    source, index = observations.of(rows)
    owner = sets[source].astype(np.int64)
    eoa = np.full((count, len(observations.names)), np.nan)
    for column in range(eoa.shape[1]):
        codes = observations.codes[index, column]
        if (known := codes >= 0).any():
            eoa[:, column] = _entropy(owner[known], codes[known], count)
    covered = np.bincount(sets[observations.known[rows].any(axis=1)], minlength=count)
    return Entropies(eoa, eoc_of(eoa), np.bincount(sets, minlength=count), covered)


def eoc_of(eoa: Floats) -> Floats:
    """The sum of the EOAs that are not null, or null if all are."""
    return np.where(np.isnan(eoa).all(axis=-1), np.nan, np.nansum(eoa, axis=-1).round(DECIMALS))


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
    level = np.minimum(np.ceil(np.asarray(eoc, float) - TOLERANCE), len(LEVELS) - 1)
    return np.nan_to_num(level, nan=-1).astype(np.int64)


def or_none(value: float) -> float | None:
    """A plain float, or None for NaN."""
    return float(value) if value == value else None


def repeat_offenders(observations: Observations, rows: Rows, sets: Rows) -> dict[int, dict[str, int]]:
    """For each set that has any: the offenders named in two or more of its incidents, and in how many."""
    source, index = observations.of(rows)
    people = observations.codes[index, -1]
    named = people >= 0
    pairs, counts = np.unique(sets[source[named]].astype(np.int64) << 32 | people[named], return_counts=True)
    again = zip(pairs[counts > 1].tolist(), counts[counts > 1].tolist(), strict=True)
    names = observations.offenders.values
    found: dict[int, dict[str, int]] = {}
    for owner, fewer, name in sorted((pair >> 32, -n, names[pair & 0xFFFFFFFF]) for pair, n in again):
        found.setdefault(owner, {})[name] = -fewer
    return found


def _entropy(owner: NDArray[np.int64], codes: NDArray[np.int32], count: int) -> Floats:
    pairs, tally = np.unique(owner << 32 | codes, return_counts=True)
    # Summing in order of tally makes the last digit independent of which value got which code.
    ordered = np.sort(pairs >> 32 << 32 | tally)
    owner, tally = ordered >> 32, ordered & 0xFFFFFFFF
    total = np.bincount(owner, tally, count)
    bits = np.bincount(owner, tally / total[owner] * np.log2(total[owner] / tally), count)
    return np.where(total >= 2, bits.round(DECIMALS), np.nan)
