"""A jurisdiction's clock, and which incidents are inside its rolling window."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models.arrays import with_room
from models.compiled import step
from models.units import DAY, NEVER
from models.window import Changes

_NOW, _NEWEST, _START = range(3)
_OLDEST_FIRST, _NEWEST_FIRST = 1, -1
NO_ROW = np.array([-1], np.int32)


class RollingWindow:
    """Turns additions, removals and ticks into moves in and out of the window.

    The window starts at 00:00 UTC, `days` before the day of the clock. The clock is the time of the
    newest incident, unless a tick has run it on. Every method takes the times of all rows so far.

    >>> window = RollingWindow(days=1)
    >>> window.advance(np.array([0, 2 * DAY]), np.int32([0, 1]), np.int32([-1, -1])).moves.tolist()
    [0, -1, 1]
    """

    def __init__(self, days: int) -> None:
        self.days = days
        self._clock = np.array([NEVER, NEVER, (NEVER // DAY - days) * DAY])
        self._current = np.zeros(0, np.bool_)
        # Heaps of the rows in the window and of all rows; rows no longer current are dropped on surfacing.
        self._inside, self._all = np.zeros(1, np.int32), np.zeros(1, np.int32)

    @property
    def now(self) -> int:
        return self._clock.item(_NOW)

    @property
    def newest(self) -> int:
        return self._clock.item(_NEWEST)

    @property
    def start(self) -> int:
        return self._clock.item(_START)

    def advance(
        self, time: NDArray[np.int64], added: NDArray[np.int32], removed: NDArray[np.int32], tick: int = NEVER
    ) -> Changes:
        """In step i, row `added[i]` becomes current in place of `removed[i]`; either may be -1."""
        if len(time) > len(self._current):
            self._current = with_room(self._current, len(time))
            self._inside, self._all = (
                with_room(h, len(self._current) + 1) for h in (self._inside, self._all)
            )
        state = self._clock, self._current, self._inside, self._all
        return Changes(added, removed, *_advance(time, added, removed, tick, self.days, *state))

    def tick(self, time: NDArray[np.int64], now: int) -> Changes:
        """Run the clock on without an incident."""
        return self.advance(time, NO_ROW, NO_ROW, now)

    def restore(self, time: NDArray[np.int64], rows: NDArray[np.int32], now: int) -> None:
        """Start from the current rows and the clock of an earlier run."""
        self.advance(time, rows[::-1].copy(), np.full(len(rows), -1, np.int32))
        self.tick(time, now)


@njit(cache=True, nogil=True)
def _advance(
    time: NDArray[np.int64],
    added: NDArray[np.int32],
    removed: NDArray[np.int32],
    tick: int,
    days: int,
    clock: NDArray[np.int64],
    current: NDArray[np.bool_],
    inside: NDArray[np.int32],
    every: NDArray[np.int32],
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
    now, ends = np.empty(len(added), np.int64), np.empty(len(added), np.int32)
    moves = []
    for at in range(len(added)):
        new, old = added[at], removed[at]
        if old >= 0:
            current[old] = False
            if time[old] >= clock[_START]:
                moves.append(np.int32(~old))
            while every[0] and not current[every[1]]:
                _pop(every, time, _NEWEST_FIRST)
        if new >= 0:
            _push(every, time, _NEWEST_FIRST, new)
        # This goes back when a mistyped date is withdrawn, which must not leave the window in the future.
        newest = time[every[1]] if every[0] else NEVER
        if newest != clock[_NEWEST]:
            clock[_NOW] = clock[_NEWEST] = newest
        clock[_NOW] = max(clock[_NOW], tick)
        start = (clock[_NOW] // DAY - days) * DAY
        while inside[0] and time[inside[1]] < start:
            if current[inside[1]]:
                moves.append(np.int32(~inside[1]))
            _pop(inside, time, _OLDEST_FIRST)
        for row in range(len(time) if start < clock[_START] else 0):
            if current[row] and start <= time[row] < clock[_START]:
                moves.append(np.int32(row))
                _push(inside, time, _OLDEST_FIRST, row)
        clock[_START] = start
        if new >= 0:
            current[new] = True
            if time[new] >= start:
                moves.append(new)
                _push(inside, time, _OLDEST_FIRST, new)
        now[at], ends[at] = clock[_NOW], len(moves)
    return now, np.array(moves, np.int32), ends


@step
def _before(time: NDArray[np.int64], order: int, a: int, b: int) -> bool:
    return order * (time[a] - time[b] if time[a] != time[b] else a - b) < 0


@step
def _push(heap: NDArray[np.int32], time: NDArray[np.int64], order: int, row: int) -> None:
    """A heap holds its size at 0, and its top at 1."""
    heap[0] += 1
    at = heap[0]
    while at > 1 and _before(time, order, row, heap[at // 2]):
        heap[at], at = heap[at // 2], at // 2
    heap[at] = row


@step
def _pop(heap: NDArray[np.int32], time: NDArray[np.int64], order: int) -> None:
    row, at = heap[heap[0]], 1
    heap[0] -= 1
    while 2 * at <= heap[0]:
        child = 2 * at + (2 * at < heap[0] and _before(time, order, heap[2 * at + 1], heap[2 * at]))
        if not _before(time, order, heap[child], row):
            break
        heap[at], at = heap[child], child
    heap[at] = row
