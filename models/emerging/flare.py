"""A finding in plain figures, and whether those figures bear it out."""

import math
from datetime import timedelta, tzinfo
from itertools import compress, pairwise

import numpy as np

from models.emerging.census import tail
from models.emerging.scan import Finding, FlareScan
from models.units import DAY, MICROSECOND, MINUTE, SECOND, to_datetime

FEWEST = 3
RATIO = 2  # the least multiple of what was expected
UNUSUAL = 0.02  # the place's own ups and downs must give such a count no more often than this
HABIT = 3  # a circle that has held as many this often before comes in bursts, as a stadium does
ADDRESS = 15.0  # metres
ONE_ADDRESS = 0.8  # a larger share at one address cannot be told from a default address


class Flare:
    """The incidents in a finding's circle and period, oldest first, against what was expected there."""

    def __init__(self, scan: FlareScan, group: int, finding: Finding, zone: tzinfo | None) -> None:
        table = self._table = scan.table
        self.finding = finding
        self.census = census = scan.census(group, finding)
        listed = census["listed"]
        rows, is_event = census["rows"][:listed], census["is_event"][:listed]
        # There are seldom more than a dozen, and for so few plain Python is faster than NumPy.
        ordered = sorted(zip(table.time[rows].tolist(), rows.tolist(), is_event.tolist(), strict=True))
        self.rows = np.array([row for _, row, _ in ordered], np.int64)
        self.events = np.array([row for _, row, event in ordered if event], np.int64)  # one row of each
        self.times = [time for time, _, event in ordered if event]
        offsets = table.rows["offset"][self.events].tolist()
        written = [time + offset * SECOND for time, offset in zip(self.times, offsets, strict=True)]
        self.local = [_in_zone(time, zone) for time in self.times] if zone else written
        # Midnight stands for a date alone.
        self.timed = [bool(a % DAY and b % DAY) for a, b in zip(self.local, written, strict=True)]
        # Incidents stamped within a minute of each other were entered together, as in a bulk upload.
        together = sum(b - a < MINUTE for a, b in pairwise(compress(self.times, self.timed)))
        self.observed = int(census["events"]) - together
        self.expected = float(census["expected"])
        self.p = tail(self.observed, self.expected, float(census["spread"]))

    @property
    def stands(self) -> bool:
        return (
            self.observed >= max(FEWEST, RATIO * self.expected)
            and self.p <= UNUSUAL
            and self.census["matched"] < HABIT
            and not self._is_one_address()
        )

    def _is_one_address(self) -> bool:
        places = self._table.xyz[self.events].tolist()
        # An address that holds most of them is their median.
        middle = [sorted(axis)[len(axis) // 2] for axis in zip(*places, strict=True)]
        return sum(math.dist(place, middle) <= ADDRESS for place in places) > ONE_ADDRESS * len(places)


def _in_zone(time: int, zone: tzinfo) -> int:
    return time + (to_datetime(time).astimezone(zone).utcoffset() or timedelta()) // MICROSECOND
