"""The members of every hotspot side by side, and what their times say of each."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from models.geometry import Floats
from models.incidents import IncidentTable, Rows
from models.units import DAY

STATES = ("ended", "new", "cooling", "chronic", "growing")
CHRONIC_SPANS = 4


class Members:
    """The hotspots among `rows`, in order of number, each with its members in order of time."""

    def __init__(self, table: IncidentTable, hotspot: NDArray[np.int64], rows: Rows) -> None:
        rows = rows[hotspot[rows] > 0]
        self.table = table
        self.rows = rows[np.lexsort((table.lat[rows], table.lon[rows], table.time[rows], hotspot[rows]))]
        self.numbers, self.starts, self.sets, self.size = np.unique(
            hotspot[self.rows], return_index=True, return_inverse=True, return_counts=True
        )
        self.earliest, self.latest = self.rows[self.starts], self.rows[self.starts + self.size - 1]

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def duration_days(self) -> Floats:
        return (self.table.time[self.latest] - self.table.time[self.earliest]) / DAY

    def active(self, span: int, now: int) -> NDArray[np.bool_]:
        return now - self.table.time[self.latest] <= span

    def recent(self, span: int, now: int) -> NDArray[np.int64]:
        """How many incidents of each hotspot are at most `span` old."""
        return np.bincount(self.sets[now - self.table.time[self.rows] <= span], minlength=len(self))

    def states(self, span: int, now: int) -> NDArray[np.int64]:
        """An index in `STATES` for each hotspot: the first of these that holds.

        ended: no incident in the last span. new: it began in the last span. cooling: none in the last half
        span. chronic: four spans old, and the last span has under twice its earlier pace. growing: the last
        span has at least its earlier pace. Otherwise it is cooling.
        """
        age = now - self.table.time[self.earliest]
        recent = self.recent(span, now)
        pace = (self.size - recent) / np.maximum(age / span - 1, 1)
        tests = [
            recent == 0,
            age <= span,
            ~self.active(span // 2, now),
            (age >= CHRONIC_SPANS * span) & (recent < 2 * pace),
            recent >= pace,
        ]
        return np.select(tests, list(range(len(STATES))), STATES.index("cooling"))


def by_category(table: IncidentTable, rows: Rows) -> dict[str, Rows]:
    """The rows of each category, or group of categories, in order of name."""
    rows = rows[np.argsort(table.group[rows], kind="stable")]
    groups, starts = np.unique(table.group[rows], return_index=True)
    parts = {table.groups[g]: part for g, part in zip(groups, np.split(rows, starts)[1:], strict=True)}
    return {name: parts[name] for name in sorted(parts, key=str.casefold)}
