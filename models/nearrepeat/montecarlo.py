"""The permutation test of routes and cells, with runs spent where they can change the verdict."""

import math

import numpy as np
from numba import njit

from models.compiled import step
from models.geometry import Floats
from models.nearrepeat.buckets import mix, wide
from models.nearrepeat.cells import Ints
from models.nearrepeat.layout import Layout
from models.nearrepeat.shuffles import (
    BLOCK,
    NARROW,
    Ranks,
    add_partners,
    carry,
    draw_seats,
    make_ring,
    shuffled,
)
from models.nearrepeat.survey import CELL, CHANCES, COUNT, IN, OTHER

LEAST_RUNS = 999
SPARE_WORK = 5e9  # comparisons to spend on sharpening the p of tests whose verdict is already resolved


class MonteCarlo:
    """Permutes one layout's times."""

    def __init__(self, layout: Layout, times: Ints, reach: float, span: int, seed: int) -> None:
        self._layout, self._reach, self._seed = layout, reach, seed % 2**62
        self._ring = make_ring(times, [(1, span), (-span, -1)], shuffled(len(times), self._seed))

    def race(self, tests: Ints, family: int, alpha: float, floor: int, patience: int) -> tuple[Floats, Ints]:
        """Each test's p and number of runs. A hit is a run that counts at least the observed pairs.

        With R tests in the race, none can be significant above p = alpha * R / family. All run until that
        `patience` hits would be too many for that level. One with too many drops out, which tightens the
        level for the rest. Those that finish are exactly the discoveries of Benjamini and Hochberg.
        With a `floor`, every test gets that many runs, and those that finish resolve alpha / family,
        as far as `SPARE_WORK` allows.
        """
        layout, seed = self._layout, self._seed + family
        where = layout.xyz, layout.starts, layout.links, self._reach
        return _race(tests, family, alpha, floor, patience, *where, *self._ring, seed)


@step
def _next_stage(
    tests: Ints, racing: Ints, hits: Ints, runs: Ints, family: int, alpha: float, floor: int, patience: int
) -> tuple[int, int, int]:
    """Move those still in the race to the front. Returns how many, their next runs and the hits allowed."""
    size = len(racing)
    while size:
        level, chances = alpha * size / family, 0
        for test in racing[:size]:
            chances += tests[test, CHANCES]
        finest = min(family / alpha, SPARE_WORK / chances) if floor else 0.0
        goal = math.ceil(max(max(LEAST_RUNS, floor), max(patience / level, finest)))
        allowed = math.floor(level * (goal + 1) * (1 - 1e-12)) - 1
        kept, fewest = 0, goal
        for test in racing[:size]:
            if hits[test] <= allowed:
                racing[kept], fewest = test, min(fewest, runs[test])
                kept += 1
        if kept == size:
            # In stages, so that the many with no hope drop out before the few are run to the end.
            return size if fewest < goal else 0, min(goal, 8 * fewest + BLOCK), allowed
        size = kept
    return 0, 0, 0


@njit(cache=True, nogil=True)
def _race(
    tests: Ints,
    family: int,
    alpha: float,
    floor: int,
    patience: int,
    xyz: Floats,
    starts: Ints,
    links: Ints,
    reach: float,
    rank: Ranks,
    low: Ranks,
    width: Ranks,
    seed: int,
) -> tuple[Floats, Ints]:
    """In each stage, run every racing test until it has `goal` runs, or more hits than allowed."""
    x, y, z = xyz[0], xyz[1], xyz[2]
    deck, seats, near = np.arange(len(x)), np.empty(len(x), np.int64), np.empty(len(x), np.int64)
    others = np.empty(len(starts), np.int64)
    hits, runs = np.zeros(len(tests), np.int64), np.zeros(len(tests), np.int64)
    p = np.ones(len(tests))
    all_sums, all_counts = np.zeros(BLOCK, rank.dtype), np.zeros(BLOCK, np.int64)
    racing, at, goal, allowed = np.arange(len(tests)), 0, floor, floor
    while True:
        if at == len(racing):
            size, goal, allowed = _next_stage(tests, racing, hits, runs, family, alpha, floor, patience)
            if not size:
                return p, runs
            racing, at = racing[:size], 0
        test, at = racing[at], at + 1
        cell, other = tests[test, CELL], tests[test, OTHER]
        window = low[int(other == IN)], width[int(other == IN)]
        others[0], partners = other, int(other >= 0)
        for link in range(0 if partners or runs[test] >= goal else len(links)):
            if links[link, 0] == cell or links[link, 1] == cell:
                others[partners] = links[link, 0] + links[link, 1] - cell
                partners += 1
        while runs[test] < goal and hits[test] <= allowed:
            block = min(goal - runs[test], len(x), BLOCK, 256 + 4 * runs[test])
            sums, counts = all_sums[:block], all_counts[:block]
            seed = mix(seed, test)
            dealt = draw_seats(seats, starts[cell], starts[cell + 1], deck, wide(0), seed)
            for k in range(partners):
                dealt = draw_seats(seats, starts[others[k]], starts[others[k] + 1], deck, dealt, seed)
            held = found = 0
            for i in range(starts[cell], starts[cell + 1]):
                if i == starts[cell] or x[i] != x[i - 1] or y[i] != y[i - 1] or z[i] != z[i - 1]:
                    found = 0
                    for k in range(partners):
                        for j in range(np.uint64(starts[others[k]]), np.uint64(starts[others[k] + 1])):
                            squared = (x[j] - x[i]) ** 2 + (y[j] - y[i]) ** 2 + (z[j] - z[i]) ** 2
                            near[np.uint64(found)] = seats[j]
                            found += squared <= reach * reach
                held += found
                if held > NARROW:
                    carry(sums, counts)
                    held = found
                add_partners(sums, seats[i], near[:found], rank, window[0], window[1])
            carry(sums, counts)
            observed, reached = tests[test, COUNT], 0
            for run in range(block):
                reached += counts[run] >= observed
                counts[run] = 0
            hits[test] += reached
            runs[test] += block
            p[test] = (1 + hits[test]) / (1 + runs[test])
