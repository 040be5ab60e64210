"""A seeded, simulated city: its incidents as a feed would bring them, and the truth behind them."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.geometry import LocalPlane
from models.incidents import ROW, Details, IncidentTable
from models.units import DAY, EPOCH, HOUR, MINUTE, NEVER, SECOND
from nearwatch.simulator.city_crimes import CATEGORIES, CAUSES, Crimes, Planted
from nearwatch.simulator.city_offenders import Offenders
from nearwatch.simulator.city_streets import DISTRICTS, Points, Streets
from streams.events import DEFAULT_JURISDICTION, Incident

__all__ = ["City", "Planted"]

MAX_DAYS = 36_500
MAX_INCIDENTS = 10_000_000


class City:
    """`days` of incidents, up to the start of the day `end`. The same arguments give the same city.

    A share `boost` of them come in near-repeat series by offender groups, a share `flag` at chronic places
    that draw unrelated offenders, and the rest by chance. Offenders become known in a share `solved`.
    The city's area grows with `per_day`, so that it is as dense at any size.

    Each array has one entry for each incident, in order of time and id. Times are microseconds.

    >>> city = City(days=30, per_day=20, seed=1)
    >>> sorted(set(city.cause.tolist())), len(city.table()) == len(city)
    (['background', 'boost', 'flag'], True)
    """

    def __init__(
        self,
        days: int = 365,
        per_day: float = 40,
        seed: int = 0,
        *,
        end: date = date(2025, 1, 1),
        boost: float = 0.2,
        flag: float = 0.2,
        solved: float = 0.45,
        planted: Iterable[Planted] = (),
        jurisdiction: str = DEFAULT_JURISDICTION,
        centre: tuple[float, float] = (-98.6, 39.4),  # open country, so no real street is given a bad name
        timezone: str = "America/Chicago",
    ) -> None:
        if not (1 <= days <= MAX_DAYS and 0 < days * per_day <= MAX_INCIDENTS):
            raise InputError(f"simulate 1 to {MAX_DAYS:,} days, and up to {MAX_INCIDENTS:,} incidents in all")
        if not (min(boost, flag, solved) >= 0 and boost + flag <= 1 and solved <= 1):
            raise InputError("boost, flag and solved are shares from 0 to 1, and boost + flag is at most 1")
        self.jurisdiction, self.zone, self._plane = jurisdiction, ZoneInfo(timezone), LocalPlane(*centre)
        random, planted = np.random.default_rng(seed), tuple(planted)
        streets = Streets(radius=max(2000, 900 * per_day**0.5), random=random)
        first_day = (end - EPOCH.date()).days - days
        self._crimes = crimes = Crimes(streets, first_day, days, random)
        total = days * per_day
        drawn = np.concatenate(
            [
                crimes.background(round(total * (1 - boost - flag))),
                crimes.chronic(round(total * flag)),
                crimes.series(round(total * boost), planted),
            ]
        )
        offsets = self._offsets(first_day, days)
        times = (first_day + drawn["day"]) * DAY + crimes.minutes(drawn["category"]) * MINUTE
        times -= offsets[drawn["day"]]
        order = np.argsort(times, kind="stable")
        drawn = drawn[order]

        self.time: NDArray[np.int64] = times[order]
        self.lon, self.lat = self._degrees(drawn["point"])
        self._category, self._area = drawn["category"], streets.district(drawn["point"])
        self.cause: NDArray[np.str_] = np.array(CAUSES)[drawn["cause"]]  # background, flag or boost
        self.place = np.where(self.cause == "flag", drawn["source"], -1)
        self.series = np.where(self.cause == "boost", drawn["source"], -1)
        self.group = np.append(crimes.group_of_series, -1)[self.series]
        self.bases = np.stack(self._degrees(crimes.bases), axis=1)  # [lon, lat] of each group's home base
        self.places = np.stack(self._degrees(crimes.places), axis=1)
        self._offenders = Offenders(self.group, len(self.bases), random)
        staged = self.series >= len(crimes.group_of_series) - len(planted)
        self._draw_delays(random, solved, staged, (first_day + days) * DAY - offsets[-1])

    def _offsets(self, first_day: int, days: int) -> NDArray[np.int64]:
        noon = datetime.combine(EPOCH.date() + timedelta(first_day), time(12))
        offsets = [self.zone.utcoffset(noon + timedelta(day)) for day in range(days)]
        return np.array(offsets, "timedelta64[us]").astype(np.int64)

    def _degrees(self, points: Points) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        lon, lat = self._plane.to_lon_lat(points.real, points.imag)
        return lon.round(6), lat.round(6)

    def _draw_delays(
        self, random: np.random.Generator, solved: float, staged: NDArray[np.bool_], end: int
    ) -> None:
        def delay(median: Any, spread: float) -> NDArray[np.int64]:
            return (median * random.lognormal(0, spread, len(self)) // MINUTE * MINUTE).astype(np.int64)

        unseen = (
            delay(np.array([kind.unseen_hours * HOUR for kind in CATEGORIES])[self._category], 0.7) * ~staged
        )
        self.time_end = np.where(unseen > 0, self.time + unseen, NEVER)
        self.reported = self.time + unseen + MINUTE + delay(40 * MINUTE, 1.4) * ~staged
        at_once = staged | (random.random(len(self)) < 0.55)
        known = self.reported + np.where(at_once, 0, MINUTE + delay(4 * DAY, 0.8))
        found = staged | ((random.random(len(self)) < solved) & (at_once | (known < end)))
        self.identified = np.where(found, known, NEVER)  # when the offenders became known

    def __len__(self) -> int:
        return len(self.time)

    @property
    def ids(self) -> list[str]:
        return [f"sim-{row:08}" for row in range(len(self))]

    def incidents(self) -> list[Incident]:
        """Each incident as it finally stands."""

        def moments(micros: NDArray[np.int64]) -> list[datetime | None]:
            never, zone = NEVER // SECOND, self.zone
            return [
                None if s == never else datetime.fromtimestamp(s, zone) for s in (micros // SECOND).tolist()
            ]

        columns = (
            self.ids,
            moments(self.time),
            self.lon.tolist(),
            self.lat.tolist(),
            [CATEGORIES[code].name for code in self._category.tolist()],
            [self.jurisdiction] * len(self),
            [DISTRICTS[code] for code in self._area.tolist()],
            moments(self.time_end),
            moments(self.reported),
            [1 if revised else None for revised in (self.identified > self.reported).tolist()],
        )
        incidents = list(map(Incident, *columns))
        for row, offenders in self._known_offenders():
            incidents[row].offenders = offenders
        return incidents

    def feed(self) -> list[tuple[int, Incident]]:
        """Every event with the time at which it arrives, in that order.

        An incident whose offenders are identified later comes twice: without them, and then as revision 1.
        """
        final = self.incidents()
        later = np.flatnonzero(self.identified > self.reported)
        events = [
            msgspec.structs.replace(e, offenders=None, revision=None) if e.revision else e for e in final
        ]
        events += [final[row] for row in later.tolist()]
        arrival = np.append(self.reported, self.identified[later])
        order = np.argsort(arrival, kind="stable")
        return list(zip(arrival[order].tolist(), map(events.__getitem__, order.tolist()), strict=True))

    def events(self) -> list[Incident]:
        """The feed's events alone."""
        return [event for _, event in self.feed()]

    def table(self) -> IncidentTable:
        """The incidents as they finally stand; row i is entry i of the arrays."""
        table = IncidentTable()
        table.categories.codes([kind.name for kind in CATEGORIES])
        table.areas.codes(DISTRICTS)
        rows = np.zeros(len(self), ROW)
        for name in ("time", "time_end", "reported", "lon", "lat"):
            rows[name] = getattr(self, name)
        rows["category"], rows["area"], rows["previous"] = self._category, self._area, -1
        rows["revision"] = self.identified > self.reported
        table.append(self.ids, rows)
        table.rows["offset"] = (table.local_time(np.arange(len(self)), self.zone) - self.time) // SECOND
        table.packed_details = {
            row: msgspec.json.encode(Details(who)) for row, who in self._known_offenders()
        }
        return table

    def truth(self) -> dict[str, Any]:
        """What an analysis should find: the series, the groups behind them, and the chronic places."""
        members: dict[tuple[str, int], list[str]] = {}
        for name, series, place in zip(self.ids, self.series.tolist(), self.place.tolist(), strict=True):
            if max(series, place) >= 0:
                members.setdefault(("series", series) if series >= 0 else ("place", place), []).append(name)
        return {
            "simulated": True,
            "series": [
                {"series": number, "cause": "boost", "group": group, "incidents": members["series", number]}
                for number, group in enumerate(self._crimes.group_of_series.tolist())
                if ("series", number) in members
            ],
            "groups": [
                {"group": number, "base": base, "offenders": self._offenders.members(number)}
                for number, base in enumerate(self.bases.tolist())
            ],
            "places": [
                {
                    "place": number,
                    "cause": "flag",
                    "point": point,
                    "incidents": members.get(("place", number), []),
                }
                for number, point in enumerate(self.places.tolist())
            ],
        }

    def _known_offenders(self) -> Iterable[tuple[int, list[dict[str, Any]]]]:
        rows = np.flatnonzero(self.identified != NEVER)
        return zip(rows.tolist(), self._offenders.of(rows), strict=True)
