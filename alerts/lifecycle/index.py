"""Records kept in order of urgency, so that a page of them costs about as much as its length."""

import heapq
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from alerts.alert import SEVERITIES, Kind
from alerts.lifecycle.access import Audience, Viewer
from alerts.lifecycle.matching import Match
from alerts.lifecycle.record import STATES, Record, State
from models.units import to_micros

Rank = tuple[int, int, int, int, str]


def rank(record: Record) -> Rank:
    """Lower is more urgent: by state, then severity, then escalated ones, then the newest."""
    alert = record.alert
    live = record.state != "resolved"
    severity = SEVERITIES.index(alert.severity) if live else 0
    escalated = record.state == "open" and record.escalated
    return STATES.index(record.state), -severity, -escalated, -to_micros(alert.time), alert.id


class Query(NamedTuple):
    match: Match = Match()
    states: tuple[State, ...] = ()
    hotspot: str | None = None
    person: str | None = None
    since: datetime | None = None  # event time
    after: Rank | None = None  # where the last page ended

    def fits(self, record: Record) -> bool:
        alert = record.alert
        return (
            self.match.fits(record)
            and self.hotspot in (None, alert.hotspot)
            and self.person in (None, alert.person)
            and (self.since is None or alert.time >= self.since)
        )


class Index:
    def __init__(self, due: Callable[[Record], int]) -> None:
        self.records: dict[str, Record] = {}
        self._due = due
        self._timers: list[tuple[int, str]] = []
        self._ranks: dict[str, dict[tuple[Audience, State], list[Rank]]] = {}  # by jurisdiction

    def set(self, key: str, record: Record | None) -> None:
        if old := self.records.pop(key, None):
            del self._timers[bisect_left(self._timers, (self._due(old), key))]
            groups, group = self._ranks[old.alert.jurisdiction], (Audience.of(old), old.state)
            del groups[group][bisect_left(groups[group], rank(old))]
            if not groups[group]:
                del groups[group]
        if record:
            self.records[key] = record
            insort(self._timers, (self._due(record), key))
            groups = self._ranks.setdefault(record.alert.jurisdiction, {})
            insort(groups.setdefault((Audience.of(record), record.state), []), rank(record))

    def overdue(self, now: int, limit: int) -> list[Record]:
        end = min(bisect_left(self._timers, (now + 1, "")), limit)
        return [self.records[key] for _, key in self._timers[:end]]

    def find(self, viewer: Viewer | None, query: Query) -> Iterator[Record]:
        """Matching records, most urgent first. With no viewer, nothing is hidden."""

        def rest(ranks: list[Rank]) -> Iterator[Rank]:
            start = bisect_right(ranks, query.after) if query.after else 0
            return map(ranks.__getitem__, range(start, len(ranks)))

        groups = self._groups(viewer, query.match)
        merged = heapq.merge(
            *(rest(ranks) for _, state, ranks in groups if state in (query.states or STATES))
        )
        return filter(query.fits, (self.records[position[-1]] for position in merged))

    def count(self, viewer: Viewer | None, match: Match) -> Counter[tuple[Kind, State]]:
        """How many records there are, given the match's jurisdictions and kinds alone."""
        counts: Counter[tuple[Kind, State]] = Counter()
        for kind, state, ranks in self._groups(viewer, match):
            counts[kind, state] += len(ranks)
        return counts

    def _groups(self, viewer: Viewer | None, match: Match) -> Iterator[tuple[Kind, State, list[Rank]]]:
        for jurisdiction in set(match.jurisdictions or (viewer and viewer.jurisdictions) or self._ranks):
            for (audience, state), ranks in self._ranks.get(jurisdiction, {}).items():
                wanted = not match.kinds or audience.kind in match.kinds
                if wanted and (viewer is None or viewer.among(audience)):
                    yield audience.kind, state, ranks
