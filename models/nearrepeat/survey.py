"""Every route and cell that could have had a pair: how many it had, and how many chance would give."""

import math

import numpy as np
from numba import njit

from models.geometry import Floats
from models.nearrepeat.buckets import wide
from models.nearrepeat.cells import Ints
from models.nearrepeat.shuffles import count_before
from models.units import DAY, NEVER

# Columns of a test. A route counts the pairs from CELL to OTHER; a cell's own tests have OUT or IN as OTHER.
# CHANCES is the number of pairs of incidents within reach, whatever their times.
# LATEST is when its newest pair ended. BEGAN and ENDED have a bit for each day, modulo 64, on which one did.
CELL, OTHER, CHANCES, COUNT, LATEST, BEGAN, ENDED = range(7)
OUT, IN = -1, -2


@njit(cache=True, nogil=True)
def survey(xyz: Floats, time: Ints, starts: Ints, links: Ints, reach: float, span: int) -> tuple[Ints, Ints]:
    """The tests of routes, two for each link, and the tests of cells, out and in for each."""
    x, y, z = xyz[0], xyz[1], xyz[2]
    routes = np.empty((2 * len(links), 7), np.int64)
    cells = np.zeros((2 * len(starts) - 2, 7), np.int64)
    for test in range(len(cells)):
        cells[test, CELL], cells[test, OTHER], cells[test, LATEST] = test // 2, IN if test % 2 else OUT, NEVER
    day = np.empty(len(time), np.int64)
    for i in range(len(time)):
        day[i] = 1 << (time[i] // DAY & 63)
    for link in range(len(links)):
        a, b = links[link, 0], links[link, 1]
        chances = forth = back = left_a = left_b = reached_a = reached_b = 0
        last_forth = last_back = NEVER
        for i in range(np.uint64(starts[a]), np.uint64(starts[a + 1])):
            before = forth, back
            for j in range(np.uint64(starts[b]), np.uint64(starts[b + 1])):
                near = (x[j] - x[i]) ** 2 + (y[j] - y[i]) ** 2 + (z[j] - z[i]) ** 2 <= reach * reach
                chances += near
                follows = near & (np.uint64(time[j] - time[i] - 1) < np.uint64(span))
                precedes = near & (np.uint64(time[i] - time[j] - 1) < np.uint64(span))
                forth, back = forth + follows, back + precedes
                last_forth = max(last_forth, time[j] if follows else NEVER)
                reached_b |= day[j] * follows
                left_b |= day[j] * precedes
            left_a |= day[i] * (forth > before[0])
            reached_a |= day[i] * (back > before[1])
            last_back = max(last_back, time[i] if back > before[1] else NEVER)
        for test, start, end, count, latest, began, ended in (
            (2 * link, a, b, forth, last_forth, left_a, reached_b),
            (2 * link + 1, b, a, back, last_back, left_b, reached_a),
        ):
            routes[test, CELL], routes[test, OTHER] = start, end
            routes[test, CHANCES], routes[test, COUNT], routes[test, LATEST] = chances, count, latest
            routes[test, BEGAN], routes[test, ENDED] = began, ended
            for cell in (2 * start, 2 * end + 1):
                cells[cell, CHANCES] += chances
                cells[cell, COUNT] += count
                cells[cell, LATEST] = max(cells[cell, LATEST], latest)
                cells[cell, BEGAN] |= began
                cells[cell, ENDED] |= ended
    return routes, cells


@njit(cache=True, nogil=True)
def describe(tests: Ints, keys: Ints) -> Ints:
    """Rows of: each test's cell and other by their keys, its count, its latest, and its separate days.

    Those are the days on which its pairs began, or ended if that is fewer. Days 64 apart count as one.
    """
    columns = np.empty((5, len(tests)), np.int64)
    for at in range(len(tests)):
        other, began, ended, days = tests[at, OTHER], tests[at, BEGAN], tests[at, ENDED], 0
        while began and ended:
            began, ended, days = began & began - 1, ended & ended - 1, days + 1
        columns[0, at], columns[1, at] = keys[tests[at, CELL]], other if other < 0 else keys[other]
        columns[2, at], columns[3, at], columns[4, at] = tests[at, COUNT], tests[at, LATEST], days
    return columns


@njit(cache=True, nogil=True)
def leaving(routes: Ints, keys: Ints, source: int) -> list[tuple[int, int]]:
    """The routes with a pair out of the cell with this key, as (key of the other cell, pairs)."""
    return [
        (keys[routes[at, OTHER]], routes[at, COUNT])
        for at in range(len(routes))
        if routes[at, COUNT] and keys[routes[at, CELL]] == source
    ]


@njit(cache=True, nogil=True)
def pair_chance(times: Ints, span: int) -> float:
    """The chance that one of the sorted times, taken at random, follows another within the span."""
    within, tied, pairs = count_before(times, span + 1), count_before(times, wide(1)), 0
    for i in range(len(times)):
        pairs += within[i] - tied[i]
    return pairs / max(1, len(times) * (len(times) - 1))


@njit(cache=True, nogil=True)
def screen(tests: Ints, chance: float, alpha: float) -> Ints:
    """The tests that might survive correction, judged by half their binomial tail.

    Pairs that share an incident rise and fall together, so the binomial tail is the optimistic one.
    A test that is wrongly set aside costs power; it can never cause a false discovery.
    """
    hopeful, tails = np.empty(len(tests), np.int64), np.empty(len(tests))
    family = size = 0
    for test in range(len(tests)):
        n, k = tests[test, CHANCES], tests[test, COUNT]
        family += n > 0
        excess = k - n * chance
        if excess > 0 and excess * excess > 2 * n * chance * (1 - chance):
            ways = math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
            exactly = math.exp(ways + k * math.log(chance) + (n - k) * math.log1p(-chance))
            hopeful[size], tails[size] = test, exactly / (1 - (n - k) * chance / (k + 1) / (1 - chance)) / 2
            size += 1
    while True:
        kept = 0
        for i in range(size):
            if tails[i] * family <= alpha * size:
                hopeful[kept], tails[kept] = hopeful[i], tails[i]
                kept += 1
        if kept == size:
            return hopeful[:size]
        size = kept
