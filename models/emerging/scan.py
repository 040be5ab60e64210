"""A jurisdiction's incidents under a running scan for flare-ups."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.arrays import with_room
from models.emerging import shelves
from models.emerging.census import CENSUS, Census, take_census
from models.emerging.lattice import HOURS_A_DAY
from models.emerging.loops import (
    CLEARED,
    DONE,
    FOUND,
    FRESH,
    FULL,
    PLAN,
    WATCHED,
    advance,
    learning,
    load,
    pick,
    rejudge,
)
from models.emerging.odds import FINDING, LONGEST, PERIODS, SCRATCH
from models.emerging.spot import best_spot
from models.geometry import on_earth
from models.incidents import IncidentTable, Rows
from models.units import HOUR, NEVER
from models.window import Changes

FOREVER = -NEVER


class Finding(NamedTuple):
    """A circle and a period in which incidents outrun the place's history."""

    odds: float  # the likelihood ratio of a flare-up against none
    threshold: float  # what the false-alert budget asks of it
    usual: float  # the category's incidents in an hour, city-wide
    row: int  # the incident that was judged
    hour: int  # the last of the period, since 1970
    hours: int
    radius: float
    x: float
    y: float
    z: float

    @property
    def centre(self) -> tuple[float, float, float]:
        return self.x, self.y, self.z

    @classmethod
    def nothing(cls) -> "Finding":
        return cls(0.0, 0.0, 0.0, 0, 0, 0, 0.0, 0.0, 0.0, 0.0)


class FlareScan:
    """Judges each incident as it arrives, on exactly the incidents that were current at that step.

    All it holds is a function of those incidents, so one built from a table goes on as the last would have.
    It reads nothing more than `history` days before the clock.
    """

    def __init__(self, table: IncidentTable, rows: Rows, history: int, false_alerts: float) -> None:
        self.table = table
        self.until = FOREVER  # `run` stops at every step whose clock has reached this
        # A finding may be a week old and be judged again a week later. Its oldest incident needs history too.
        self._lookback = (history - 1) * HOURS_A_DAY - LONGEST - 2 * FRESH
        self._plans = np.array([(self._lookback, false_alerts, table.space is not on_earth, 0, DONE)], PLAN)
        self._findings = np.zeros(1, FINDING)
        self._near, self._census = np.empty(SCRATCH), np.zeros(1, CENSUS)
        self._periods = np.zeros(self._lookback // PERIODS[0] + 1, np.int64)
        self._recent = NEVER, 0  # a time, and a row before which all are older
        self._links = np.zeros((len(table), 3), np.int32)
        self._notes = np.zeros(len(table), np.uint8)
        self._pool, self._slots = shelves.empty(len(rows))
        rows = rows[np.argsort(table.time[rows] // HOUR, kind="stable")].astype(np.int64)
        while len(rows):
            self._pool, self._slots = shelves.enlarged(self._pool, self._slots)
            rows = rows[
                load(self._pool, self._slots, self._links, table.xyz, table.time, table.group, rows) :
            ]

    def watch(self, rows: list[int]) -> None:
        """Have `run` stop at a step that removes one of these rows."""
        self._notes.put(rows, WATCHED)

    def clear(self, rows: Rows) -> None:
        """Do not judge these rows when they arrive: a larger budget has found nothing in them."""
        self._notes[rows] = CLEARED

    def run(self, changes: Changes) -> Iterator[tuple[int, Finding | None]]:
        """Make the steps. Stops at each that finds a flare-up, reaches `until` or removes a watched row."""
        table, plan = self.table, self._plans[0]
        if len(table.time) > len(self._links):
            self._links, self._notes = (with_room(a, len(table)) for a in (self._links, self._notes))
        plan["groups"] = len(table.groups)
        made = 0
        while made < len(changes.added):
            made = advance(
                *(self._pool, self._slots, self._links, table.xyz, table.time, table.group),
                *(changes.added, changes.removed, changes.now, made, self.until, self._notes),
                *(self._plans, self._near, self._findings),
            )
            outcome = int(plan["outcome"])
            if outcome == FULL:
                self._pool, self._slots = shelves.enlarged(self._pool, self._slots)
            elif outcome != DONE:
                yield made - 1, Finding._make(self._findings.item()) if outcome == FOUND else None

    def judge(self, row: int) -> Finding:
        """Judge a current row again, as of its own time."""
        table, time = self.table, int(self.table.time[row])
        mark = (row, int(table.group[row]), time)
        rejudge(self._pool, self._slots, table.xyz, *mark, self._plans, self._near, self._findings)
        return Finding._make(self._findings.item())

    def census(self, group: int, finding: Finding) -> Census:
        circle = finding.hour, finding.hours, finding.radius, finding.centre
        take_census(
            self._pool, self._slots, self._links, group, *circle, self._lookback, self._periods, self._census
        )
        record: Any = self._census.item()
        *figures, observed, expected, listed, rows, is_event = record
        lists = observed.tolist(), expected.tolist(), rows[:listed].tolist(), is_event[:listed].tolist()
        return Census._make((*figures, *lists))

    def best_spot(self, finding: Finding, rows: list[int]) -> int:
        """Of a finding's incidents, oldest first, the one to go to."""
        table, group = self.table, self.table.group.item(rows[0])
        period = (finding.hour, finding.hours, self._lookback)
        return best_spot(self._pool, self._slots, table.xyz, np.array(rows), group, *period)

    def current(self, group: int, since: int, wanted: NDArray[np.bool_]) -> Rows:
        """Of the `wanted` rows, those of a category since a time that are current at the last step made."""
        table = self.table
        if since != self._recent[0]:
            self._recent = since, int((table.time >= since).argmax())
        first = self._recent[1]
        rows = np.empty(len(table.time) - first, np.int64)
        return rows[: pick(self._links, table.time, table.group, wanted, group, since, first, rows)]

    def baseline(self, now: int) -> tuple[int, int, int]:
        """The days of history at hand, and how many categories have enough of it and too little."""
        hours, learnt, short = learning(
            self._pool, self._slots, len(self.table.groups), now // HOUR, self._lookback
        )
        return hours // HOURS_A_DAY, learnt, short
