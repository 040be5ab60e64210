"""A table's offenders and attributes, decoded once into integer codes."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import with_room
from models.homogeneity.values import known_value
from models.incidents import IncidentTable, Names, Rows

OF_THE_OFFENDER = ("id", "age", "hometown")
COLUMNS = ("category", "area")
_BY_ROW = ("start", "count", "known", "covered", "named", "solved", "tiebreak")
_PLAIN = {str, int, type(None)}


class _Memo(dict[Any, int]):
    def __init__(self, code: Callable[[Any], int]) -> None:
        self._code = code

    def __missing__(self, value: Any) -> int:
        code = self[value] = self._code(value)
        return code


class Attribute:
    """One chosen attribute: where its values are found, and a code for each.

    `id`, `age` and `hometown` are the offender's, and `category` and `area` the incident's. Any other name
    is looked up on the offender and then on the incident, unless it starts `offender.` or `incident.`.
    """

    def __init__(self, name: str) -> None:
        owner, _, key = name.partition(".")
        if owner not in ("offender", "incident") or not key:
            owner, key = (
                "offender" if name in OF_THE_OFFENDER else "incident" if name in COLUMNS else "",
                name,
            )
        self.key = key
        self.is_column = owner == "incident" and key in COLUMNS
        self.of_offender = owner != "incident"
        self.of_incident = owner != "offender" and not self.is_column
        self.values = Names(folded=False)
        self._seen = _Memo(self.code)

    def code(self, value: Any) -> int:
        """The value's code, or -1 if it is unknown."""
        return self.values.code(known_value(self.key, value))

    def codes(self, offenders: list[dict[str, Any]], incidents: list[dict[str, Any]]) -> list[int]:
        """The code of each observation, given as its offender and its incident's attributes."""
        key, seen = self.key, self._seen
        if not self.of_incident:
            raw = [offender.get(key) for offender in offenders]
        elif not self.of_offender:
            raw = [incident.get(key) for incident in incidents]
        else:
            raw = [o[key] if key in o else i.get(key) for o, i in zip(offenders, incidents, strict=True)]
        # Only text and whole numbers are remembered: lists have no hash, and True would pass for 1.
        if not _PLAIN.issuperset(map(type, raw)):
            return [seen[value] if type(value) in _PLAIN else self.code(value) for value in raw]
        return list(map(seen.__getitem__, raw))


