"""The read side: what the store says of each jurisdiction, whichever process wrote it."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from models.homogeneity.observations import Observations
from models.units import MINUTE, NEVER, to_datetime
from streams.head import HEADS, Head, decode_head, heads, memory_table
from streams.journal import Replica
from streams.rejections import KeptRejection, kept_rejections
from streams.settings import MonitorSettings
from streams.stores.store import Store

# Views that were not opened lately are dropped once all together hold more rows than this.
CACHED_ROWS = 2_000_000


class View(Replica):
    """A jurisdiction's table, labels and lineage as of one commit. Use it only inside `Views.open`."""

    def __init__(self, jurisdiction: str, settings: MonitorSettings, run: str) -> None:
        super().__init__(jurisdiction, settings.categories)
        self.run = run
        self.now = self.window_start = NEVER
        self.version = ""  # changes when the incidents or labels do, and with each minute of the clock
        self._attributes = settings.hotspots.attributes
        self._observations: Observations | None = None
        self._observed: object = None

    @property
    def observations(self) -> Observations:
        """The table's offenders, decoded once."""
        if self._observations is None or self._observed is not self.table:
            self._observations, self._observed = Observations(self.table, self._attributes), self.table
        return self._observations


class Views:
    """Safe to share between threads."""

    def __init__(self, store: Store, settings: MonitorSettings) -> None:
        self.store, self.settings = store, settings
        self._lock = threading.Lock()
        self._locks: dict[str, threading.RLock] = {}
        self._views: OrderedDict[str, View] = OrderedDict()

    def jurisdictions(self) -> list[str]:
        return sorted(self.store.items(HEADS))

    def status(self, jurisdiction: str) -> dict[str, Any]:
        """Figures with nothing personal, read without opening the view."""
        return _status(jurisdiction, self._head(jurisdiction))

    def statuses(self) -> dict[str, dict[str, Any]]:
        """The status of every jurisdiction, in one read."""
        return {name: _status(name, head) for name, head in heads(self.store).items()}

    def versions(self) -> dict[str, str]:
        """Each jurisdiction's `View.version`, in one read."""
        return {name: _version(h.run, h.entry, h.clock.now) for name, h in heads(self.store).items()}

    def memory(self, jurisdiction: str, rule: str) -> dict[str, bytes]:
        return self.store.items(memory_table(jurisdiction, rule))

    def rejections(self, jurisdiction: str) -> list[KeptRejection]:
        """Oldest first. These may hold personal data; the command `streams.rejections.ERASE` erases."""
        return kept_rejections(self.store, jurisdiction)

    @contextmanager
    def open(self, jurisdiction: str) -> Iterator[View]:
        """The jurisdiction as last committed; empty if it is unknown. It does not change inside the block."""
        head = self._head(jurisdiction)
        if not head.run:
            yield View(jurisdiction, self.settings, "")
            return
        with self._locks.setdefault(jurisdiction, threading.RLock()):
            with self._lock:
                view = self._views.pop(jurisdiction, None)
            if view is None or view.run != head.run:
                view = View(jurisdiction, self.settings, head.run)
            if view.entry < head.entry:
                view.catch_up(self.store)
                head = self._head(jurisdiction)
            view.now, view.window_start = head.clock.now, head.window_start
            view.version = _version(view.run, view.entry, view.now)
            self._keep(view)
            yield view

    def _keep(self, view: View) -> None:
        with self._lock:
            self._views[view.jurisdiction] = view
            while len(self._views) > 1 and sum(len(v.table) for v in self._views.values()) > CACHED_ROWS:
                self._views.popitem(last=False)

    def _head(self, jurisdiction: str) -> Head:
        packed = self.store.get(HEADS, jurisdiction)
        return decode_head(packed) if packed else Head()


def _version(run: str, entry: int, now: int) -> str:
    return f"{run}-{entry}-{now // MINUTE}" if run else ""


def _status(jurisdiction: str, head: Head) -> dict[str, Any]:
    def moment(micros: int | None) -> str | None:
        return to_datetime(micros).isoformat() if micros is not None and micros > NEVER // 2 else None

    return {
        "jurisdiction": jurisdiction,
        "version": _version(head.run, head.entry, head.clock.now),
        "now": moment(head.clock.now),
        "newest": moment(head.newest),
        "window_start": moment(head.window_start),
        "last_received": moment(head.clock.heard),
        "incidents_in_window": head.in_window,
        "hotspots": head.hotspots,
        "incidents": msgspec.structs.asdict(head.incidents),
        "supervision": msgspec.structs.asdict(head.supervision),
        "rejected": head.rejected,
        **{rule: figures for rule, figures in head.rules.items() if figures},
    }
