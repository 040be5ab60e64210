"""One jurisdiction's window at one moment, copied so that requests can read it while events flow."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.homogeneity.observations import Observations
from models.hotspots.batch import cluster
from models.hotspots.labels import Descent, Labels
from models.incidents import IncidentTable, Names
from models.scale import HotspotSettings
from models.units import DAY, NEVER, from_days, to_datetime
from nearwatch.features import hotspot_features, window_summary
from streams.views import View


class Filter(NamedTuple):
    """Which incidents are wanted. A hotspot is wanted if any of its incidents is."""

    categories: tuple[str, ...] = ()  # or groups of them
    areas: tuple[str, ...] = ()
    days: float | None = None  # only the newest


@dataclass(eq=False)
class Snapshot:
    jurisdiction: str
    version: str
    table: IncidentTable  # only the window's incidents, oldest first
    labels: Labels
    now: int
    window_start: int
    settings: HotspotSettings
    lineage: list[Descent] = field(default_factory=list)

    @classmethod
    def live(cls, jurisdiction: str, view: View, settings: HotspotSettings) -> "Snapshot":
        rows = _oldest_first(view.table, view.labels.hotspot >= 0)
        labels = Labels(view.labels.hotspot[rows], view.labels.core[rows])
        table, lineage = view.table.take(rows), list(view.lineage)
        return cls(jurisdiction, view.version, table, labels, view.now, view.window_start, settings, lineage)

    @classmethod
    def past(cls, jurisdiction: str, view: View, settings: HotspotSettings, at: int) -> "Snapshot":
        """The window as it stood at `at`, by what is known today: late reports and corrections count."""
        if at >= view.now:
            return cls.live(jurisdiction, view, settings)
        start = (at // DAY - settings.window) * DAY
        rows = _oldest_first(
            view.table, view.table.alive & (view.table.time >= start) & (view.table.time <= at)
        )
        table = view.table.take(rows)
        found = cluster(table, settings)
        labels = Labels(_renumber(found.hotspot, view.labels.hotspot[rows]), found.core)
        return cls(jurisdiction, view.version, table, labels, at, start, settings)

    @cached_property
    def features(self) -> dict[int, dict[str, Any]]:
        """Each hotspot by its number, with offenders' ids."""
        window = (self.table, self.labels, self.settings, self.now)
        features = hotspot_features(
            *window, self.jurisdiction, self.lineage, personal=True, observations=self._observations
        )
        return {int(feature["id"].rpartition("-")[2]): feature for feature in features}

    @cached_property
    def summary(self) -> dict[str, dict[str, Any]]:
        return window_summary(
            self.table, self.labels, self.settings, self.now, observations=self._observations
        )

    @cached_property
    def _observations(self) -> Observations:
        return Observations(self.table, self.settings.attributes)

    def heading(self) -> dict[str, Any]:
        begun = self.now != NEVER
        return {
            "jurisdiction": self.jurisdiction,
            "now": to_datetime(self.now) if begun else None,
            "window_start": to_datetime(self.window_start) if begun else None,
        }

    def rows(self, wanted: Filter) -> NDArray[np.intp]:
        table = self.table
        keep = np.ones(len(table), np.bool_)
        if wanted.categories:
            keep &= _among(table.rows["category"], table.categories, wanted.categories) | _among(
                table.group, table.groups, wanted.categories
            )
        if wanted.areas:
            keep &= _among(table.rows["area"], table.areas, wanted.areas)
        if wanted.days is not None:
            keep &= table.time >= self.now - from_days(wanted.days)
        return np.flatnonzero(keep)

    def hotspots(self, wanted: Filter, active: bool | None, offenders: bool) -> list[dict[str, Any]]:
        numbers = set(np.unique(self.labels.hotspot[self.rows(wanted)]).tolist())
        return [
            self.hotspot(number, offenders)
            for number, feature in self.features.items()
            if number in numbers and active in (None, feature["properties"]["active"])
        ]

    def hotspot(self, number: int, offenders: bool) -> dict[str, Any]:
        feature = self.features[number]
        properties = dict(feature["properties"])
        if not offenders:
            del properties["repeat_offender_ids"]
        return {**feature, "properties": properties}

    def successor(self, number: int) -> int | None:
        """The hotspot itself, or the one that it merged into, or None if it is gone."""
        for _, kind, survivor, absorbed in self.lineage:
            if kind == "merge" and absorbed == number:
                number = survivor
        return number if number in self.features else None


def _oldest_first(table: IncidentTable, kept: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = np.flatnonzero(kept)
    return rows[np.argsort(table.time[rows], kind="stable")]


def _among(codes: NDArray[np.integer[Any]], names: Names, wanted: tuple[str, ...]) -> NDArray[np.bool_]:
    return np.isin(codes, [code for code in map(names.find, wanted) if code is not None])


# Far above any number that the live window gives out, so that a past hotspot never takes another's id.
PAST_NUMBERS = 10**12


def _renumber(past: NDArray[np.int64], live: NDArray[np.int64]) -> NDArray[np.int64]:
    """Give each past hotspot the number of the live one that shares most incidents with it, if unclaimed.

    >>> _renumber(np.array([1, 1, 1, 2, 2, 0]), np.array([7, 7, -1, 7, 0, 7])).tolist()
    [7, 7, 7, 1000000000002, 1000000000002, 0]
    """
    count = int(past.max(initial=0)) + 1
    numbers = np.arange(count) + PAST_NUMBERS
    numbers[0] = 0
    shared = (past > 0) & (live > 0)
    pairs, sizes = np.unique(live[shared] * count + past[shared], return_counts=True)
    claimed = set()
    for pair in pairs[np.argsort(-sizes, kind="stable")].tolist():
        number, own = divmod(pair, count)
        if number not in claimed and numbers[own] >= PAST_NUMBERS:
            claimed.add(number)
            numbers[own] = number
    return numbers[past]
