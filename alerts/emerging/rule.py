"""`hotspot_emerging`: one alert for each flare-up, updated as it grows and ended when it cools."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np
from msgspec.structs import replace

from alerts.alert import Alert, Severity, alert_id
from alerts.emerging.episodes import Episode, Episodes, circle_of
from alerts.emerging.evidence import SHOWN, Witness, reason
from alerts.emerging.settings import EmergingSettings
from alerts.scene import Memory, Scene
from models.emerging.city import LEARNING
from models.emerging.flare import Cases, Flare
from models.emerging.loops import FRESH
from models.emerging.odds import LONGEST
from models.emerging.scan import Finding, FlareScan
from models.incidents import fold
from models.units import HOUR
from models.window import Changes

COOLING = FRESH * HOUR  # an episode ends this long after its last finding
FLARES_AGAIN = 2  # new incidents that a place needs for another alert soon after one has ended
GROWTH = 0.1  # an alert is updated at each finding, or once it is large, at this share more
CRITICAL_ODDS, CRITICAL_SIZE = 1000, 8  # times the threshold, and incidents
STILL_STANDS = 0.1  # the share of the threshold that an alert must keep when its incidents are corrected


class EmergingRule:
    def __init__(self, scene: Scene, settings: EmergingSettings, memory: Memory) -> None:
        table = scene.table
        self._scene, self._settings = scene, settings
        self._episodes = Episodes(memory)
        current = np.flatnonzero(table.alive)
        self.scan = FlareScan(table, current, settings.history, settings.false_alerts)
        self._cases, self._witness = Cases(table, scene.zone), Witness(scene, self.scan)
        self.scan.until = self._episodes.next_due
        if episodes := self._episodes.open():
            since = min(episode.circle[0] for episode in episodes) - LONGEST
            self.scan.watch(current[table.time[current] >= since * HOUR].tolist())

    def run(self, changes: Changes) -> Iterator[int]:
        table, episodes = self._scene.table, self._episodes
        for step, finding in self.scan.run(changes):
            now, removed = changes.now.item(step), changes.removed.item(step)
            due = episodes.take_due(now)
            if finding or removed >= 0 or any(not episode.alert.ended for episode in due):
                yield step
            for episode in due:
                self._cool(episode, now)
            if removed >= 0:
                for episode in episodes.listing(table.groups[table.group.item(removed)], table.ids[removed]):
                    self._review(episode, table.group.item(removed), now)
            if finding:
                self._take(finding, now)
            self.scan.until = self._episodes.next_due

    def save(self) -> None:
        self._episodes.save()

    def status(self) -> dict[str, Any]:
        days, learnt, short = self.scan.baseline(self._scene.now)
        status = {
            "baseline_ready": learnt > 0,
            "baseline_days": days,
            "baseline_days_needed": LEARNING // 24,
            "categories_ready": learnt,
            "categories_learning": short,
            "open_episodes": len(self._episodes.open()),
            "false_alerts_per_month": self._settings.false_alerts,
        }
        note = "The baseline is too short for emerging alerts. Load history with `nearwatch send --backfill`."
        return status | {"note": None if learnt else note}

    def _take(self, finding: Finding, now: int) -> None:
        table = self._scene.table
        group = table.group.item(finding.row)
        around = self._episodes.around(table.groups[group], finding)
        if episode := next((episode for episode in around if not episode.alert.ended), None):
            self._extend(episode, group, finding, now)
            return
        flare = Flare(self.scan, self._cases, group, finding)
        told = max((episode.latest for episode in around), default=finding.hour - LONGEST)
        if flare.stands and sum(case.time // HOUR > told for case in flare.events) >= FLARES_AGAIN:
            alert = self._opening(finding.row, table.groups[group])
            self._tell(Episode(alert, circle_of(finding), finding.hour, now + COOLING), flare, now)

    def _extend(self, episode: Episode, group: int, finding: Finding, now: int) -> None:
        if finding.hour > episode.latest:
            episode.latest, episode.until = finding.hour, now + COOLING
        episode.untold += 1
        self._episodes.keep(episode)
        if episode.untold >= GROWTH * episode.observed:
            flare = Flare(self.scan, self._cases, group, finding)
            if flare.stands:
                self._tell(episode, flare, now)

    def _cool(self, episode: Episode, now: int) -> None:
        if not episode.alert.ended:
            self._end(episode, "cooled")
            episode.until = (episode.latest + 1 + LONGEST) * HOUR
        if episode.until <= now:
            self._episodes.forget(episode)
        else:
            self._episodes.keep(episode)

    def _review(self, episode: Episode, group: int, now: int) -> None:
        """Judge an episode again after one of its incidents was corrected or retracted."""
        flare = Flare(self.scan, self._cases, group, episode.as_told(Finding.nothing()))
        recent = [case.row for case in flare.events[-SHOWN:] if case.time >= now - 2 * COOLING]
        for row in reversed(recent if flare.stands else []):
            judged = self.scan.judge(row)
            if judged.odds >= STILL_STANDS * judged.threshold:
                flare.finding = episode.as_told(judged)
                self._tell(episode, flare, now)
                return
        self._end(episode, "withdrawn")
        self._episodes.forget(episode)

    def _opening(self, row: int, category: str) -> Alert:
        """The parts of an alert that never change."""
        scene, case = self._scene, self._cases[row]
        place = "{lon},{lat}".format_map(case.listing)
        began = (case.listing["id"], case.time, scene.table.rows["revision"].item(row), place, fold(category))
        return Alert(
            id=alert_id("hotspot_emerging", scene.jurisdiction, *began),
            kind="hotspot_emerging",
            severity="warning",
            time=datetime.fromisoformat(case.listing["time"]),  # a fixed offset, as once stored
            jurisdiction=scene.jurisdiction,
            category=category,
            title="",
            reason="",
            evidence={},
        )

    def _tell(self, episode: Episode, flare: Flare, now: int) -> None:
        scene, finding, category = self._scene, flare.finding, episode.alert.category or ""
        shown = [case.row for case in flare.cases[-SHOWN:]]
        episode.circle, episode.observed, episode.untold = circle_of(finding), flare.observed, 0
        episode.ids = [scene.table.ids[row] for row in shown]
        self.scan.watch(shown)
        self._episodes.keep(episode)
        evidence = self._witness.evidence(flare, now)
        spot = self.scan.best_spot(finding, [case.row for case in flare.events[-SHOWN:]])
        area, place = evidence["area"], self._cases[spot].listing
        episode.alert = replace(
            episode.alert,
            severity="critical" if episode.alert.severity == "critical" else _severity(flare),
            title=f"Emerging hotspot: {category}" + (f" in {'area ' * area.isdigit()}{area}" if area else ""),
            reason=reason(category, evidence),
            evidence=evidence,
            lon=place["lon"],
            lat=place["lat"],
            area=area,
            hotspot=scene.hotspot_id(spot) or scene.hotspot_id(finding.row),
        )
        scene.emit(episode.alert)

    def _end(self, episode: Episode, why: str) -> None:
        episode.alert = replace(episode.alert, ended=True, evidence=episode.alert.evidence | {"ended": why})
        self._scene.emit(episode.alert)


def _severity(flare: Flare) -> Severity:
    strong = flare.finding.odds >= CRITICAL_ODDS * flare.finding.threshold
    return "critical" if strong and flare.observed >= CRITICAL_SIZE else "warning"
