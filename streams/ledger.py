"""One jurisdiction's incidents: which version stands, what is in the window, and what is forgotten."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.geometry import Space, on_earth
from models.incidents import ROW, IncidentTable
from models.rolling import NO_ROW, RollingWindow
from models.units import DAY, NEVER, SECOND
from models.window import Changes
from streams.events import Incident
from streams.identity import standing_revision
from streams.rows import Content, Version, content, fill_rows, pack_details
from streams.settings import CategorySettings

SWEEP_DAYS = 60  # of event time between two looks for rows to forget
FEW_VERSIONS = 4  # so many are quicker to look up again than worth remembering
SLICE = 1024  # incidents are read a field at a time, and so many stay in the processor's cache
ALL_DAYS = 1_000_000
QUIET = 30 * SECOND  # how long a feed must pause before the wall clock moves its time on


class Tally(msgspec.Struct):
    """What became of events that passed the gate."""

    accepted: int = 0
    duplicates: int = 0  # content seen before, or overtaken by a higher revision
    filtered: int = 0  # in an excluded category

    def add(self, other: "Tally") -> None:
        self.accepted += other.accepted
        self.duplicates += other.duplicates
        self.filtered += other.filtered


class Clock(msgspec.Struct):
    """What the ledger keeps beside its table."""

    now: int = NEVER
    arrived: int | None = None  # wall time at which the newest incident came
    heard: int | None = None  # wall time at which the last incident came
    next_sweep: int = NEVER  # in event time
    last_sweep: int = NEVER
    marks: list[int] = []  # the table's length at each recent sweep


class Ledger:
    """With no `window`, all of time is one window and no sweep is ever due."""

    def __init__(self, table: IncidentTable, clock: Clock, window: int | None) -> None:
        self.table, self.clock = table, clock
        self.sweep_due = False
        self._sweeps = window is not None
        self.window = RollingWindow(window or ALL_DAYS)
        self.window.restore(table.time, np.flatnonzero(table.alive).astype(np.int32), clock.now)
        clock.now = self.window.now
        self.in_window = len(self.window_rows())
        self._current = dict(zip(table.ids, range(len(table)), strict=True))
        self._seen: dict[str, set[Content]] = {}  # the contents of incidents with more than a few versions

    def window_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.table.alive & (self.table.time >= self.window.start))

    def take(self, incidents: Sequence[Incident], received: int | None) -> tuple[Changes, Tally]:
        """Apply incidents in order. Stops early once a sweep is due; the tally says how many were taken."""
        table, base, newest = self.table, len(self.table), self.window.newest
        rows, stops = self._rows_until_sweep(incidents)
        incidents = incidents[: len(rows)]
        details = pack_details(incidents)
        kept = self._identify(incidents, rows, details)
        self.sweep_due = stops and kept[-1:] == [len(incidents) - 1]
        whole = len(kept) == len(rows)
        table.append([incidents[index].id for index in kept], rows if whole else rows[kept])
        if details:
            table.packed_details.update((base + n, details[i]) for n, i in enumerate(kept) if i in details)

        counts, previous = table.group[base:] >= 0, table.rows["previous"][base:]
        added = np.where(counts, np.arange(base, len(table), dtype=np.int32), NO_ROW)
        removed = np.where((previous >= 0) & (table.group[previous] >= 0), previous, NO_ROW)
        steps = (added >= 0) | (removed >= 0)
        changes = self._note(self.window.advance(table.time, added[steps], removed[steps]))
        self.clock.heard = received
        if self.window.newest != newest:
            self.clock.arrived = received
        filtered = int(np.count_nonzero(table.rows["category"][base:][~counts] >= 0))
        return changes, Tally(len(kept) - filtered, len(incidents) - len(kept), filtered)

    def _rows_until_sweep(self, incidents: Sequence[Incident]) -> tuple[NDArray[np.void], bool]:
        """The incidents as rows, and whether they stop at one that would make a sweep due."""
        rows = np.zeros(len(incidents), ROW)
        for start in range(0, len(incidents), SLICE):
            part = rows[start : start + SLICE]
            fill_rows(part, incidents[start : start + SLICE], self.table)
            due = (self.table.group_codes()[part["category"]] >= 0) & (part["time"] >= self.clock.next_sweep)
            if self._sweeps and due.any():
                return rows[: start + due.argmax() + 1], True
        return rows, False

    def _identify(
        self, incidents: Sequence[Incident], rows: NDArray[np.void], details: dict[int, bytes]
    ) -> list[int]:
        """The positions of the incidents that become rows. Fills in the row that each replaces."""
        table, current = self.table, self._current
        row = base = len(table)
        kept: list[int] = []

        def version(row: int) -> Version:
            if row < base:
                return table.rows[row], table.packed_details.get(row, b"")
            return rows[kept[row - base]], details.get(kept[row - base], b"")

        for index, incident in enumerate(incidents):
            old = current.setdefault(incident.id, row)
            if old != row:
                if not self._replaces(incident, (rows[index], details.get(index, b"")), old, version):
                    continue
                current[incident.id], rows[index]["previous"] = row, old
            kept.append(index)
            row += 1
        return kept

    def _replaces(
        self, incident: Incident, new: Version, old: int, version: Callable[[int], Version]
    ) -> bool:
        """Whether the new version takes the place of row `old`. If so, it is remembered as seen."""
        seen = self._seen.get(incident.id) or set(_contents(old, version))
        new_content = content(*new)
        if len(seen) > FEW_VERSIONS:
            self._seen[incident.id] = seen
        if new_content in seen:
            return False
        standing = version(old)[0]
        stored = int(standing["revision"])
        revision = standing_revision(incident, max(stored, ~stored), withdrawn=standing["category"] < 0)
        if revision is None:
            return False
        if incident.retracted and incident.revision is None:
            new[0]["revision"] = ~revision
        seen.add(new_content)
        return True

    def tick(self, wall: int) -> Changes | None:
        """Run the clock on from the newest incident by the wall time since it came, never past `wall`."""
        clock, newest = self.clock, self.window.newest
        if clock.arrived is None or clock.heard is None or newest == NEVER or wall - clock.heard < QUIET:
            return None
        now = min(wall, newest + wall - clock.arrived)
        if now <= clock.now:
            return None
        self.sweep_due = self._sweeps and now >= clock.next_sweep and now // DAY > clock.now // DAY
        return self._note(self.window.tick(self.table.time, now))

    def _note(self, changes: Changes) -> Changes:
        self.clock.now = self.window.now
        self.in_window += 2 * int(np.count_nonzero(changes.moves >= 0)) - len(changes.moves)
        return changes

    def sweep(self, retention: int) -> NDArray[np.intp]:
        """The rows to keep: those that came, or are current and happened, in the last `retention` days.

        Age is counted in sweeps, and it takes two in a row to make the schedule jump. So one mistyped year
        neither makes everything old at a stroke nor puts off the next sweep for years.
        """
        clock, table = self.clock, self.table
        reached = clock.now if clock.next_sweep == NEVER else min(clock.last_sweep, clock.now)
        clock.next_sweep, clock.last_sweep = max(clock.next_sweep, reached) + SWEEP_DAYS * DAY, clock.now
        self.sweep_due = False
        clock.marks.append(len(table))
        keep = np.ones(len(table), bool)
        while len(clock.marks) > -(-retention // SWEEP_DAYS) + 1:
            old = slice(clock.marks.pop(0))
            keep[old] = table.alive[old] & (table.time[old] >= clock.now - (retention + 1) * DAY)
        rows = np.flatnonzero(keep)
        clock.marks = np.searchsorted(rows, clock.marks).tolist()
        return rows


def _contents(row: int, version: Callable[[int], Version]) -> Iterator[Content]:
    """The content of a row, and of each that it has replaced."""
    while row >= 0:
        fields, details = version(row)
        yield content(fields, details)
        row = int(fields["previous"])


def settle(
    incidents: Iterable[Incident], categories: CategorySettings, space: Space = on_earth
) -> tuple[dict[str, IncidentTable], Tally]:
    """Each jurisdiction's incidents as they finally stand, sorted by time and id. Nothing is forgotten."""
    by_jurisdiction: defaultdict[str, list[Incident]] = defaultdict(list)
    for incident in incidents:
        by_jurisdiction[incident.jurisdiction].append(incident)
    tables, total = {}, Tally()
    for jurisdiction, own in by_jurisdiction.items():
        table = IncidentTable(categories.grouping(), space)
        total.add(Ledger(table, Clock(), window=None).take(own, None)[1])
        by_id = np.array(sorted(np.flatnonzero(table.alive).tolist(), key=table.ids.__getitem__), np.intp)
        tables[jurisdiction] = table.take(by_id[np.argsort(table.time[by_id], kind="stable")])
    return tables, total
