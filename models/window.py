"""A jurisdiction's clock, and which incidents are inside its rolling window."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.units import DAY, NEVER


class Changes(NamedTuple):
    """What a run of inputs did, one step for each event that changed something and each tick of the clock."""

    added: NDArray[np.int32]  # per step: the row that became current, or -1. It may be older than the window.
    removed: NDArray[np.int32]  # per step: the row that stopped being current, or -1
    now: NDArray[np.int64]  # per step: the clock after it. It can go back, as when the newest is retracted.
    moves: NDArray[np.int32]  # `~row` leaves the window, `row` enters it; within a step, leavers come first
    ends: NDArray[np.int32]  # step i made moves[ends[i - 1] : ends[i]]

    def new_days(self, before: int) -> list[int]:
        """The steps at which the clock, which stood at `before`, came to another day."""
        days = self.now // DAY
        turns = (np.flatnonzero(days[1:] != days[:-1]) + 1).tolist() if len(days) > 1 else []
        return turns if days[0] == before // DAY else [0, *turns]


class RollingWindow:
    """Turns additions, removals and ticks into moves in and out of the window.

    The window starts at 00:00 UTC, `days` before the day of the clock. The clock is the time of the
    newest incident, unless a tick has run it on.

    >>> window = RollingWindow(days=1)
    >>> window.step(added=0, time=0)
    >>> window.step(added=1, time=2 * DAY)
    >>> window.changes().moves.tolist()
    [0, -1, 1]
    """

    def __init__(self, days: int) -> None:
        self.days = days
        self.now = self.newest = self.start = NEVER
        self._tomorrow = NEVER
        self._by_day: defaultdict[int, dict[int, int]] = defaultdict(dict)  # day -> row -> time
        self._steps: list[int] = []  # added, removed, now and end of each step, end to end
        self._moves: list[int] = []

    def restore(self, rows: list[int], times: list[int], now: int) -> None:
        """Start from the current rows and the clock of an earlier run."""
        for row, time in zip(rows, times, strict=True):
            self._by_day[time // DAY][row] = time
        self.newest = max(times, default=NEVER)
        self._set_clock(now)
        self._moves.clear()

    def step(self, added: int, time: int, removed: int = -1, removed_time: int = NEVER) -> None:
        """Make row `added` current in place of row `removed`; either may be -1."""
        if removed >= 0:
            self._remove(removed, removed_time, time if added >= 0 else NEVER)
        if added >= 0:
            if time > self.newest:
                self.newest = time
                if self.now <= time < self._tomorrow:
                    self.now = time
                else:
                    self._set_clock(time)
            self._by_day[time // DAY][added] = time
            if time >= self.start:
                self._moves.append(added)
        self._steps += (added, removed, self.now, len(self._moves))

    def tick(self, now: int) -> None:
        """Run the clock on without an incident."""
        self._set_clock(max(now, self.now))
        self.step(-1, NEVER)

    def changes(self) -> Changes:
        """The steps since the last call."""
        steps, moves, self._steps, self._moves = self._steps, self._moves, [], []
        return Changes(
            np.array(steps[0::4], np.int32),
            np.array(steps[1::4], np.int32),
            np.array(steps[2::4], np.int64),
            np.array(moves, np.int32),
            np.array(steps[3::4], np.int32),
        )

    def _remove(self, row: int, time: int, replaced_by: int) -> None:
        day = self._by_day[time // DAY]
        del day[row]
        if not day:
            del self._by_day[time // DAY]
        if time >= self.start:
            self._moves.append(~row)
        if time == self.newest and replaced_by < time and time not in day.values():
            # A mistyped date that is withdrawn must not leave the window in the future.
            others = max(self._by_day[max(self._by_day)].values()) if self._by_day else NEVER
            self.newest = max(others, replaced_by)
            self._set_clock(self.newest)

    def _set_clock(self, now: int) -> None:
        self.now = now
        self._tomorrow = (now // DAY + 1) * DAY
        old, new = self.start // DAY, now // DAY - self.days
        self.start = new * DAY
        crossed = range(min(old, new), max(old, new))
        days = crossed if len(crossed) < len(self._by_day) else sorted(self._by_day)
        rows = [row for day in days if day in crossed for row in self._by_day.get(day, ())]
        self._moves += [~row for row in rows] if new > old else rows
