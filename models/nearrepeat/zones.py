"""Watch zones: the squares in which the next day's incidents are likeliest, for a share of the area."""

from datetime import tzinfo
from typing import NamedTuple

import numpy as np

from models.errors import InputError
from models.geometry import Floats, LocalPlane, on_earth
from models.incidents import IncidentTable, Rows
from models.nearrepeat.cells import cell_keys, is_flat, unproject
from models.nearrepeat.forecast import Forecaster
from models.nearrepeat.surfaces import LIFETIMES
from models.units import DAY

LEAST_INCIDENTS = 20
LEAST_DAYS = 7
RECENT_DAYS = 28
FARTHEST = 500_000  # metres from the middle, beyond which one plane no longer serves
PATCH, MAX_PATCHES = 8, 5000  # a category's incidents may lie in so many patches, each so many squares wide
NEAR_REPEAT_DAYS = 15  # surfaces that fade at least this fast count as near repeats


class Zones(NamedTuple):
    outlines: Floats  # closed rings of [lon, lat], best first
    shares: Floats  # of the next day's incidents that each is expected to hold
    per_day: float  # incidents, lately
    near_repeat_weight: float  # the part of the forecast that rests on recent incidents


class Territory:
    """A jurisdiction's current incidents on a plane and in local days, with its patrol budget.

    `area` is in km2. Without it, the area is that of the 1 km cells that had an incident before day `until`.
    """

    def __init__(
        self,
        table: IncidentTable,
        share: float,
        side: float,
        area: float | None = None,
        zone: tzinfo | None = None,
        until: int | None = None,
    ) -> None:
        self.table, self.side = table, side
        self.rows = rows = np.flatnonzero(table.alive)
        if not len(rows):
            raise InputError("there are no incidents")
        local = table.local_time(rows, zone)
        delay = (table.rows["reported"][rows] - table.time[rows]).clip(0)
        self.day, self.known = local // DAY, (local + delay) // DAY
        past = rows if until is None else rows[self.known < max(until, self.known.min() + 1)]
        if is_flat(table):
            self._plane, metres = None, table.xyz[rows, :2]
            self._reached = np.ones(len(rows), np.bool_)
        else:
            # A rounded middle keeps the squares on the same lattice from one day to the next.
            middle = LocalPlane.around(table.lon[past], table.lat[past])
            self._plane = plane = LocalPlane(round(middle.lon * 2) / 2, round(middle.lat * 2) / 2)
            metres = np.column_stack(plane.to_metres(table.lon[rows], table.lat[rows]))
            self._reached = (
                np.linalg.norm(table.xyz[rows] - on_earth(plane.lon, plane.lat), axis=1) < FARTHEST
            )
        self._xy = metres / side
        self.area = area or float(len(np.unique(cell_keys(table.xyz[past], 1000.0, is_flat(table)))))
        self._cells = self.area * 1e6 / side**2
        self.squares = max(1, int(share * self._cells + 1e-9))
        self.share = self.squares / self._cells

    def members(self, group: int) -> Rows:
        """Positions in `rows`, `day` and `known` of a category's incidents, without any far strays."""
        return np.flatnonzero((self.table.group[self.rows] == group) & self._reached)

    def shortfall(self, members: Rows, day: int) -> str | None:
        """Why a forecast for this day cannot be made, if it cannot."""
        if len(np.unique(self._xy[members] // PATCH @ [1, 1 << 26])) > MAX_PATCHES:
            return f"the incidents are spread too widely for squares of {self.side:g} m; choose larger ones"
        past = self.day[members[self.known[members] < day]]
        days = len(np.unique(past))
        if len(past) >= LEAST_INCIDENTS and days >= LEAST_DAYS:
            return None
        return (
            f"too little history: a forecast needs {LEAST_INCIDENTS} incidents on {LEAST_DAYS} days, "
            f"and there are {len(past)} on {days}"
        )

    def forecaster(self, members: Rows) -> Forecaster:
        return Forecaster(self._xy[members], self.day[members], self.known[members], self._cells)

    def zones(self, group: int) -> Zones:
        """A category's zones from all that is known. Raises `InputError` if there can be none."""
        members, tomorrow = self.members(group), int(self.known.max()) + 1
        if reason := self.shortfall(members, tomorrow):
            raise InputError(reason)
        forecaster = self.forecaster(members)
        forecaster.advance(tomorrow)
        forecaster.fit()
        corners, shares, _ = forecaster.squares(self.squares)
        metres = ((corners[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * self.side).reshape(-1, 2)
        points = (
            np.column_stack(self._plane.to_lon_lat(*metres.T))
            if self._plane
            else unproject(self.table, metres)
        )
        age = self.day.max() - self.day[members]
        per_day = float((age < RECENT_DAYS).sum() / min(RECENT_DAYS, np.ptp(self.day) + 1))
        recent = forecaster.mixture[:, np.array(LIFETIMES) <= NEAR_REPEAT_DAYS].sum()
        return Zones(points.reshape(-1, 5, 2), shares, per_day, float(recent))
