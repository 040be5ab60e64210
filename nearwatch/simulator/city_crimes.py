"""The three causes of a simulated city's incidents: chance, chronic places, and offenders who return."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearwatch.simulator.city_streets import Points, Streets


class Category(NamedTuple):
    name: str
    share: float
    peak_hour: float
    weekend: float  # how much busier a Saturday or Sunday is than a weekday
    unseen_hours: float  # how long it typically goes unnoticed, which gives it a `time_end`


CATEGORIES = (
    Category("theft", 0.32, 15, 1.1, 0),
    Category("burglary", 0.22, 12, 0.8, 5),
    Category("vehicle crime", 0.20, 1, 1.1, 7),
    Category("assault", 0.15, 22, 1.6, 0),
    Category("robbery", 0.11, 21, 1.3, 0),
)
CAUSES = ("background", "flag", "boost")
SERIES_SIZE = 6  # on average
SERIES_PER_GROUP = 4

# `source` is the number of the chronic place for a flag incident, of the series for a boost one, or else -1.
CRIME = np.dtype([("day", "i8"), ("point", "c16"), ("category", "i1"), ("cause", "i1"), ("source", "i8")])


@dataclass(frozen=True)
class Planted:
    """A series at a chosen time, whose offenders are always identified at once."""

    day: int  # counted from the first day; a negative one, back from the end
    size: int = 8
    days: int = 4
    category: str = "burglary"


class Crimes:
    def __init__(self, streets: Streets, first_day: int, days: int, random: np.random.Generator) -> None:
        self._streets, self._days, self._random = streets, days, random
        self._calendar = first_day + np.arange(days)
        self.places: Points = np.zeros(0, complex)
        self.bases: Points = np.zeros(0, complex)  # of each offender group
        self.group_of_series: NDArray[np.int64] = np.zeros(0, np.int64)

    def background(self, count: int) -> NDArray[np.void]:
        category = self._categories(count)
        return _crimes(self._dates(category), self._streets.anywhere(count), category, "background", -1)

    def chronic(self, count: int) -> NDArray[np.void]:
        """Stations, bars and car parks: each draws its own kind of crime, about one every four days."""
        places = max(1, round(4 * count / self._days))
        self.places = self._streets.anywhere(places)
        pull = self._random.lognormal(0, 0.5, places)
        place = self._random.choice(places, count, p=pull / pull.sum())
        category = self._categories(places)[place]
        points = self._streets.addresses(self.places[place] + self._streets.scatter(count, 50))
        return _crimes(self._dates(category), points, category, "flag", place)

    def series(self, count: int, planted: tuple[Planted, ...]) -> NDArray[np.void]:
        """Each group works a few patches around its base, one at a time and for a week or two."""
        random, streets = self._random, self._streets
        margin = 60  # series also start before the first day, so that the first weeks are like any other
        natural = round(count / SERIES_SIZE * (self._days + margin) / self._days)
        groups = -(-natural // SERIES_PER_GROUP)
        group = np.append(np.arange(natural) // SERIES_PER_GROUP, groups + np.arange(len(planted)))
        self.group_of_series, self.bases = group, streets.anywhere(groups + len(planted))
        career = random.uniform(-margin, self._days, groups)[group[:natural]]
        start = (career + random.uniform(0, 120, natural) + margin) % (self._days + margin) - margin
        size = np.append(
            2 + random.geometric(1 / (SERIES_SIZE - 2), natural), [p.size for p in planted]
        ).astype(int)
        # Offenders avoid their own doorstep, and seldom travel far.
        patch = self.bases[group] + random.gamma(4, 300, len(group)) * streets.directions(len(group))
        series = np.repeat(np.arange(len(group)), size)
        first = np.cumsum(size) - size

        def walk(steps: NDArray[Any]) -> NDArray[Any]:
            total = np.cumsum(steps)
            return total - total[first][series]

        day = np.append(start, np.zeros(len(planted)))[series] + walk(random.exponential(2.0, len(series)))
        category = self._categories(len(self.bases))[group][series]
        for number, plan in enumerate(planted, natural):
            own = series == number
            day[own] = plan.day % self._days + np.arange(plan.size) * plan.days // plan.size
            category[own] = [kind.name for kind in CATEGORIES].index(plan.category)
        drift = walk(streets.scatter(len(series), 45))
        points = streets.addresses(patch[series] + drift + streets.scatter(len(series), 80))
        return _crimes(np.floor(day), points, category, "boost", series)[(day >= 0) & (day < self._days)]

    def minutes(self, category: NDArray[np.int8]) -> NDArray[np.int64]:
        """A local time of day for each incident."""
        peak = np.array([kind.peak_hour for kind in CATEGORIES])[category]
        hour = peak + self._random.vonmises(0, 1.1, len(category)) * 12 / np.pi
        return (hour * 60).astype(np.int64) % 1440

    def _categories(self, count: int) -> NDArray[np.int64]:
        return self._random.choice(len(CATEGORIES), count, p=[kind.share for kind in CATEGORIES])

    def _dates(self, category: NDArray[np.int64]) -> NDArray[np.int64]:
        weekend = (self._calendar + 3) % 7 >= 5  # day 0 of 1970 was a Thursday
        summer = 1 + 0.12 * np.cos(2 * np.pi * (self._calendar - 200) / 365.25)
        days = np.zeros(len(category), np.int64)
        for code, kind in enumerate(CATEGORIES):
            rate, own = summer * np.where(weekend, kind.weekend, 1), category == code
            days[own] = self._random.choice(self._days, own.sum(), p=rate / rate.sum())
        return days


def _crimes(day: Any, point: Points, category: Any, cause: str, source: Any) -> NDArray[np.void]:
    crimes = np.zeros(len(point), CRIME)
    crimes["day"], crimes["point"], crimes["category"] = day, point, category
    crimes["cause"], crimes["source"] = CAUSES.index(cause), source
    return crimes
