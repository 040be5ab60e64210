"""A jurisdiction's incidents and hotspot labels as a log in the store.

Each commit appends one packed entry of new rows and changed labels. When the log has grown untidy, or old
rows are forgotten, the same commit replaces it with a fresh copy.
"""

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.arrays import with_room
from models.hotspots.labels import OUTSIDE, Descent, Labels
from models.incidents import ROW, IncidentTable
from streams.rows import seal
from streams.settings import CategorySettings
from streams.stores.store import Commit, Store, StoreUnavailable

LABEL = np.dtype([("row", "<i4"), ("hotspot", "<i8"), ("core", "?")])
ROWS_PER_ENTRY = 50_000

# The log is rewritten once its clutter, in bytes or their equivalent in reading time, passes this allowance.
CLUTTER_PER_ENTRY = 4096
CLUTTER_ALLOWED = 2 * 1024 * 1024
CLUTTER_ALLOWED_PER_ROW = 200


class Entry(msgspec.Struct, omit_defaults=True):
    fresh: bool = False  # forget all earlier entries
    first: int = 0  # the number of its first row
    categories: list[str] = []  # names that take the next codes
    areas: list[str] = []
    ids: list[str] = []
    rows: bytes = b""  # of dtype ROW
    details: dict[int, bytes] = {}
    labels: bytes = b""  # of dtype LABEL
    lineage: list[Descent] = []


_decode = msgspec.msgpack.Decoder(Entry).decode


def log_name(jurisdiction: str) -> str:
    return f"incidents/{jurisdiction}"


class Replica:
    """What the log says, kept up to date by `catch_up`."""

    def __init__(self, jurisdiction: str, categories: CategorySettings) -> None:
        self.jurisdiction = jurisdiction
        self.entry = 0  # the number of the last entry read
        self._grouping = categories.grouping()
        self._clear()

    def _clear(self) -> None:
        self.table = IncidentTable(self._grouping)
        self.lineage: list[Descent] = []
        self.clutter = 0
        self._numbers = np.zeros(0, np.int64)  # each row's label less OUTSIDE, so that new room is outside
        self._core = np.zeros(0, np.bool_)
        self.labels = Labels(self._numbers, self._core)

    def catch_up(self, store: Store) -> None:
        start = self.entry
        for number, packed in store.entries(log_name(self.jurisdiction), self.entry):
            self._apply(_decode(packed))
            self.entry = number
        if self.entry != start:
            size = len(self.table)
            self.labels = Labels(self._numbers[:size] + OUTSIDE, self._core[:size].copy())

    def _apply(self, entry: Entry) -> None:
        if entry.fresh:
            self._clear()
        table = self.table
        if entry.first != len(table):
            raise StoreUnavailable("a log of incidents does not add up; if this lasts, restore a backup")
        table.categories.codes(entry.categories)
        table.areas.codes(entry.areas)
        table.append(entry.ids, np.frombuffer(entry.rows, ROW).copy())
        table.packed_details.update(entry.details)
        labels = np.frombuffer(entry.labels, LABEL)
        self._numbers, self._core = with_room(self._numbers, len(table)), with_room(self._core, len(table))
        self._numbers[labels["row"]] = labels["hotspot"] - OUTSIDE
        self._core[labels["row"]] = labels["core"]
        self.lineage += entry.lineage
        self.clutter += CLUTTER_PER_ENTRY + len(entry.labels)


class Journal:
    """Writes what changed since the replica that it starts from."""

    def __init__(self, replica: Replica) -> None:
        self.entry = replica.entry
        self._log = log_name(replica.jurisdiction)
        self._clutter = replica.clutter
        self._note_written(replica.table)

    def untidy(self, table: IncidentTable) -> bool:
        return self._clutter > CLUTTER_ALLOWED + CLUTTER_ALLOWED_PER_ROW * len(table)

    def append(
        self,
        commit: Commit,
        table: IncidentTable,
        rows: NDArray[np.int32],
        labels: Labels,
        lineage: list[Descent],
    ) -> None:
        """Add the table's new rows, and the labels of `rows`."""
        if len(table) > self._rows or len(rows):
            details = table.packed_details
            own = (
                {row: details[row] for row in range(self._rows, len(table)) if row in details}
                if details
                else {}
            )
            self._write(
                commit, table, len(table), Entry(details=own, labels=_pack(rows, labels), lineage=lineage)
            )

    def rewrite(self, commit: Commit, table: IncidentTable, labels: Labels, lineage: list[Descent]) -> None:
        """Replace the log. Offenders and attributes of superseded versions are not carried over."""
        commit.trim(self._log, self.entry)
        self._rows = self._categories = self._areas = self._clutter = 0
        details = dict(table.packed_details)
        previous = table.rows["previous"]
        details.update(
            (row, seal(details[row])) for row in previous[previous >= 0].tolist() if row in details
        )
        for start in range(0, max(len(table), 1), ROWS_PER_ENTRY):
            stop = min(start + ROWS_PER_ENTRY, len(table))
            rows = start + np.flatnonzero(labels.hotspot[start:stop] != OUTSIDE)
            entry = Entry(
                fresh=start == 0,
                details={row: details[row] for row in range(start, stop) if row in details}
                if details
                else {},
                labels=_pack(rows, Labels(labels.hotspot[rows], labels.core[rows])),
                lineage=lineage if start == 0 else [],
            )
            self._write(commit, table, stop, entry)

    def _write(self, commit: Commit, table: IncidentTable, stop: int, entry: Entry) -> None:
        entry.first = self._rows
        entry.categories = table.categories.names[self._categories :]
        entry.areas = table.areas.names[self._areas :]
        entry.ids, entry.rows = table.ids[self._rows : stop], table.rows[self._rows : stop].tobytes()
        commit.append(self._log, msgspec.msgpack.encode(entry))
        self.entry += 1
        self._clutter += CLUTTER_PER_ENTRY + len(entry.labels)
        self._note_written(table)
        self._rows = stop

    def _note_written(self, table: IncidentTable) -> None:
        self._rows, self._categories, self._areas = len(table), len(table.categories), len(table.areas)


def _pack(rows: NDArray[np.int32] | NDArray[np.intp], labels: Labels) -> bytes:
    packed = np.empty(len(rows), LABEL)
    packed["row"], packed["hotspot"], packed["core"] = rows, labels.hotspot, labels.core
    return packed.tobytes()
