"""Random permutations of times over fixed places, hundreds at once.

The times stand on a ring in random order. Each incident draws a seat of its own, and in run r takes the time
r places on from it. Every run is thus a uniformly random permutation, while a pair's times in successive runs
lie side by side in memory, where the processor compares dozens in one instruction. Only the incidents that a
test needs draw seats, and they draw again after each block of runs.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models.compiled import step
from models.nearrepeat.buckets import mix, wide
from models.nearrepeat.cells import Ints

Ranks = NDArray[np.unsignedinteger[Any]]

BLOCK = 1024  # the most runs from one draw of seats
NARROW = 2**16 - 1


class Ring(NamedTuple):
    """Times as ranks. The partners of seat s in window w have ranks from low[w, s], width[w, s] in all."""

    rank: Ranks
    low: Ranks
    width: Ranks


def make_ring(times: Ints, windows: Sequence[tuple[int, int]], order: Ints) -> Ring:
    """A ring of sorted `times` in the given order. A window is the least and most time to a partner."""
    kind: Any = np.uint16 if len(times) <= NARROW else np.uint32
    seats = len(times) + min(len(times), BLOCK)  # the start comes round again, so that no run wraps
    columns = np.empty((1 + 2 * len(windows), seats), kind)
    ring = Ring(columns[0], columns[1 : 1 + len(windows)], columns[1 + len(windows) :])
    _fill_ring(times, np.array(windows), order, *ring)
    return ring


@njit(cache=True, nogil=True)
def _fill_ring(times: Ints, windows: Ints, order: Ints, rank: Ranks, low: Ranks, width: Ranks) -> None:
    for seat in range(len(rank)):
        rank[seat] = order[seat - len(order) * (seat >= len(order))]
    for w in range(len(windows)):
        first, stop = count_before(times, windows[w, 0]), count_before(times, windows[w, 1] + 1)
        for seat in range(len(rank)):
            low[w, seat], width[w, seat] = first[rank[seat]], stop[rank[seat]] - first[rank[seat]]


@njit(cache=True, nogil=True)
def shuffled(size: int, seed: int) -> Ints:
    """A random permutation, at a fraction of the cost of starting one of NumPy's generators."""
    order = np.empty(size, np.int64)
    draw_seats(order, wide(0), size, np.arange(size), wide(0), mix(seed, size))
    return order


@njit(cache=True, nogil=True)
def count_before(times: Ints, gap: int) -> Ints:
    """For each of the sorted times, how many are earlier than it plus `gap`."""
    counts, count = np.empty(len(times), np.int64), 0
    for i in range(len(times)):
        while count < len(times) and times[count] < times[i] + gap:
            count += 1
        counts[i] = count
    return counts


@step
def draw_seats(seats: Ints, start: int, stop: int, deck: Ints, dealt: int, seed: int) -> int:
    """Deal incidents start:stop random seats from deck[dealt:]. Returns how many have been dealt."""
    for incident in range(start, stop):
        pick = dealt + ((mix(seed, dealt) >> 30 & 0xFFFFFFFF) * (len(deck) - dealt) >> 32)
        deck[dealt], deck[pick] = deck[pick], deck[dealt]
        seats[incident] = deck[dealt]
        dealt += 1
    return dealt


@step
def add_partners(sums: Ranks, seat: int, others: Ints, rank: Ranks, low: Ranks, width: Ranks) -> None:
    """Add to each run's sum how many of the other seats are in this seat's window."""
    narrow = rank.dtype.type  # arithmetic wraps, so one comparison checks both ends of the window
    runs, own = np.uint64(len(sums)), np.uint64(seat)
    for at in range(0, len(others) - 3, 4):  # four at a time, since the loop is bound by loads
        a, b = np.uint64(others[at]), np.uint64(others[at + 1])
        c, d = np.uint64(others[at + 2]), np.uint64(others[at + 3])
        for run in range(runs):
            start, size = low[own + run], width[own + run]
            total = narrow(sums[run] + (narrow(rank[a + run] - start) < size))
            total = narrow(total + (narrow(rank[b + run] - start) < size))
            total = narrow(total + (narrow(rank[c + run] - start) < size))
            sums[run] = total + (narrow(rank[d + run] - start) < size)
    for at in range(len(others) & ~3, len(others)):
        a = np.uint64(others[at])
        for run in range(runs):
            sums[run] += narrow(rank[a + run] - low[own + run]) < width[own + run]


@step
def carry(sums: Ranks, counts: Ints) -> None:
    """Empty the narrow sums into the counts. This is due before they have had over `NARROW` partners."""
    for run in range(len(sums)):
        counts[run] += sums[run]
        sums[run] = 0
