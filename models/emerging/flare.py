"""A finding in plain figures, and whether those figures bear it out.

A flare-up seldom holds more than a dozen incidents, and for so few plain Python is faster than NumPy.
"""

import math
from datetime import timedelta, tzinfo
from itertools import compress, pairwise
from typing import Any, NamedTuple

from models.emerging.census import tail
from models.emerging.scan import Finding, FlareScan
from models.incidents import IncidentTable
from models.units import DAY, MICROSECOND, MINUTE, NEVER, SECOND, to_datetime

FEWEST = 3
RATIO = 2  # the least multiple of what was expected
UNUSUAL = 0.02  # the place's own ups and downs must give such a count no more often than this
HABIT = 3  # a circle that has held as many this often before comes in bursts, as a stadium does
ADDRESS = 15.0  # metres
ONE_ADDRESS = 0.8  # a larger share at one address cannot be told from a default address


class Case(NamedTuple):
    """One row of the table. Cases sort by time, and then by arrival."""

    time: int
    row: int
    local: int  # the time on a local clock
    timed: bool  # False if only its date is known
    length: int | None  # up to the latest that it can have happened
    area: str | None
    place: list[float]
    listing: dict[str, Any]  # as an alert lists it


class Cases(dict[int, Case]):
    """By row. Each is made when first needed, as an alert's incidents are told again at every update."""

    def __init__(self, table: IncidentTable, zone: tzinfo | None) -> None:
        self._table, self._zone = table, zone

    def __missing__(self, row: int) -> Case:
        table, zone = self._table, self._zone
        time, end, _, _, lon, lat, offset, _, area, _ = table.rows.item(row)
        moment = to_datetime(time, zone or offset)
        written = time + offset * SECOND
        local = time + (moment.utcoffset() or timedelta()) // MICROSECOND if zone else written
        case = self[row] = Case(
            time,
            row,
            local,
            bool(local % DAY and written % DAY),  # midnight stands for a date alone
            None if end == NEVER else end - time,
            table.areas[area] if area >= 0 else None,
            table.xyz[row].tolist(),
            {"id": table.ids[row], "time": moment.isoformat(), "lon": lon, "lat": lat},
        )
        return case


class Flare:
    """The incidents in a finding's circle and period, oldest first, against what was expected there."""

    def __init__(self, scan: FlareScan, cases: Cases, group: int, finding: Finding) -> None:
        self.finding, self.group = finding, group
        self.census = census = scan.census(group, finding)
        listed = list(map(cases.__getitem__, census.rows))
        self.cases = sorted(listed)
        self.events = sorted(compress(listed, census.is_event))  # one case of each
        # Incidents stamped within a minute of each other were entered together, as in a bulk upload.
        times = [case.time for case in self.events if case.timed]
        self.observed = census.events - len([a for a, b in pairwise(times) if b - a < MINUTE])
        self.expected = census.expected
        self.p = tail(self.observed, self.expected, census.spread)

    @property
    def stands(self) -> bool:
        return (
            self.observed >= max(FEWEST, RATIO * self.expected)
            and self.p <= UNUSUAL
            and self.census.matched < HABIT
            and not self._is_one_address()
        )

    def _is_one_address(self) -> bool:
        places = [case.place for case in self.events]
        # An address that holds most of them is their median.
        middle = [sorted(axis)[len(axis) // 2] for axis in zip(*places, strict=True)]
        return sum([math.dist(place, middle) <= ADDRESS for place in places]) > ONE_ADDRESS * len(places)
