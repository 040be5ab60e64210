"""The processor: state and inputs in; one atomic commit of events, results and alerts out."""

import secrets
from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec

from alerts.alert import Alert
from streams import outbox
from streams.events import Batch, Tick
from streams.head import HEADS, Head, decode_head
from streams.ledger import Tally
from streams.monitor import Monitor
from streams.rejections import Rejections
from streams.settings import MonitorSettings
from streams.stores.store import Commit, Store
from streams.supervision.activation import configured_model
from streams.supervision.caseload import Caseload


class Outcome(NamedTuple):
    tally: Tally
    alerts: list[Alert]  # as raised, updated or ended, in order


class Jurisdiction:
    """All that is known of one jurisdiction, loaded from the store."""

    def __init__(self, store: Store, name: str, settings: MonitorSettings) -> None:
        self._name = name
        # Read first: if anyone commits while the rest is being read, our own commit will be refused.
        self._stored = store.get(HEADS, name)
        self._head = decode_head(self._stored) if self._stored else Head()
        self._head.run = secrets.token_hex(8)
        self._alerts: list[Alert] = []
        self._monitor = Monitor(store, name, self._head, settings, self._alerts.append)
        self._caseload = Caseload(store, name, settings, self._alerts.append)
        self._rejections = Rejections(store, name)

    def apply(self, batch: Batch) -> Outcome:
        head, total = self._head, self._monitor.apply(batch)
        head.incidents.add(total)
        if batch.supervision or batch.commands:
            duplicates = self._caseload.apply(batch)
            tally = Tally(len(batch.supervision) - duplicates, duplicates)
            head.supervision.add(tally)
            total.add(tally)
        for command in batch.commands:
            self._rejections.obey(command)
        for rejection in batch.rejections:
            if self._rejections.add(rejection, batch.received or 0):
                head.rejected[rejection.reason] = head.rejected.get(rejection.reason, 0) + 1
        # History notifies no one, but it may close what is open.
        return Outcome(total, [alert for alert in self._take_alerts() if alert.ended or not batch.backfill])

    def tick(self, wall: int) -> Outcome:
        self._monitor.tick(wall)
        self._caseload.tick(wall)
        self._rejections.expire(wall)
        return Outcome(Tally(), self._take_alerts())

    def _take_alerts(self) -> list[Alert]:
        alerts = self._alerts.copy()
        self._alerts.clear()
        return alerts

    def save(self, commit: Commit) -> None:
        self._monitor.save(commit)
        self._caseload.save(commit)
        self._rejections.save(commit)
        self._head.rules["risk"] = self._caseload.status()
        self._head.commits += 1
        commit.expect(HEADS, self._name, self._stored)
        self._stored = msgspec.json.encode(self._head)
        commit.put(HEADS, self._name, self._stored)


class Processor:
    """Deterministic: time reaches it only as an input. Use it from one thread at a time.

    `owns` says which of the stored jurisdictions are this processor's, and so hear its ticks.
    """

    def __init__(
        self, store: Store, settings: MonitorSettings, owns: Callable[[str], bool] = lambda name: True
    ) -> None:
        configured_model(settings.risk)  # a bad model stops the start, not the first batch
        self._store, self._settings, self._owns = store, settings, owns
        self._loaded: dict[str, Jurisdiction] = {}
        self._all_loaded = False

    def process(self, inputs: Iterable[Batch | Tick], commit: Commit | None = None) -> Outcome:
        """Apply the inputs and commit, together with whatever `commit` already holds, such as a position.

        If this raises, the inputs may be given again: memory is dropped, and reloaded from the store.
        """
        commit = commit or Commit()
        total = Outcome(Tally(), [])
        touched: dict[str, Jurisdiction] = {}
        try:
            # 1. Change what is in memory, and put the alerts in the outbox.
            for item in inputs:
                for name in [item.jurisdiction] if isinstance(item, Batch) else self._all_names():
                    jurisdiction = touched[name] = self._jurisdiction(name)
                    if isinstance(item, Batch):
                        outcome, received = jurisdiction.apply(item), item.received
                    else:
                        outcome, received = jurisdiction.tick(item.wall), item.wall
                    total.tally.add(outcome.tally)
                    total.alerts.extend(outcome.alerts)
                    for alert in outcome.alerts:
                        outbox.post(commit, alert, received)
            # 2. Add the events and results, on condition that nobody else has written them meanwhile.
            for jurisdiction in touched.values():
                jurisdiction.save(commit)
            # 3. Commit all of it or none.
            self._store.commit(commit)
        except BaseException:
            # 4. Memory may now be ahead of the store.
            for name in touched:
                del self._loaded[name]
            self._all_loaded = False
            raise
        return total

    def _jurisdiction(self, name: str) -> Jurisdiction:
        if name not in self._loaded:
            self._loaded[name] = Jurisdiction(self._store, name, self._settings)
        return self._loaded[name]

    def _all_names(self) -> list[str]:
        if not self._all_loaded:
            for name in filter(self._owns, self._store.items(HEADS)):
                self._jurisdiction(name)
            self._all_loaded = True
        return sorted(self._loaded)
