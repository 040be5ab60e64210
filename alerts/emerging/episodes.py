"""The episodes of a jurisdiction: each flare-up from its first alert until it is forgotten."""

import math
from collections import defaultdict
from functools import lru_cache

import msgspec

from alerts.alert import Alert
from alerts.scene import Memory
from models.emerging.scan import FOREVER, Finding
from models.incidents import fold

Point = tuple[float, float, float]
_folded = lru_cache(maxsize=1024)(fold)


class Episode(msgspec.Struct):
    alert: Alert  # as last emitted
    circle: tuple[int, int, float, Point]  # the hour, hours, radius and centre of the finding it tells of
    latest: int  # the hour of its latest finding
    until: int  # the clock at which it ends or, once ended, is forgotten
    observed: int = 0
    ids: list[str] = []  # of the incidents that its alert lists
    untold: int = 0  # findings since the alert was last emitted

    def as_told(self, judged: Finding) -> Finding:
        """The episode's own circle and period, with the odds of a later judgement."""
        hour, hours, radius, (x, y, z) = self.circle
        return Finding(judged.odds, judged.threshold, judged.usual, judged.row, hour, hours, radius, x, y, z)


def circle_of(finding: Finding) -> tuple[int, int, float, Point]:
    return finding.hour, finding.hours, finding.radius, finding.centre


class Episodes:
    """Kept in a rule's memory. Those to act on come in the order of their alerts' times and ids."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._by_id: dict[str, Episode] = {}
        self._by_category: defaultdict[str, dict[str, Episode]] = defaultdict(dict)
        self._changed: set[str] = set()
        self.next_due = FOREVER  # no episode is due before this
        for value in memory.records.values():
            self.keep(msgspec.json.decode(value, type=Episode))
        self._changed.clear()

    def open(self) -> list[Episode]:
        return [episode for episode in self._by_id.values() if not episode.alert.ended]

    def around(self, category: str, finding: Finding) -> list[Episode]:
        """The category's episodes whose circles overlap a finding's."""
        centre, radius, own = finding.centre, finding.radius, self._of(category).values()
        return _in_order([e for e in own if math.dist(e.circle[3], centre) < e.circle[2] + radius])

    def listing(self, category: str, incident: str) -> list[Episode]:
        return _in_order([e for e in self._of(category).values() if not e.alert.ended and incident in e.ids])

    def take_due(self, now: int) -> list[Episode]:
        """Each of these must then be kept or forgotten."""
        if now < self.next_due:
            return []
        self.next_due = min([e.until for e in self._by_id.values() if e.until > now], default=FOREVER)
        return _in_order([episode for episode in self._by_id.values() if episode.until <= now])

    def keep(self, episode: Episode) -> None:
        key = episode.alert.id
        self._by_id[key] = self._of(episode.alert.category)[key] = episode
        self._changed.add(key)
        self.next_due = min(self.next_due, episode.until)

    def forget(self, episode: Episode) -> None:
        key = episode.alert.id
        del self._by_id[key], self._of(episode.alert.category)[key]
        self._changed.add(key)

    def _of(self, category: str | None) -> dict[str, Episode]:
        return self._by_category[_folded(category or "")]

    def save(self) -> None:
        while self._changed:
            key = self._changed.pop()
            if key in self._by_id:
                self._memory.put(key, msgspec.json.encode(self._by_id[key]))
            else:
                self._memory.delete(key)


def _in_order(episodes: list[Episode]) -> list[Episode]:
    return sorted(episodes, key=lambda e: (e.alert.time, e.alert.id)) if len(episodes) > 1 else episodes
