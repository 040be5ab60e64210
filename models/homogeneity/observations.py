"""A table's offenders and attributes, decoded once into integer codes."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import with_room
from models.homogeneity.values import known_value
from models.incidents import Details, IncidentTable, Names, Rows

OF_THE_OFFENDER = ("id", "age", "hometown")
COLUMNS = ("category", "area")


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
        self._seen: dict[str | int | None, int] = {}

    def code(self, value: Any) -> int:
        """The value's code, or -1 if it is unknown."""
        if value is not None and type(value) not in (str, int):
            return self.values.code(known_value(self.key, value))
        if value not in self._seen:
            self._seen[value] = self.values.code(known_value(self.key, value))
        return self._seen[value]

    def read(self, offender: dict[str, Any], incident: dict[str, Any]) -> int:
        if self.of_offender and self.key in offender:
            return self.code(offender[self.key])
        return self.code(incident.get(self.key)) if self.of_incident else -1


class Observations:
    """One observation per (incident, offender); an incident with no offender gives one of its own.

    Keep one for as long as its table lives: each use decodes only the rows added since the last.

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
        # By observation: a code for each attribute, and last the offender's id; -1 is unknown.
        self.codes = np.zeros((0, len(self.names) + 1), np.int32)
        # By row.
        self.start = np.zeros(0, np.int64)
        self.count = np.zeros(0, np.int32)
        self.known = np.zeros((0, len(self.names)), np.bool_)  # some observation has this attribute
        self.solved = np.zeros(0, np.bool_)  # something is known of an offender
        self.tiebreak = np.zeros(0, np.uint32)  # orders solved rows of one time, whatever their row numbers
        self._rows = self._size = 0

    def of(self, rows: Rows) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        """For each observation of `rows`: the position of its row in `rows`, and its index in `codes`."""
        self.update()
        count = self.count[rows]
        source = np.repeat(np.arange(len(count)), count)
        return source, np.arange(len(source)) + (self.start[rows] - (np.cumsum(count) - count))[source]

    def update(self) -> None:
        """Decode the rows that the table has gained."""
        first, stop = self._rows, len(self.table)
        if first == stop:
            return
        self.start, self.count, self.known, self.solved, self.tiebreak = (
            with_room(array, stop)
            for array in (self.start, self.count, self.known, self.solved, self.tiebreak)
        )
        decoded = {row: self._decode(row, self.table.details(row)) for row in self._with_details(first, stop)}
        count = self.count[first:stop]
        count[:] = any(attribute.is_column for attribute in self.attributes)
        self.count[list(decoded)] = list(map(len, decoded.values()))
        self.start[first:stop] = self._size + np.cumsum(count) - count
        self._rows, self._size = stop, self._size + int(count.sum())
        self.codes = with_room(self.codes, self._size)
        source, index = self.of(np.arange(first, stop))
        self.codes[index] = -1
        if decoded:
            self.codes[self.of(np.array(list(decoded)))[1]] = [o for row in decoded.values() for o in row]
        for column, attribute in enumerate(self.attributes):
            if attribute.is_column:
                names = self.table.categories if attribute.key == "category" else self.table.areas
                codes = np.array([*map(attribute.code, names.names), -1])
                self.codes[index, column] = codes[self.table.rows[attribute.key][first + source]]
            self.known[first + source[self.codes[index, column] >= 0], column] = True

    def _with_details(self, first: int, stop: int) -> list[int]:
        packed = self.table.packed_details
        rows = range(first, stop) if stop - first < len(packed) else sorted(r for r in packed if r >= first)
        # Searching the bytes spares the decoding of attributes that nobody asked for.
        mark = b"{" if any(attribute.of_incident for attribute in self.attributes) else b'"offenders"'
        return [row for row in rows if mark in packed.get(row, b"")]

    def _decode(self, row: int, details: Details) -> list[list[int]]:
        observations, people = [], set()
        solved = False
        for offender in details.offenders or [{}]:
            person = self.offenders.code(offender.get("id"))
            if person < 0 or person not in people:
                people.add(person)
                observations.append(
                    [*(a.read(offender, details.attributes) for a in self.attributes), person]
                )
                solved = solved or person >= 0 or any(known_value(*item) for item in offender.items())
        if solved:
            self.solved[row] = True
            self.tiebreak[row] = zlib.crc32(self.table.ids[row].encode())
        return observations
