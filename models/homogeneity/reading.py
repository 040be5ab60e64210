"""Boost or flag: a hotspot's EOC against that of as many incidents drawn at random from the window."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.geometry import Floats
from models.homogeneity.entropy import as_indices
from models.homogeneity.observations import Observations
from models.incidents import Rows

READINGS = (None, "boost", "flag")
NONE, BOOST, FLAG = range(3)
FEWEST_INCIDENTS = 3
RUNS = 999
BOOST_P = 0.04  # a little under 0.05, so that chance labels stay under 5% in a sample and not only on average
FLAG_P = 0.2  # at least this share of random draws is as alike as the hotspot


class Readings(NamedTuple):
    """One entry for each set. `p` and `expected` are NaN where no comparison was possible."""

    reading: NDArray[np.int8]  # an index in READINGS
    p: Floats  # how often a random draw is at least as homogeneous
    expected: Floats  # the mean EOC of the draws


def readings(
    observations: Observations, rows: Rows, sets: Rows, count: int, window_rows: Rows, seed: int = 0
) -> Readings:
    """Read `count` sets of one category, where `rows[i]` is in set `sets[i]` and among `window_rows`."""
    p, least, expected = compared(observations, rows, sets, count, window_rows, seed).T
    return Readings(np.array(list(map(reading_of, p.tolist(), least.tolist())), np.int8), p, expected)


def compared(
    observations: Observations,
    rows: Rows,
    sets: Rows,
    count: int,
    window_rows: Rows,
    seed: int,
    runs: int = RUNS,
) -> Floats:
    """For each set: p, the p that identical offenders would have, and the mean EOC of the draws."""
    observations.update()
    if np.count_nonzero(observations.solved[rows]) < FEWEST_INCIDENTS:
        return np.full((count, 3), np.nan)
    from models.homogeneity.draws import compare_sets

    arguments: tuple[Any, ...] = (
        *observations.arrays(),
        *(observations.known, observations.solved, observations.table.time, observations.tiebreak),
        *(as_indices(rows), as_indices(sets), count, as_indices(window_rows), observations.of_place),
        *(FEWEST_INCIDENTS, _keys(seed, runs)),
    )
    return compare_sets(*arguments)


def reading_of(p: float, least: float) -> int:
    """An index in READINGS. Where identical offenders would be unremarkable, varied ones show nothing."""
    return BOOST if p <= BOOST_P else FLAG if least <= BOOST_P and p >= FLAG_P else NONE


@lru_cache(maxsize=8)
def _keys(seed: int, runs: int) -> NDArray[np.uint64]:
    return np.random.SeedSequence(seed).generate_state(runs, np.uint64)  # type: ignore[return-value]
