"""`offender_series`: one identified offender in several recent incidents of a kind, close together."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from alerts.alert import Alert, alert_id
from alerts.scene import Memory, Scene
from alerts.settings import SeriesSettings
from models.units import DISTANCE_SLACK, HOUR, from_days
from models.window import Changes

LISTED = 50  # an alert looks at, and lists, this many of an offender's newest incidents at least

Who = tuple[int, str]  # a category's code and an offender's id


class Episode(msgspec.Struct):
    alert: Alert
    newest: int  # the time of its newest incident


class SeriesRule:
    """Offenders who work together share one alert.

    It ends `days` after its newest incident, or when corrections leave none of them with enough incidents.
    """

    def __init__(self, scene: Scene, settings: SeriesSettings, memory: Memory) -> None:
        self._scene, self._settings, self._memory = scene, settings, memory
        self._horizon = from_days(settings.days)
        self._episodes = {key: msgspec.json.decode(e, type=Episode) for key, e in memory.records.items()}
        self._open = {who: key for key, episode in self._episodes.items() for who in self._people(episode)}
        self._incidents: defaultdict[Who, list[tuple[int, int]]] = defaultdict(list)  # (time, row), sorted
        self._offenders: dict[int, list[Who]] = {}  # of the rows in the window that have any
        table = scene.table
        for row in np.flatnonzero(table.alive & (table.time >= scene.window_start)).tolist():
            if row in table.packed_details:
                self._enter(row)

    def run(self, changes: Changes) -> Iterator[int]:
        details = self._scene.table.packed_details
        if not details and not self._episodes:
            return
        moves = changes.moves.tolist()
        relevant = [at for at, move in enumerate(moves) if (move if move >= 0 else ~move) in details]
        by_step: dict[int, list[int]] = {step: [] for step in changes.new_days(self._scene.now)}
        new_days = set(by_step)
        for at, step in zip(relevant, np.searchsorted(changes.ends, relevant, "right").tolist(), strict=True):
            by_step.setdefault(step, []).append(moves[at])
        for step, own in sorted(by_step.items()):
            added, now = changes.added.item(step), changes.now.item(step)
            corrected = self._offenders.get(changes.removed.item(step), [])
            for move in own:
                self._enter(move) if move >= 0 else self._leave(~move)
            ended = self._cooled(now) if step in new_days else set()
            ended.update(self._open[who] for who in corrected if who in self._open and self._refuted(who))
            series = self._series(added, now) if added in self._offenders and self._settings.enabled else {}
            if ended or series:
                yield step
                for key in sorted(ended):
                    self._end(key)
                if series:
                    self._report(added, series)

    def _enter(self, row: int) -> None:
        table = self._scene.table
        if ids := self._scene.observations.offender_ids(row):
            self._offenders[row] = [(table.group.item(row), found) for found in ids]
            for who in self._offenders[row]:
                insort(self._incidents[who], (table.time.item(row), row))

    def _leave(self, row: int) -> None:
        for who in self._offenders.pop(row, ()):
            self._incidents[who].remove((self._scene.table.time.item(row), row))
            if not self._incidents[who]:
                del self._incidents[who]

    def _series(self, row: int, now: int) -> dict[Who, list[int]]:
        """For each of the row's offenders who has enough, their recent incidents near it."""
        table, enough, since = self._scene.table, self._settings.incidents, now - self._horizon
        series = {}
        for who in self._offenders[row] if table.time[row] >= since else ():
            if len(self._incidents[who]) >= enough and not self._lately_told(who, row):
                rows = np.array(
                    [r for time, r in self._incidents[who][-max(LISTED, enough) :] if time >= since]
                )
                distances = np.linalg.norm(table.xyz[rows] - table.xyz[row], axis=1)
                near = rows[distances <= self._settings.radius + DISTANCE_SLACK]
                if len(near) >= enough:
                    series[who] = near.tolist()
        return series

    def _lately_told(self, who: Who, row: int) -> bool:
        """A full list is renewed hourly at most: an id that a feed gives to everyone must not flood."""
        episode = self._episodes.get(self._open.get(who, ""))
        if episode is None or episode.alert.evidence["size"] < max(LISTED, self._settings.incidents):
            return False
        return int(self._scene.table.time[row]) < episode.newest + HOUR

    def _report(self, row: int, series: dict[Who, list[int]]) -> None:
        scene, table = self._scene, self._scene.table
        rows = np.array(sorted({r for own in series.values() for r in own}, key=lambda r: (table.time[r], r)))
        key = next((self._open[who] for who in series if who in self._open), None)
        earlier = self._episodes[key].alert if key else None
        offenders = {who[1] for who in series if who not in self._open}
        offenders.update(earlier.personal["offenders"] if earlier else ())
        category, newest = table.groups[table.group[row]], rows[-1]
        days = max(1, -((table.time[rows[0]] - table.time[newest]) // from_days(1)))
        people = "One identified offender is" if len(offenders) == 1 else f"{len(offenders)} co-offenders are"
        doubled = len(rows) >= 2 * self._settings.incidents or (earlier and earlier.severity == "critical")
        revision = int(table.rows["revision"][row])
        alert = Alert(
            id=key
            or alert_id("offender_series", scene.jurisdiction, table.ids[row], revision, table.ids[rows[0]]),
            kind="offender_series",
            severity="critical" if doubled else "warning",
            time=earlier.time if earlier else scene.moment(row),
            jurisdiction=scene.jurisdiction,
            title=f"{category}: a series of {len(rows)} linked incidents",
            reason=f"{people} linked to {len(rows)} incidents within {days} day{'s' * int(days > 1)}, all "
            f"within {self._settings.radius:,.0f} m of incident {table.ids[row]}.",
            evidence={
                "size": len(rows),
                "offenders": len(offenders),
                "incidents": scene.incidents(rows[-LISTED:]),
            },
            category=category,
            lon=float(table.lon[newest]),
            lat=float(table.lat[newest]),
            hotspot=scene.hotspot_id(newest) or scene.hotspot_id(row),
            area=table.area(newest),
            personal={"offenders": sorted(offenders)},
        )
        episode = self._episodes[alert.id] = Episode(alert, int(table.time[newest]))
        self._open.update(dict.fromkeys(self._people(episode), alert.id))
        self._memory.put(alert.id, msgspec.json.encode(episode))
        scene.emit(alert)

    def _people(self, episode: Episode) -> list[Who]:
        group = self._scene.table.groups.find(episode.alert.category or "")
        return [
            (-1 if group is None else group, offender) for offender in episode.alert.personal["offenders"]
        ]

    def _cooled(self, now: int) -> set[str]:
        return {key for key, episode in self._episodes.items() if episode.newest < now - self._horizon}

    def _refuted(self, who: Who) -> bool:
        people = self._people(self._episodes[self._open[who]])
        return all(len(self._incidents.get(person, ())) < self._settings.incidents for person in people)

    def _end(self, key: str) -> None:
        episode = self._episodes.pop(key)
        for who in self._people(episode):
            self._open.pop(who, None)
        self._memory.delete(key)
        self._scene.emit(msgspec.structs.replace(episode.alert, ended=True))

    def save(self) -> None:
        """Episodes are written as they change."""

    def status(self) -> dict[str, Any]:
        return {}
