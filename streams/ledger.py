"""One jurisdiction's incidents: which version stands, what is in the window, and what is forgotten."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.geometry import Space, on_earth
from models.incidents import IncidentTable
from models.units import DAY, NEVER, SECOND
from models.window import Changes, RollingWindow
from streams.events import Incident
from streams.identity import standing_revision
from streams.rows import content, pack_details, to_rows
from streams.settings import CategorySettings

SWEEP_DAYS = 60  # of event time between two looks for rows to forget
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
    swept: int = NEVER  # the clock at the last sweep
    marks: list[int] = []  # the table's length at each recent sweep


class Ledger:
    """With no `window`, all of time is one window and no sweep is ever due."""

    def __init__(self, table: IncidentTable, clock: Clock, window: int | None) -> None:
        self.table, self.clock = table, clock
        self.window = RollingWindow(window or ALL_DAYS)
        self._sweep_after = (SWEEP_DAYS if window else ALL_DAYS) * DAY
        alive = np.flatnonzero(table.alive)
        self.window.restore(alive.tolist(), table.time[alive].tolist(), clock.now)
        self.in_window = len(self.window_rows())
        self._current = dict(zip(table.ids, range(len(table)), strict=True))
        self._superseded = {
            content(table.ids[row], table.rows[row], table.packed_details.get(row, b""))
            for row in superseded_rows(table).tolist()
        }

    def window_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.table.alive & (self.table.time >= self.window.start))

    @property
    def sweep_due(self) -> bool:
        return self.clock.now >= self.clock.swept + self._sweep_after

    def take(self, incidents: Sequence[Incident], received: int | None) -> tuple[Changes, Tally]:
        """Apply incidents in order. Stops early once a sweep is due; the tally says how many were taken."""
        table, window, current, clock = self.table, self.window, self._current, self.clock
        rows, details = to_rows(incidents, table), pack_details(incidents)
        live = table.group_codes()[rows["category"]] >= 0
        base, newest = len(table), window.newest
        kept: list[int] = []  # positions in `incidents` of the new rows
        rows["previous"] = -1

        def version(row: int) -> tuple[np.void, bytes, bool]:
            if row < base:
                return table.rows[row], table.packed_details.get(row, b""), table.group[row] >= 0
            return rows[kept[row - base]], details.get(kept[row - base], b""), live[kept[row - base]]

        row, index = base, -1
        for index, (incident, time, counts) in enumerate(
            zip(incidents, rows["time"].tolist(), live.tolist(), strict=True)
        ):
            old = current.setdefault(incident.id, row)
            if old == row and counts:
                window.step(row, time)
            else:
                before = version(old) if old != row else None
                if not self._replaces(incident, rows[index], details.get(index, b""), before):
                    continue
                current[incident.id] = row
                rows[index]["previous"] = old if before else -1
                if before and before[2]:
                    window.step(row if counts else -1, time, old, int(before[0]["time"]))
                elif counts:
                    window.step(row, time)
            kept.append(index)
            row += 1
            if window.now != clock.now and self._set_clock():
                break
        if window.newest != newest:
            clock.arrived = received
        clock.heard = received
        table.append([incidents[index].id for index in kept], rows[kept])
        if details:
            table.packed_details.update((base + n, details[i]) for n, i in enumerate(kept) if i in details)
        filtered = int(np.count_nonzero((table.group[base:] < 0) & (table.rows["category"][base:] >= 0)))
        return self._changes(), Tally(len(kept) - filtered, index + 1 - len(kept), filtered)

    def _replaces(
        self, incident: Incident, row: np.void, details: bytes, before: tuple[np.void, bytes, bool] | None
    ) -> bool:
        """Whether the row takes the place of the version `before`. If so, that one is remembered as seen.

        A retraction that gave no revision is stored with `~revision`, so that it is recognised again.
        """
        bare = incident.retracted and incident.revision is None
        if bare:
            row["revision"] = ~0
        if before is None:
            return True
        old, old_details, _ = before
        new_content, old_content = content(incident.id, row, details), content(incident.id, old, old_details)
        if new_content == old_content or new_content in self._superseded:
            return False
        stands_at = int(old["revision"])
        revision = standing_revision(incident, max(stands_at, ~stands_at), withdrawn=old["category"] < 0)
        if revision is None:
            return False
        row["revision"] = ~revision if bare else revision
        self._superseded.add(old_content)
        return True

    def tick(self, wall: int) -> Changes | None:
        """Run the clock on from the newest incident by the wall time since it came, never past `wall`."""
        clock, newest = self.clock, self.window.newest
        if clock.arrived is None or clock.heard is None or newest == NEVER or wall - clock.heard < QUIET:
            return None
        now = min(wall, newest + wall - clock.arrived)
        if now <= clock.now:
            return None
        self.window.tick(now)
        self._set_clock()
        return self._changes()

    def _set_clock(self) -> bool:
        clock = self.clock
        now = clock.now = self.window.now
        if now < clock.swept or clock.swept == NEVER:
            clock.swept = now
        return now >= clock.swept + self._sweep_after

    def _changes(self) -> Changes:
        changes = self.window.changes()
        self.in_window += 2 * int(np.count_nonzero(changes.moves >= 0)) - len(changes.moves)
        return changes

    def sweep(self, retention: int) -> NDArray[np.intp]:
        """The rows to keep: those that came, or are current and happened, in the last `retention` days.

        Age is counted in sweeps, so one mistyped year cannot make everything old at a stroke.
        """
        clock, table = self.clock, self.table
        clock.swept = clock.now
        clock.marks.append(len(table))
        keep = np.ones(len(table), bool)
        while len(clock.marks) > -(-retention // SWEEP_DAYS) + 1:
            old = slice(clock.marks.pop(0))
            keep[old] = table.alive[old] & (table.time[old] >= clock.now - (retention + 1) * DAY)
        rows = np.flatnonzero(keep)
        clock.marks = np.searchsorted(rows, clock.marks).tolist()
        return rows


def superseded_rows(table: IncidentTable) -> NDArray[np.int32]:
    previous = table.rows["previous"]
    return previous[previous >= 0]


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
