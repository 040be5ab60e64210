"""The open flow alerts of one jurisdiction: areas that are significant, and incidents in their sources."""

from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
import numpy as np

from alerts.alert import Alert, Severity, alert_id
from alerts.flows.areas import group_findings
from alerts.flows.refresh import Verdict, Verdicts
from alerts.flows.settings import FlowSettings
from alerts.flows.wording import Text, Wording
from alerts.scene import Memory, Scene
from models.incidents import fold
from models.nearrepeat.cells import CellGrid
from models.nearrepeat.network import Network
from models.nearrepeat.significance import Finding
from models.nearrepeat.survey import OUT
from models.units import DAY, from_days, to_datetime

AREA, LANDING = "area:", "landing:"  # how memory keys start; both go on with the id of the area's alert
GRACE = 2  # refreshes that an area may miss, so that one near the threshold does not come and go
STALE = 4  # a finding is running for a period after its newest pair, and is dropped after so many periods
REMEMBERED = 20  # incidents that keep a landing open


class Area(msgspec.Struct):
    alert: Alert
    grid: tuple[str, float]  # the folded category and the side of a cell
    cells: list[int]
    sources: list[int]  # as of the last refresh
    history: bool  # so far it has only been emitted during a backfill, when nobody hears
    missed: int = 0


class Landing(msgspec.Struct):
    alert: Alert
    until: dict[str, int]  # by incident: when its span ends
    told: int  # the day on which the alert was last emitted
    history: bool


class Source(NamedTuple):
    area: str
    verdict: Verdict
    finding: Finding
    running: bool


