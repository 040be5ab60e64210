"""Which events are wanted, and the order in which they are fed."""

import math
from datetime import date
from typing import Any

import polars as pl

from models.incidents import fold
from streams.files.options import FileOptions
from streams.identity import standing_revision


class Selection:
    """The filters by jurisdiction, category and local date."""

    def __init__(self, options: FileOptions) -> None:
        self._jurisdiction = options.jurisdiction
        self._categories = {name for category in options.categories for name in options.members(category)}
        self._dated = bool(options.first_day or options.last_day)
        self._first, self._last = options.first_day or date.min, options.last_day or date.max
        self.filters = bool(self._jurisdiction or self._categories or self._dated)

    def excludes(self, event: Any) -> bool:
        """Whether an event is known to be unwanted. A field that it lacks excludes nothing."""
        if self._jurisdiction and event.jurisdiction != self._jurisdiction:
            return True
        if (
            self._categories
            and (category := getattr(event, "category", None))
            and fold(category) not in self._categories
        ):
            return True
        return self._dated and event.time is not None and not self._first <= event.time.date() <= self._last

    def unwanted(self, events: list[Any]) -> set[tuple[str, str]]:
        """The identities to leave out. All versions of an event share the fate of the one that stands."""
        if not self.filters:
            return set()
        states: dict[tuple[str, str], tuple[int, bool]] = {}
        standing: dict[tuple[str, str], Any] = {}
        for event in events:
            identity = event.jurisdiction, event.id
            revision = standing_revision(event, *states.get(identity, (0, False)))
            if revision is not None:
                states[identity] = revision, event.retracted
            if identity not in standing or (
                not event.retracted and (revision is not None or standing[identity].retracted)
            ):
                standing[identity] = event
        return {identity for identity, event in standing.items() if self.excludes(event)}


def in_time_order(events: list[Any]) -> list[Any]:
    """Events by time and id, except that the versions of one event never overtake each other."""
    ids = [event.id for event in events]
    times = [event.time.timestamp() if event.time else -math.inf for event in events]
    keys = pl.DataFrame({"time": times, "id": ids}, schema={"time": pl.Float64, "id": pl.String})
    if len(set(ids)) < len(ids):
        latest: dict[tuple[str, str], float] = {}
        for index in keys["id"].is_duplicated().arg_true().to_list():
            identity = events[index].jurisdiction, ids[index]
            latest[identity] = times[index] = max(times[index], latest.get(identity, -math.inf))
        keys = keys.with_columns(time=pl.Series(times))
    order = keys.with_row_index().sort("time", "id", "index")["index"]
    return list(map(events.__getitem__, order.to_list()))