class Observations:
    """One observation per (incident, offender); an incident with no offender gives one of its own.

    Keep one for as long as its table lives: each use decodes only the rows added since the last.

    >>> from models.incidents import Details
    >>> details = [Details(offenders=[{"id": "a", "age": 23}, {"age": 50}]), None]
    >>> table = IncidentTable.of([1, 1], [2, 2], [0, 0], details=details)
    >>> observations = Observations(table, ["age"])
    >>> source, index = observations.of(np.arange(2))
    >>> source.tolist(), observations.codes[index, 0].tolist()
    ([0, 0], [0, 1])
    """

    def __init__(self, table: IncidentTable, attributes: Sequence[str]) -> None:
        self.table = table
        self.names = tuple(dict.fromkeys(attributes))
        self.attributes = [Attribute(name) for name in self.names]
        self.offenders = Attribute("id")
        # A hotspot lies in one area whoever its offenders are, so readings leave that attribute out.
        self.of_place = np.array([a.is_column and a.key == "area" for a in self.attributes], np.bool_)
        # By observation: a code for each attribute, and last the offender's id; -1 is unknown.
        self.codes = np.zeros((0, len(self.names) + 1), np.int32)
        # By row.
        self.start = np.zeros(0, np.int64)
        self.count = np.zeros(0, np.int32)
        self.known = np.zeros((0, len(self.names)), np.bool_)  # some observation has this attribute
        self.covered = np.zeros(0, np.bool_)  # and has any attribute
        self.named = np.zeros(0, np.bool_)  # an offender has an id
        self.solved = np.zeros(0, np.bool_)  # something is known of an offender
        self.tiebreak = np.zeros(0, np.uint32)  # orders solved rows of one time, whatever their row numbers
        self._rows = self._size = self._values = 0

    def of(self, rows: Rows) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        """For each observation of `rows`: the position of its row in `rows`, and its index in `codes`."""
        self.update()
        count = self.count[rows]
        source = np.repeat(np.arange(len(count)), count)
        return source, np.arange(len(source)) + (self.start[rows] - (np.cumsum(count) - count))[source]

    def offender_ids(self, row: int) -> list[str]:
        """The ids of a row's offenders, in order, less placeholders that would link strangers."""
        self.update()
        start = self.start.item(row)
        codes = self.codes[start : start + self.count.item(row), -1].tolist()
        return sorted(self.offenders.values[code] for code in codes if code >= 0)

    def take(self, table: IncidentTable, rows: Rows) -> "Observations":
        """The observations of `table`, which is `self.table.take(rows)`, without decoding them again."""
        taken, index = Observations(table, self.names), self.of(rows)[1]
        # Values that no row has any longer are shed from time to time, by starting afresh.
        if all(len(a.values) <= 2 * len(index) for a in (*self.attributes, self.offenders)):
            taken.attributes, taken.offenders, taken.codes = (
                self.attributes,
                self.offenders,
                self.codes[index],
            )
            for name in _BY_ROW:
                setattr(taken, name, getattr(self, name)[rows])
            taken.start = np.cumsum(taken.count, dtype=np.int64) - taken.count
            taken._rows, taken._size, taken._values = len(rows), len(index), self._values
        return taken

    def arrays(self) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int32], int]:
        """What the compiled loops read."""
        return self.codes, self.start, self.count, self._values

    def update(self) -> None:
        """Decode the rows that the table has gained."""
        first, stop = self._rows, len(self.table.ids)
        if first == stop:
            return
        for name in _BY_ROW:
            setattr(self, name, with_room(getattr(self, name), stop))
        owners, codes = self._decode(self._with_details(first, stop))
        count = self.count[first:stop]
        count[:] = np.bincount(owners - first, minlength=stop - first)
        if any(attribute.is_column for attribute in self.attributes):
            count[count == 0] = 1
        self.start[first:stop] = self._size + np.cumsum(count) - count
        new = slice(self._size, self._size + int(count.sum()))
        self._rows, self._size = stop, new.stop
        self.codes = with_room(self.codes, new.stop)
        self.codes[new] = -1
        self.codes[self.start[owners] + np.arange(len(owners)) - owners.searchsorted(owners)] = codes
        rows = np.repeat(np.arange(first, stop), count)
        for column, attribute in enumerate(self.attributes):
            if attribute.is_column:
                names = self.table.categories if attribute.key == "category" else self.table.areas
                coded = np.array([*attribute.codes([{attribute.key: name} for name in names.names], []), -1])
                self.codes[new, column] = coded[self.table.rows[attribute.key][rows]]
            self.known[rows[self.codes[new, column] >= 0], column] = True
        self.covered[first:stop] = self.known[first:stop].any(axis=1)
        self._values = max((len(attribute.values) for attribute in self.attributes), default=0)

    def _with_details(self, first: int, stop: int) -> list[int]:
        packed = self.table.packed_details
        rows = range(first, stop) if stop - first < len(packed) else sorted(r for r in packed if r >= first)
        # Searching the bytes spares the decoding of attributes that nobody asked for.
        mark = b"{" if any(attribute.of_incident for attribute in self.attributes) else b'"offenders"'
        return [row for row in rows if mark in packed.get(row, b"")]

    def _decode(self, rows: list[int]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """The row and the codes of each observation of the given rows, which ascend."""
        details = list(map(self.table.details, rows))
        offenders = [offender for found in details for offender in found.offenders or ({},)]
        each = [len(found.offenders) or 1 for found in details]
        incidents = [found.attributes for found, n in zip(details, each, strict=True) for _ in range(n)]
        owners = np.repeat(np.array(rows, np.int64), each)
        codes = np.array(
            [a.codes(offenders, incidents) for a in (*self.attributes, self.offenders)], np.int32
        ).T
        named = codes[:, -1] >= 0
        own = [
            column
            for column, attribute in enumerate(self.attributes)
            if attribute.key in OF_THE_OFFENDER and attribute.of_offender
        ]
        solved = named | (codes[:, own] >= 0).any(axis=1)
        for unsure in np.flatnonzero(~solved).tolist():
            solved[unsure] = any(known_value(*item) for item in offenders[unsure].items())
        self.named[owners[named]] = self.solved[owners[solved]] = True
        ids = self.table.ids
        self.tiebreak[owners[solved]] = [zlib.crc32(ids[row].encode()) for row in owners[solved].tolist()]
        # One person listed twice in an incident is one observation.
        keep = ~named
        keep[np.unique(owners << 32 | codes[:, -1].astype(np.uint32), return_index=True)[1]] = True
        return owners[keep], codes[keep]