class Episodes:
    def __init__(self, scene: Scene, settings: FlowSettings, memory: Memory, network: Network) -> None:
        self._scene, self._settings, self._memory, self._network = scene, settings, memory, network
        decode, records = msgspec.json.decode, memory.records.items()
        self.areas = {k.removeprefix(AREA): decode(v, type=Area) for k, v in records if k.startswith(AREA)}
        self.landings = {
            k.removeprefix(LANDING): decode(v, type=Landing) for k, v in records if k.startswith(LANDING)
        }
        self.sources: dict[tuple[int, int, int], Source] = {}  # by group, grid and cell

    def renew(self, verdicts: Verdicts, now: int) -> None:
        """Open, update and end areas as a refresh takes effect."""
        seen = set[str]()
        owned: dict[tuple[str, float], dict[int, str]] = {}  # the oldest area to hold each cell
        for key, area in sorted(self.areas.items(), key=lambda item: (item[1].alert.time, item[0]))[::-1]:
            area.sources = []
            owned.setdefault(area.grid, {}).update(dict.fromkeys(area.cells, key))
        for verdict in verdicts.grids:
            areas = self._assign(verdict, verdicts, owned.get((fold(verdict.category), verdict.side), {}))
            for key, findings in areas.items():
                self._report_area(key, verdict, findings, now)
            seen.update(areas)
        for key in sorted(self.areas.keys() - seen):
            self.areas[key].missed += 1
            if self.areas[key].missed > GRACE:
                self._end(AREA + key, self.areas.pop(key).alert)
        for key, area in self.areas.items():
            self._memory.put(AREA + key, msgspec.json.encode(area))
        self.index_sources(verdicts)

    def _assign(
        self, verdict: Verdict, verdicts: Verdicts, owners: dict[int, str]
    ) -> dict[str, list[Finding]]:
        """The findings that merit an alert, by area. Only a running one opens or widens an area."""
        settings = self._settings
        running, recent = (self._since(verdict, verdicts, periods) for periods in (1, STALE))
        strong = [
            found
            for found in verdict.significance.findings
            if found.q <= settings.alpha
            and found.latest >= recent
            and found.days >= settings.days
            and found.pairs >= settings.ratio * found.expected
            and (found.latest >= running or all(cell in owners for cell in found.cells))
        ]
        known = all(cell in owners for found in strong for cell in found.cells)
        grid = CellGrid(self._scene.table, verdict.side)
        areas: dict[str, list[Finding]] = {}
        for findings in ([found] for found in strong) if known else group_findings(strong, grid):
            key = next((owners[cell] for f in findings for cell in f.cells if cell in owners), "")
            began = fold(verdict.category), str(verdict.side), str(verdicts.as_of), findings[0].cell
            key = key or alert_id("near_repeat_flow", self._scene.jurisdiction, *began)
            areas.setdefault(key, []).extend(findings)
        return areas

    def _since(self, verdict: Verdict, verdicts: Verdicts, periods: int) -> int:
        """The time so many periods before the snapshot. A period is the refresh, or the span if longer."""
        period = max(self._settings.refresh, self._scene.settings.scale(verdict.category).span)
        return (verdicts.as_of or 0) - periods * from_days(period)

    def index_sources(self, verdicts: Verdicts) -> None:
        table, self.sources = self._scene.table, {}
        owners = {(area.grid, cell): key for key, area in self.areas.items() for cell in area.sources}
        for verdict in verdicts.grids if owners else ():
            group, grid = table.groups.find(verdict.category), (fold(verdict.category), verdict.side)
            if group is None or verdict.side not in (sides := self._network.reaches[group].sides):
                continue  # the settings have changed
            running = self._since(verdict, verdicts, 1)
            for found in verdict.significance.findings:
                if found.other == OUT and (key := owners.get((grid, found.cell))):
                    source = Source(key, verdict, found, found.latest >= running)
                    self.sources[group, sides.index(verdict.side), found.cell] = source

    def land(self, source: Source, row: int, until: int, now: int) -> None:
        """Note an incident in a source. An area's landings share one alert, updated at most once a day."""
        scene, name, landing = self._scene, self._scene.table.ids[row], self.landings.get(source.area)
        if landing is None or landing.told < now // DAY:
            text = Wording(scene.table, source.verdict).landing(
                source.finding, *scene.incidents(np.array([row]))
            )
            revision = int(scene.table.rows["revision"][row])
            key = alert_id("near_repeat_flow", scene.jurisdiction, source.area, name, revision, until)
            key, heard = landing.alert.id if landing else key, landing and not landing.history
            time = landing.alert.time if landing and heard else scene.moment(row)
            urgent = source.running or (landing and landing.alert.severity == "warning")
            alert = self._alert(key, time, "warning" if urgent else "info", source.verdict, text, row)
            alert.evidence["flow"] = source.area
            landing = Landing(
                alert, landing.until if landing else {}, now // DAY, scene.backfill and not heard
            )
            self.landings[source.area] = landing
            scene.emit(alert)
        landing.until[name] = until
        if len(landing.until) > REMEMBERED:
            del landing.until[min(landing.until, key=landing.until.__getitem__)]
        self._memory.put(LANDING + source.area, msgspec.json.encode(landing))

    def withdraw(self, incident: str, kept: set[str]) -> None:
        """An incident was retracted or corrected. It stays only in the `kept` areas."""
        for key in sorted(self.landings.keys() - kept):
            landing = self.landings[key]
            if landing.until.pop(incident, None) is not None:
                self._memory.put(LANDING + key, msgspec.json.encode(landing))
                if not landing.until:
                    self.end_landing(key)

    def cooled(self, now: int) -> list[str]:
        return sorted(key for key, landing in self.landings.items() if max(landing.until.values()) < now)

    def end_landing(self, key: str) -> None:
        self._end(LANDING + key, self.landings.pop(key).alert)

    def _report_area(self, key: str, verdict: Verdict, findings: list[Finding], now: int) -> None:
        scene, earlier = self._scene, self.areas.get(key)
        cells = sorted({cell for found in findings for cell in found.cells})
        if earlier and set(cells).issubset(earlier.cells):  # only growth is news
            alert, history = earlier.alert, earlier.history
        else:
            text = Wording(scene.table, verdict).area(findings)
            newest = self._newest(verdict, findings[0].cells[-1])
            zone = scene.zone or (scene.moment(newest).tzinfo if newest >= 0 else UTC)
            heard = earlier and not earlier.history
            time = earlier.alert.time if earlier and heard else to_datetime(now).astimezone(zone)
            alert, history = (
                self._alert(key, time, "info", verdict, text, newest),
                scene.backfill and not heard,
            )
            scene.emit(alert)
        sources = [found.cell for found in findings if found.other == OUT]
        self.areas[key] = Area(alert, (fold(verdict.category), verdict.side), cells, sources, history)

    def _newest(self, verdict: Verdict, cell: int) -> int:
        """The row of the window's newest incident in a cell, or -1."""
        table, network = self._scene.table, self._network
        group = table.groups.find(verdict.category)
        if group is None or verdict.side not in (sides := network.reaches[group].sides):
            return -1
        rows = self._scene.hotspots.window_rows(group)
        rows = rows[network.cells[rows, sides.index(verdict.side)] == cell]
        return int(rows[table.time[rows].argmax()]) if len(rows) else -1

    def _alert(
        self, key: str, time: datetime, severity: Severity, verdict: Verdict, text: Text, row: int
    ) -> Alert:
        """`row` gives the hotspot and the named area; -1 leaves them out."""
        scene = self._scene
        return Alert(
            id=key,
            kind="near_repeat_flow",
            severity=severity,
            time=time,
            jurisdiction=scene.jurisdiction,
            title=text.title,
            reason=text.reason,
            evidence=text.evidence,
            category=verdict.category,
            lon=text.target[0],
            lat=text.target[1],
            hotspot=scene.hotspot_id(row) if row >= 0 else None,
            area=scene.table.area(row) if row >= 0 else None,
        )

    def _end(self, record: str, alert: Alert) -> None:
        self._memory.delete(record)
        self._scene.emit(msgspec.structs.replace(alert, ended=True))
