"""Boost or flag: a hotspot's EOC against that of as many incidents drawn at random from the window."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.geometry import Floats
from models.homogeneity.entropy import TOLERANCE, entropies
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
    result = Readings(np.zeros(count, np.int8), np.full(count, np.nan), np.full(count, np.nan))
    solved = observations.solved[rows]
    if solved.sum() < FEWEST_INCIDENTS:
        return result
    rows, sets = rows[solved], sets[solved]
    found = entropies(observations, rows, sets, count)
    has = ~np.isnan(found.eoa)
    size = np.bincount(sets[(observations.known[rows] & has[sets]).any(axis=1)], minlength=count)
    pool = window_rows[observations.solved[window_rows]]
    pool = pool[np.lexsort((observations.tiebreak[pool], observations.table.time[pool]))]
    for attributes in np.unique(has[size >= FEWEST_INCIDENTS], axis=0):
        usable = pool[observations.known[pool][:, attributes].any(axis=1)]
        # A hotspot that is most of the window would be compared with itself.
        fits = (size >= FEWEST_INCIDENTS) & (2 * size <= len(usable))
        chosen = np.flatnonzero(fits & (has == attributes).all(axis=1))
        sizes = np.unique(size[chosen])
        for drawn, eocs in zip(sizes, _draws(observations, usable, attributes, sizes, seed), strict=True):
            these = chosen[size[chosen] == drawn]
            p = _share_at_most(eocs, found.eoc[these])
            # Where even identical offenders would be unremarkable, varied ones show nothing either.
            could_be_boost = _share_at_most(eocs, np.zeros(1)) <= BOOST_P
            result.reading[these] = np.select([p <= BOOST_P, could_be_boost & (p >= FLAG_P)], [BOOST, FLAG])
            result.p[these], result.expected[these] = p, eocs.mean()
    return result


def _share_at_most(eocs: Floats, observed: Floats) -> Floats:
    return (1 + np.searchsorted(eocs, observed + TOLERANCE, side="right")) / (1 + len(eocs))


def _draws(
    observations: Observations, pool: Rows, attributes: NDArray[np.bool_], sizes: Rows, seed: int
) -> Floats:
    """The sorted EOCs of random draws, for each size."""
    if not len(sizes):
        return np.zeros((0, RUNS))
    from models.homogeneity.draws import draw_eocs  # Numba loads only where there are offenders to compare

    codes = np.ascontiguousarray(observations.codes[observations.of(pool)[1], :-1][:, attributes])
    starts = np.append(0, np.cumsum(observations.count[pool], dtype=np.int64))
    keys = np.random.SeedSequence(seed).generate_state(RUNS, np.uint64)
    return np.sort(draw_eocs(codes, starts, sizes.astype(np.int64), keys), axis=1)
