"""`hotspot_threshold`: a hotspot has become large, is growing fast, or has very similar offenders."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
import numpy as np

from alerts.alert import Alert, alert_id
from alerts.scene import Memory, Scene
from alerts.settings import ThresholdSettings
from models.homogeneity.summary import describe
from models.hotspots.live import NO_THRESHOLD, LiveHotspots
from models.incidents import Rows
from models.units import DAY, from_days
from models.window import Changes

LISTED = 50  # the newest incidents that an alert lists
EOC_INCIDENTS = 3  # with known offenders, before an EOC is judged


class Episode(msgspec.Struct):
    alert: Alert
    hotspots: list[int]  # the one that crossed, and those that it has since split or merged into


class ThresholdRule:
    """One alert for a hotspot and its descendants, which ends when none of them is active."""

    def __init__(
        self, scene: Scene, settings: ThresholdSettings, memory: Memory, hotspots: LiveHotspots
    ) -> None:
        self._scene, self._settings, self._memory, self._hotspots = scene, settings, memory, hotspots
        self._size = (settings.enabled and settings.size) or NO_THRESHOLD
        self._growth = (settings.enabled and settings.growth) or NO_THRESHOLD
        self._span = cache(lambda category: from_days(scene.settings.scale(category).span))
        self._unsaved: set[str] = set()
        self._followed = 0  # how much of the hotspots' lineage has been read
        self._episodes = {key: msgspec.json.decode(e, type=Episode) for key, e in memory.records.items()}
        self._covered = {number: e for e in self._episodes.values() for number in e.hotspots}
        for number in self._covered:
            hotspots.mute(number)

    def advance_hotspots(self, changes: Changes, stop: int) -> None:
        """Bring the hotspots up to before step `stop`. They test size and growth themselves, as they go."""
        for step in self._hotspots.advance(stop, self._size, self._growth):
            self._judge(int(changes.added[step]), int(changes.now[step]))

    def run(self, changes: Changes) -> Iterator[int]:
        if not self._settings.enabled and not self._episodes:
            return
        new_days, with_details = set(changes.new_days(self._scene.now)), set()
        if self._settings.enabled and self._settings.eoc is not None:
            details = self._scene.table.packed_details
            with_details = {step for step, row in enumerate(changes.added.tolist()) if row in details}
        for step in sorted(new_days | with_details):
            yield step
            if step in with_details:
                self._judge(int(changes.added[step]), int(changes.now[step]))
            if step in new_days and self._episodes:
                self._end_cooled(int(changes.now[step]))

    def _judge(self, row: int, now: int) -> None:
        self._follow_lineage()
        scene, number = self._scene, self._hotspots.number_of(row)
        if not number or number in self._covered:
            return
        members = self._hotspots.members(row)
        group = int(scene.table.group[row])
        span = scene.settings.scale(scene.table.groups[group]).span
        recent = int(np.count_nonzero(scene.table.time[members] >= now - from_days(span)))
        if not recent:
            return  # a late report about a hotspot that has already ended
        homogeneity = describe(scene.observations, members, self._hotspots.window_rows(group))
        crossed = {}
        if len(members) >= self._size:
            crossed["size"] = f"holds {len(members)} incidents (threshold {self._size})"
        if recent >= self._growth:
            crossed["growth"] = f"had {recent} incidents in the last {span:g} days (threshold {self._growth})"
        eoc, limit = homogeneity["eoc"], self._settings.eoc
        known = round(homogeneity["coverage"] * len(members))
        if limit is not None and eoc is not None and eoc <= limit and known >= EOC_INCIDENTS:
            crossed["eoc"] = (
                f"has similar offenders in {known} incidents (EOC {eoc:.2f}, threshold {limit:g})"
            )
        if crossed:
            evidence = {"crossed": list(crossed), "size": len(members), "recent": recent, **homogeneity}
            alert = self._alert(row, members, " and ".join(crossed.values()), evidence)
            self._episodes[alert.id] = Episode(alert, [])
            self._cover(number, self._episodes[alert.id])
            scene.emit(alert)

    def _alert(self, row: int, members: Rows, reason: str, evidence: dict[str, Any]) -> Alert:
        scene, table = self._scene, self._scene.table
        in_order = members[np.argsort(table.time[members], kind="stable")]
        category, newest = table.groups[table.group[row]], in_order[-1]
        duration = int(table.time[newest] - table.time[in_order[0]]) / DAY
        number = self._hotspots.number_of(row)
        return Alert(
            id=alert_id("hotspot_threshold", scene.jurisdiction, number, table.ids[row]),
            kind="hotspot_threshold",
            severity="info",
            time=scene.moment(row),
            jurisdiction=scene.jurisdiction,
            title=f"{category}: a hotspot of {len(members)} incidents",
            reason=f"This hotspot {reason}.",
            evidence=evidence
            | {"duration_days": round(duration, 2), "incidents": scene.incidents(in_order[-LISTED:])},
            category=category,
            lon=float(table.lon[newest]),
            lat=float(table.lat[newest]),
            hotspot=scene.hotspot_id(row),
            area=table.area(newest),
        )

    def _cover(self, number: int, episode: Episode) -> None:
        self._covered[number] = episode
        self._hotspots.mute(number)
        episode.hotspots.append(number)
        self._unsaved.add(episode.alert.id)

    def _follow_lineage(self) -> None:
        lineage = self._hotspots.lineage
        for _, kind, hotspot, other in lineage[self._followed :]:
            source, heir = (other, hotspot) if kind == "merge" else (hotspot, other)
            if source in self._covered and heir not in self._covered:
                self._cover(heir, self._covered[source])
        self._followed = len(lineage)

    def _end_cooled(self, now: int) -> None:
        self._follow_lineage()
        for key, episode in sorted(self._episodes.items()):
            since = now - self._span(episode.alert.category or "")
            cooled = [n for n in episode.hotspots if not self._hotspots.has_incident_since(n, since)]
            for number in cooled:
                episode.hotspots.remove(number)
                del self._covered[number]
                self._hotspots.mute(number, False)
            if not episode.hotspots:
                del self._episodes[key]
                self._memory.delete(key)
                self._scene.emit(msgspec.structs.replace(episode.alert, ended=True))
            elif cooled:
                self._unsaved.add(key)

    def save(self) -> None:
        """The hotspots hand over their lineage next, and start a new one."""
        self._follow_lineage()
        self._followed = 0
        for key in self._unsaved & self._episodes.keys():
            self._memory.put(key, msgspec.json.encode(self._episodes[key]))
        self._unsaved.clear()

    def status(self) -> dict[str, Any]:
        return {}
