"""Simulated series planted in real history, to see how many the rule would have caught in time."""

from collections import Counter

import numpy as np

from models.geometry import LocalPlane
from models.units import DAY, NEVER
from nearwatch.backtest.past import Past, Records, Told, released

SIZE, RADIUS, DAYS = 6, 200.0, 5  # incidents, within this many metres of a centre, in this many days
IN_TIME = 5  # a series must be flagged by the release of this incident
LISTED = 2  # by an alert that lists this many of its incidents
APART = 14 * DAY
PLANTED_SHARE = 0.05  # more than this would raise the category's city-wide level
FEWEST = 100  # incidents that a category needs


class Planting:
    """History with series added to each category, at places and times of day drawn from its own incidents."""

    def __init__(self, past: Past, start: int, end: int, random: np.random.Generator) -> None:
        series = []
        room = (end - start) // APART
        for code in np.flatnonzero(np.bincount(past.records["category"]) >= FEWEST).tolist():
            own = past.records[past.records["category"] == code]
            count = min(room, max(int(PLANTED_SHARE * len(own) / SIZE), 1))
            for slot in random.choice(room, count, replace=False).tolist():
                series.append(_series(own, start + slot * APART + int(random.integers(7)) * DAY, random))
        self._first = len(past.records)
        self._deadlines = [int(np.sort(released(records))[IN_TIME - 1]) for records in series]
        self._categories = [past.categories[records["category"][0]] for records in series]
        self.past = past.with_records(np.concatenate([past.records, *series]))
        self.planted = Counter(self._categories)

    def flagged(self, told: list[Told]) -> Counter[str]:
        """The series of each category that were flagged in time."""
        found = set()
        for one in told:
            listed = Counter((int(name) - self._first) // SIZE for name in one.listed)
            found |= {
                s for s, n in listed.items() if s >= 0 and n >= LISTED and one.time <= self._deadlines[s]
            }
        return Counter(self._categories[series] for series in found)


def _series(own: Records, start: int, random: np.random.Generator) -> Records:
    centre, records = own[random.integers(len(own))], own[random.integers(len(own), size=SIZE)]
    distance, angle = RADIUS * np.sqrt(random.random(SIZE)), 2 * np.pi * random.random(SIZE)
    plane = LocalPlane(float(centre["lon"]), float(centre["lat"]))
    records["lon"], records["lat"] = plane.to_lon_lat(distance * np.cos(angle), distance * np.sin(angle))
    # Moved by whole days, each keeps its time of day and its delay in being reported.
    time = start + (records["time"] - start) % DAY + random.integers(DAYS, size=SIZE) * DAY
    records["reported"] = time + released(records) - records["time"]
    records["time"], records["time_end"] = time, NEVER
    return records
