"""A finding in plain figures, and whether those figures bear it out."""

from datetime import tzinfo
from itertools import pairwise

import numpy as np

from models.emerging.census import tail
from models.emerging.scan import Finding, FlareScan
from models.units import DAY, MINUTE, SECOND

FEWEST = 3
RATIO = 2  # the least multiple of what was expected
ADDRESS = 15.0  # metres
ONE_ADDRESS = 0.8  # a larger share at one address cannot be told from a default address
HABIT = 3  # a circle that has held as many this often before comes in bursts, as a stadium does
UNUSUAL = 0.02  # the place's own ups and downs must give such a count no more often than this


class Flare:
    """The incidents in a finding's circle and period, oldest first, against what was expected there."""

    def __init__(self, scan: FlareScan, group: int, finding: Finding, zone: tzinfo | None) -> None:
        table = scan.table
        self.finding = finding
        self.census = census = scan.census(group, finding)
        rows = census["rows"][: census["listed"]]
        order = np.lexsort((rows, table.time[rows]))
        self.rows = rows[order]
        self.events = self.rows[census["is_event"][order] > 0]  # one row of each
        self.local = table.local_time(self.events, zone)
        time = table.time[self.events]
        written = time + table.rows["offset"][self.events].astype(np.int64) * SECOND
        self.timed = (self.local % DAY != 0) & (written % DAY != 0)  # midnight stands for a date alone
        # Incidents stamped within a minute of each other were entered together, as in a bulk upload.
        together = sum(b - a < MINUTE for a, b in pairwise(time[self.timed].tolist()))
        self.observed = max(int(census["events"]) - together, 0)
        places = table.xyz[self.events]
        gaps = np.square(places - np.median(places, axis=0)).sum(axis=1) if len(places) else places
        self.at_one_address = int((gaps <= ADDRESS**2).sum())  # exact if it is a majority
        self.expected = float(census["expected"])
        self.p = tail(self.observed, self.expected, float(census["spread"]))

    @property
    def stands(self) -> bool:
        return (
            self.observed >= max(FEWEST, RATIO * self.expected)
            and self.p <= UNUSUAL
            and self.census["matched"] < HABIT
            and self.at_one_address <= ONE_ADDRESS * len(self.events)
        )
