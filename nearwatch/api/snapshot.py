"""One jurisdiction's window at one moment, copied so that requests can read it while events flow."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.hotspots.batch import cluster
from models.hotspots.labels import OUTSIDE, Labels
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


class Snapshot:
    """With `at`, the window as it stood then, by what is known today: late reports and corrections count.

    Hotspots that have ended are most of the work and seldom wanted, so they are described only with `ended`.
    """

    def __init__(self, view: View, settings: HotspotSettings, at: int | None, ended: bool) -> None:
        self.has_ended = ended
        self.jurisdiction, self.version, self.settings = view.jurisdiction, view.version, settings
        if at is None or at >= view.now:
            self.now, self.window_start = view.now, view.window_start
            labels, self._lineage = view.labels, list(view.lineage)
        else:
            self.now, self.window_start = at, (at // DAY - settings.window) * DAY
            labels, self._lineage = _past_labels(view, settings, self.window_start, at), []
        # Worked out on the view, which has already decoded its offenders.
        wanted = labels if ended else _only_active(view.table, labels, settings, self.now)
        window = (view.table, wanted, settings, self.now, self.jurisdiction, self._lineage)
        features = hotspot_features(*window, personal=True, observations=view.observations)
        self._features = {int(feature["id"].rpartition("-")[2]): feature for feature in features}
        self.summary = window_summary(view.table, labels, settings, self.now, view.observations)
        rows = np.flatnonzero(labels.hotspot != OUTSIDE)
        rows = rows[np.argsort(view.table.time[rows], kind="stable")]
        self.table = view.table.take(rows)  # only the window's incidents, oldest first
        self.labels = Labels(labels.hotspot[rows], labels.core[rows])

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
            for number, feature in self._features.items()
            if number in numbers and active in (None, feature["properties"]["active"])
        ]

    def hotspot(self, number: int, offenders: bool) -> dict[str, Any]:
        feature = self._features[number]
        properties = dict(feature["properties"])
        if not offenders:
            del properties["repeat_offender_ids"]
        return {**feature, "properties": properties}

    def successor(self, number: int) -> int | None:
        """The hotspot itself, or the one that it merged into, or None if it is gone."""
        for _, kind, survivor, absorbed in self._lineage:
            if kind == "merge" and absorbed == number:
                number = survivor
        return number if number in self._features else None


def _only_active(table: IncidentTable, labels: Labels, settings: HotspotSettings, now: int) -> Labels:
    """The members of ended hotspots count as noise, which changes nothing about the others."""
    spans = np.array([from_days(settings.scale(group).span) for group in table.groups.names], np.int64)
    active = labels.hotspot[now - table.time <= spans[table.group]]
    ended = (labels.hotspot > 0) & ~np.isin(labels.hotspot, active)
    return Labels(np.where(ended, 0, labels.hotspot), labels.core)


def _past_labels(view: View, settings: HotspotSettings, start: int, end: int) -> Labels:
    table = view.table
    rows = np.flatnonzero(table.alive & (table.time >= start) & (table.time <= end))
    found = cluster(table.take(rows), settings)
    labels = Labels(np.full(len(table), OUTSIDE), np.zeros(len(table), np.bool_))
    labels.hotspot[rows], labels.core[rows] = _renumber(found.hotspot, view.labels.hotspot[rows]), found.core
    return labels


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
