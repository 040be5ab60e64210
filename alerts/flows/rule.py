"""`near_repeat_flow`: the live network, its scheduled refresh of significance, and the alerts of both."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from alerts.flows.episodes import Episodes, Source
from alerts.flows.refresh import Refresh, Snapshot, Verdicts
from alerts.flows.settings import FlowSettings
from alerts.scene import Memory, Scene
from models.incidents import IncidentTable
from models.nearrepeat.network import Network, Reach
from models.nearrepeat.survey import IN, OUT
from models.scale import HotspotSettings
from models.units import DAY, NEVER, from_days, to_datetime
from models.window import Changes

SCHEDULE, SNAPSHOT, VERDICTS = "schedule", "snapshot", "verdicts"  # keys of the rule's memory
MONDAY = 4 * DAY  # periods are counted from the first one of 1970, at 00:00 UTC
AHEAD = 16  # snapshots of one batch that may wait for their turn


def empty_network(table: IncidentTable, hotspots: HotspotSettings, flows: FlowSettings) -> Network:
    def reach(category: str) -> Reach:
        scale = hotspots.scale(category)
        return Reach(scale.radius, scale.span, flows.sides(scale.radius))

    return Network(table, reach, len(flows.sides(hotspots.radius)))


def read_verdicts(packed: bytes | None) -> Verdicts:
    return msgspec.msgpack.decode(packed, type=Verdicts) if packed else Verdicts()


class FlowRule:
    """As the clock enters a period, the incidents before it are tested; `delay` later the result counts."""

    def __init__(self, scene: Scene, settings: FlowSettings, memory: Memory) -> None:
        self._scene, self._settings, self._memory = scene, settings, memory
        self._every, self._delay = from_days(settings.refresh), from_days(settings.delay)
        self._period = int(memory.records.get(SCHEDULE, NEVER))  # when the current one began
        self._refresh: Refresh | None = None
        self._unsaved: Verdicts | None = None
        table = scene.table
        self._network = empty_network(table, scene.settings, settings)
        self._episodes = Episodes(scene, settings, memory, self._network)
        self._network.move(np.flatnonzero(table.alive & (table.time >= scene.window_start)))
        verdicts = read_verdicts(memory.records.get(VERDICTS))
        self._episodes.index_sources(verdicts)
        self._figures = _figures(verdicts, settings.alpha)
        if packed := memory.records.get(SNAPSHOT):
            self._refresh = Refresh(msgspec.msgpack.decode(packed, type=Snapshot), self._period, settings)

    def run(self, changes: Changes) -> Iterator[int]:
        # The network runs ahead of the alerts, so that in a replay too the tests run beside the other rules.
        schedule, start = self._schedule(changes), 0
        waiting = deque(islice(schedule, AHEAD))
        while waiting:
            step, refresh = waiting.popleft()
            waiting.extend(islice(schedule, 1))
            yield from self._watch(changes, start, step)
            yield step
            self._unsaved, start = refresh.result(later for _, later in reversed(waiting)), step
            self._episodes.renew(self._unsaved, int(changes.now[step]))
        yield from self._watch(changes, start, len(changes.ends))

    def _schedule(self, changes: Changes) -> Iterator[tuple[int, Refresh]]:
        """Move the network and take snapshots. Yields each with the step at which it takes effect."""
        steps, step, moved = len(changes.ends), 0, 0
        while True:
            step = self._next_turn(changes, step)
            upto = changes.ends[min(step, steps - 1)]
            self._network.move(changes.moves[moved:upto])
            if step == steps:
                return
            moved = upto
            if due := self._turn(int(changes.now[step])):
                yield step, due

    def _next_turn(self, changes: Changes, start: int) -> int:
        """The first step at which the schedule has something to do, or the number of steps."""
        # The clock may slip back a little, as when the newest incident is retracted, without a new snapshot.
        low, high = self._period - self._every, self._period + (self._delay if self._refresh else self._every)
        now = changes.now[start:]
        if len(now) == 1:
            return start + (low <= int(now[0]) < high)
        due = (now >= high) | (now < low)
        first = int(due.argmax())
        return start + (first if due[first] else len(now))

    def _turn(self, now: int) -> Refresh | None:
        """Returns the refresh that has become due, if one has."""
        due, self._refresh = self._refresh, None
        if due and now < self._period + self._delay:  # the clock went back: it was of a mistaken future
            due.abandon()
            due = None
        self._memory.delete(SNAPSHOT)
        if not self._period - self._every <= now < self._period + self._every:
            # With every incident retracted there is no clock, and the next one starts the schedule anew.
            before, self._period = self._period, NEVER if now == NEVER else now - (now - MONDAY) % self._every
            self._memory.put(SCHEDULE, b"%d" % self._period)
            if NEVER not in (before, now):
                self._refresh = Refresh(
                    Snapshot.of(self._network, self._period), self._period, self._settings
                )
        return due

    def _watch(self, changes: Changes, start: int, stop: int) -> Iterator[int]:
        """Go through steps in which the sources stay the same."""
        table, episodes = self._scene.table, self._episodes
        if not (episodes.sources or episodes.landings):
            return
        added, removed = changes.added[start:stop], changes.removed[start:stop]
        landed: dict[int, list[Source]] = {}
        groups = table.group[added].tolist() if len(table) else []
        for grid in range(self._network.grids if groups else 0):
            keys = zip(groups, [grid] * len(groups), self._network.cells[added, grid].tolist(), strict=True)
            for step, source in enumerate(map(episodes.sources.get, keys), start):
                if source and changes.added[step] >= 0:
                    landed.setdefault(step, []).append(source)
        new_days = {step for step in changes.new_days(self._scene.now) if start <= step < stop}
        corrections = (start + (removed >= 0).nonzero()[0]).tolist()
        for step in sorted({*landed, *new_days, *corrections}):
            row, old, now = int(changes.added[step]), int(changes.removed[step]), int(changes.now[step])
            cooled = episodes.cooled(now) if step in new_days else []
            sources = landed.get(step, [])
            if sources:
                span = min(self._network.reaches[table.group[row]].span, self._scene.settings.window)
                until = int(table.time[row]) + from_days(span)
                sources = sources if until >= now else []
            if not (cooled or sources or (old >= 0 and episodes.landings)):
                continue
            yield step
            for key in cooled:
                episodes.end_landing(key)
            if old >= 0:
                episodes.withdraw(table.ids[old], {source.area for source in sources})
            # A correction that leaves the incident where it was, such as naming its offender, is no news.
            if old < 0 or table.group[old] != table.group[row] or (table.xyz[old] != table.xyz[row]).any():
                for source in sources:
                    episodes.land(source, row, until, now)

    def save(self) -> None:
        if self._unsaved:
            self._memory.put(VERDICTS, msgspec.msgpack.encode(self._unsaved))
            self._figures, self._unsaved = _figures(self._unsaved, self._settings.alpha), None
        # Most snapshots of a replay take effect within their batch, and are never packed.
        if self._refresh and SNAPSHOT not in self._memory.records:
            self._memory.put(SNAPSHOT, msgspec.msgpack.encode(self._refresh.snapshot))

    def status(self) -> dict[str, Any]:
        return {**self._network.totals()._asdict(), **self._figures}


def _figures(verdicts: Verdicts, alpha: float) -> dict[str, Any]:
    findings = [found for verdict in verdicts.grids for found in verdict.significance.findings]
    kinds = [found.other for found in findings if found.q <= alpha]
    return {
        "significant_routes": sum(other >= 0 for other in kinds),
        "sources": kinds.count(OUT),
        "sinks": kinds.count(IN),
        "monte_carlo_runs": sum(found.runs for found in findings),
        "untested_grids": verdicts.untested,
        "as_of": None if verdicts.as_of is None else to_datetime(verdicts.as_of).isoformat(),
    }
