"""The episodes of a jurisdiction: each flare-up from its first alert until it is forgotten."""

import math

import msgspec
import numpy as np

from alerts.alert import Alert
from alerts.scene import Memory
from models.emerging.scan import FOREVER, Finding
from models.incidents import fold

Point = tuple[float, float, float]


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
        hour, hours, radius, centre = self.circle
        return judged._replace(hour=hour, hours=hours, radius=radius, centre=np.array(centre))


def circle_of(finding: Finding) -> tuple[int, int, float, Point]:
    x, y, z = finding.centre.tolist()
    return finding.hour, finding.hours, finding.radius, (x, y, z)


class Episodes:
    """Kept in a rule's memory. Those to act on come in the order of their alerts' times and ids."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._by_id = {key: msgspec.json.decode(value, type=Episode) for key, value in memory.records.items()}
        self._changed: set[str] = set()

    def open(self) -> list[Episode]:
        return [episode for episode in self._by_id.values() if not episode.alert.ended]

    def around(self, category: str, finding: Finding) -> list[Episode]:
        """The category's episodes whose circles overlap a finding's."""
        centre, radius = finding.centre.tolist(), finding.radius
        near = [e for e in self._by_id.values() if math.dist(e.circle[3], centre) < e.circle[2] + radius]
        return _in_order([e for e in near if fold(e.alert.category or "") == fold(category)])

    def listing(self, incident: str) -> list[Episode]:
        return _in_order([e for e in self._by_id.values() if not e.alert.ended and incident in e.ids])

    def due(self, now: int) -> list[Episode]:
        return _in_order([episode for episode in self._by_id.values() if episode.until <= now])

    def next_due(self) -> int:
        return min([episode.until for episode in self._by_id.values()], default=FOREVER)

    def keep(self, episode: Episode) -> None:
        self._by_id[episode.alert.id] = episode
        self._changed.add(episode.alert.id)

    def forget(self, episode: Episode) -> None:
        del self._by_id[episode.alert.id]
        self._changed.add(episode.alert.id)

    def save(self) -> None:
        while self._changed:
            key = self._changed.pop()
            if key in self._by_id:
                self._memory.put(key, msgspec.json.encode(self._by_id[key]))
            else:
                self._memory.delete(key)


def _in_order(episodes: list[Episode]) -> list[Episode]:
    return sorted(episodes, key=lambda episode: (episode.alert.time, episode.alert.id))
