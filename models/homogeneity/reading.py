"""Boost or flag: a hotspot's EOC against that of as many incidents drawn at random from the window."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.geometry import Floats
from models.homogeneity.entropy import TOLERANCE, eoas, eoc_of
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
    observations.update()
    result = Readings(np.zeros(count, np.int8), *np.full((2, count), np.nan))
    solved = observations.solved[rows]
    if np.count_nonzero(solved) < FEWEST_INCIDENTS:
        return result
    from models.homogeneity.loops import draw_eocs, shares_at_most

    rows, sets = rows[solved], sets[solved]
    eoa = eoas(observations, rows, sets, count)
    eoc, has = eoc_of(eoa), eoa == eoa
    size = np.bincount(sets[(observations.known[rows] & has[sets]).any(axis=1)], minlength=count)
    by_attributes = defaultdict(list)
    for index in (size >= FEWEST_INCIDENTS).nonzero()[0].tolist():
        by_attributes[has[index].tobytes()].append(index)
    pool = window_rows[observations.solved[window_rows]].astype(np.int64)
    pool = pool[np.lexsort((observations.tiebreak[pool], observations.table.time[pool]))]
    for indices in by_attributes.values():
        attributes = has[indices[0]]
        usable = pool[observations.known.take(pool, axis=0) @ attributes]
        # A hotspot that is most of the window would be compared with itself.
        chosen = np.array([index for index in indices if 2 * size[index] <= len(usable)], np.int64)
        if not len(chosen):
            continue
        sizes = np.array(sorted(set(size[chosen].tolist())))
        eocs = draw_eocs(*observations.arrays(), attributes.nonzero()[0], usable, sizes, _keys(seed))
        line = sizes.searchsorted(size[chosen])
        p = shares_at_most(eocs, line, eoc[chosen] + TOLERANCE)
        # Where even identical offenders would be unremarkable, varied ones show nothing either.
        could_be_boost = shares_at_most(eocs, line, np.full(len(line), TOLERANCE)) <= BOOST_P
        result.reading[chosen] = BOOST * (p <= BOOST_P) + FLAG * (could_be_boost & (p >= FLAG_P))
        result.p[chosen], result.expected[chosen] = p, (eocs.sum(axis=1) / RUNS)[line]
    return result


@lru_cache(maxsize=8)
def _keys(seed: int) -> NDArray[np.uint64]:
    return np.random.SeedSequence(seed).generate_state(RUNS, np.uint64)  # type: ignore[return-value]
