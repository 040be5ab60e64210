"""The incident side of one jurisdiction: its ledger, its hotspots and the rules that watch them."""

import heapq
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from alerts.alert import Alert
from alerts.emerging.feed import FeedWatch
from alerts.emerging.rule import EmergingRule
from alerts.flows.rule import FlowRule
from alerts.scene import Memory, Rule, Scene
from alerts.series import SeriesRule
from alerts.threshold import ThresholdRule
from models.homogeneity.observations import Observations
from models.hotspots.labels import Descent, Labels
from models.hotspots.live import LiveHotspots
from models.window import Changes
from streams.events import Batch
from streams.head import Head, memory_table
from streams.journal import Journal, Replica
from streams.ledger import Ledger, Tally
from streams.settings import MonitorSettings
from streams.stores.store import Commit, Conflict, Store

RULES = ("threshold", "series", "emerging", "flows", "feed")

# Incidents are taken this many at a time. In a long run, flows are tested while the other rules work.
CHUNK = 32_768


class Monitor:
    """Everything here is a cache of the store, and is built from it. It keeps `head` up to date."""

    def __init__(
        self,
        store: Store,
        jurisdiction: str,
        head: Head,
        settings: MonitorSettings,
        emit: Callable[[Alert], None],
    ) -> None:
        self._jurisdiction, self._head, self._settings, self._emit = jurisdiction, head, settings, emit
        self._memories = {rule: Memory(store.items(memory_table(jurisdiction, rule))) for rule in RULES}
        replica = Replica(jurisdiction, settings.categories)
        replica.catch_up(store)
        if replica.entry != head.entry:
            raise Conflict("another processor wrote while this one was loading")
        self._journal, self._lineage = Journal(replica), replica.lineage
        self._rewrite = False
        self._build(Observations(replica.table, settings.hotspots.attributes), replica.labels)

    def _build(self, observations: Observations, known: Labels) -> None:
        """Rebuild every index from the observations' table and the labels that it last had."""
        table, settings, memories = observations.table, self._settings, self._memories
        ledger = self._ledger = Ledger(table, self._head.clock, settings.hotspots.window)
        hotspots = self._hotspots = LiveHotspots(table, settings.hotspots.scale)
        hotspots.fill(ledger.window_rows())
        hotspots.adopt(known, self._head.last_hotspot)
        hotspots.take_changes()
        # Labels differ from the stored ones only if the settings have changed.
        self._rewrite |= not all(map(np.array_equal, hotspots.labels(), known))
        zone = settings.zone(self._jurisdiction)
        scene = self._scene = Scene(
            self._jurisdiction,
            table,
            observations,
            settings.hotspots,
            hotspots,
            self._emit,
            zone,
            ledger.clock.now,
            ledger.window.start,
        )
        self._threshold = ThresholdRule(scene, settings.threshold, memories["threshold"], hotspots)
        rules: dict[str, Rule] = {
            "threshold": self._threshold,
            "series": SeriesRule(scene, settings.series, memories["series"]),
        }
        if settings.emerging.enabled:
            rules["emerging"] = EmergingRule(scene, settings.emerging, memories["emerging"])
        if settings.flows.enabled:
            rules["flows"] = FlowRule(scene, settings.flows, memories["flows"])
        self._feed = FeedWatch(scene, settings.feed, memories["feed"]) if settings.feed.enabled else None
        self._rules = rules | ({"feed": self._feed} if self._feed else {})

    def apply(self, batch: Batch) -> Tally:
        total, done = Tally(), 0
        while done < len(batch.incidents):
            self._scene.wall, self._scene.backfill = batch.received, batch.backfill
            changes, tally = self._ledger.take(batch.incidents[done : done + CHUNK], batch.received)
            done += tally.accepted + tally.duplicates + tally.filtered
            total.add(tally)
            self._run(changes)
        return total

    def tick(self, wall: int) -> None:
        self._scene.wall, self._scene.backfill = wall, False
        if self._feed:
            self._feed.tick(wall)
        if changes := self._ledger.tick(wall):
            self._run(changes)

    def _run(self, changes: Changes) -> None:
        """Each rule runs ahead to its next step with something to say. The hotspots follow them."""
        if steps := len(changes.ends):
            self._hotspots.begin(changes)
            for step in heapq.merge(*(rule.run(changes) for rule in self._rules.values())):
                self._threshold.advance_hotspots(changes, step + 1)
            self._threshold.advance_hotspots(changes, steps)
            self._scene.now, self._scene.window_start = self._ledger.clock.now, self._ledger.window.start
        if self._ledger.sweep_due:
            self._sweep()

    def _sweep(self) -> None:
        """Forget old rows. This is a restart in all but name, and like one it changes no result."""
        table = self._ledger.table
        rows = self._ledger.sweep(max(self._settings.hotspots.window, int(self._settings.emerging.history)))
        if len(rows) < len(table):
            self._gather()
            self._rewrite = True
            self._build(self._scene.observations.take(table.take(rows), rows), self._hotspots.labels(rows))

    def _gather(self) -> tuple[NDArray[np.int32], list[Descent]]:
        """Bring memories and the head up to date. Returns the rows and the lineage that changed."""
        for rule in self._rules.values():
            rule.save()
        self._head.last_hotspot = self._hotspots.last_number
        rows, lineage = self._hotspots.take_changes()
        self._lineage += lineage
        return rows, lineage

    def save(self, commit: Commit) -> None:
        head, ledger, hotspots = self._head, self._ledger, self._hotspots
        rows, lineage = self._gather()
        if self._rewrite or self._journal.untidy(ledger.table):
            self._lineage = [descent for descent in self._lineage if descent.time >= ledger.window.start]
            self._journal.rewrite(commit, ledger.table, hotspots.labels(), self._lineage)
            self._rewrite = False
        else:
            self._journal.append(commit, ledger.table, rows, hotspots.labels(rows), lineage)
        for rule, memory in self._memories.items():
            for key in sorted(memory.changed):
                if key in memory.records:
                    commit.put(memory_table(self._jurisdiction, rule), key, memory.records[key])
                else:
                    commit.delete(memory_table(self._jurisdiction, rule), key)
            memory.changed.clear()
        head.entry, head.in_window, head.hotspots = self._journal.entry, ledger.in_window, len(hotspots)
        head.newest, head.window_start = ledger.window.newest, ledger.window.start
        head.rules = {name: rule.status() for name, rule in self._rules.items()}
