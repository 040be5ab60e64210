"""One jurisdiction's incidents as columns."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import tzinfo
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.arrays import with_room
from models.geometry import Space, on_earth
from models.units import NEVER, SECOND, to_datetime

# Row numbers, or anything else that NumPy takes as an index.
Rows = NDArray[np.integer[Any]]

# What is kept of each row. Stored data uses this layout, so a change needs a new format version.
ROW = np.dtype(
    [
        ("time", "<i8"),
        ("time_end", "<i8"),  # NEVER when not given
        ("reported", "<i8"),  # NEVER when not given
        ("revision", "<i8"),
        ("lon", "<f8"),
        ("lat", "<f8"),
        ("offset", "<i4"),  # seconds east of UTC at which the time was written
        ("category", "<i4"),  # a code in `categories`; -1 in a retraction
        ("area", "<i4"),  # a code in `areas`; -1 when not given
        ("previous", "<i4"),  # the row that this one replaced, or -1
    ]
)


class Details(msgspec.Struct, omit_defaults=True):
    """The personal and free-form part of an incident."""

    offenders: list[dict[str, Any]] = []
    attributes: dict[str, Any] = {}


_decode_details = msgspec.json.Decoder(Details).decode


def fold(name: str) -> str:
    """The form in which two names are compared: case, spacing and the keyboard used do not matter.

    >>> fold(" Motor\\u00a0 Vehicle ") == fold("motor vehicle")
    True
    """
    plain = unicodedata.normalize("NFKC", name).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(plain.casefold().split())


@cache
def _compiled_append() -> Callable[..., None]:
    """Imported late, because settings import this module and Numba is slow to load."""
    from models.columns import append_rows

    return append_rows


class Names:
    """Gives each name a small code. A name is shown as it was first spelled."""

    def __init__(self, *, folded: bool) -> None:
        self.names: list[str] = []
        self._folded = folded
        self._codes: dict[str | None, int] = {None: -1}

    def code(self, name: str | None) -> int:
        """The name's code, new if need be; -1 for None."""
        if name not in self._codes:
            assert name is not None
            key = fold(name) if self._folded else name
            if key not in self._codes:
                self._codes[key] = len(self.names)
                self.names.append(name.strip() if self._folded else name)
            self._codes[name] = self._codes[key]
        return self._codes[name]

    def codes(self, names: Sequence[str | None]) -> list[int]:
        for name in dict.fromkeys(names):
            self.code(name)
        return list(map(self._codes.__getitem__, names))

    def find(self, name: str) -> int | None:
        """The name's code, or None if it was never seen."""
        return self._codes.get(fold(name) if self._folded else name)

    def __getitem__(self, code: int) -> str:
        return self.names[code]

    def __len__(self) -> int:
        return len(self.names)


class IncidentTable:
    """A row for each version of each incident. Rows are only appended, and never change.

    A correction is a new row, and so is a retraction. `alive` marks the rows that are current.
    Columns are views that an append may replace: read them from the table each time.
    `group` is the category under which a row is analysed: its own, unless `grouping` maps it to another.
    A category mapped to None is excluded: its rows are kept, in group -1, and are never alive.

    >>> table = IncidentTable.of(lon=[-75, -75], lat=[40, 41], time=[0, 5], category=["Theft", "theft "])
    >>> table.group.tolist(), table.groups.names
    ([0, 0], ['Theft'])
    """

    def __init__(self, grouping: Mapping[str, str | None] | None = None, space: Space = on_earth) -> None:
        self.ids: list[str] = []
        self.categories = Names(folded=True)
        self.groups = Names(folded=True)
        self.areas = Names(folded=False)
        self.packed_details: dict[int, bytes] = {}  # JSON of `Details`, for the rows that have any
        self.space = space
        self._grouping = {fold(category): group for category, group in (grouping or {}).items()}
        self._group_of = np.array([-1], np.int32)  # by category code; the last serves code -1
        self._rows = np.zeros(0, ROW)
        # Contiguous copies of what compiled loops read.
        self._time = np.zeros(0, np.int64)
        self._xyz = np.zeros((0, 3))
        self._group = np.zeros(0, np.int32)
        self._alive = np.zeros(0, np.bool_)
        self._expose()

    @classmethod
    def of(
        cls,
        lon: ArrayLike,
        lat: ArrayLike,
        time: ArrayLike,
        category: Sequence[str] | str = "incident",
        ids: Sequence[str] | None = None,
        details: Sequence[Details | None] = (),
        space: Space = on_earth,
    ) -> "IncidentTable":
        """A table from plain arrays, with times in microseconds."""
        table = cls(space=space)
        rows = np.zeros(np.size(time), ROW)
        rows["lon"], rows["lat"], rows["time"] = lon, lat, time
        rows["time_end"] = rows["reported"] = NEVER
        rows["area"] = rows["previous"] = -1
        names = table.categories
        rows["category"] = names.code(category) if isinstance(category, str) else names.codes(category)
        table.append(list(map(str, range(len(rows)))) if ids is None else ids, rows)
        table.packed_details.update((row, msgspec.json.encode(d)) for row, d in enumerate(details) if d)
        return table

    def __len__(self) -> int:
        return len(self.ids)

    def append(self, ids: Iterable[str], rows: NDArray[np.void]) -> None:
        """Add rows of dtype `ROW`. Each takes the place of its `previous` row."""
        start = len(self.ids)
        self.ids.extend(ids)
        size = len(self.ids)
        if size > len(self._rows):
            self._rows, self._time, self._xyz, self._group, self._alive = (
                with_room(column, size)
                for column in (self._rows, self._time, self._xyz, self._group, self._alive)
            )
        columns = self._rows, self._time, self._xyz, self._group, self._alive
        _compiled_append()(rows, start, self.group_codes(), *columns)
        if self.space is not on_earth:
            self._xyz[start:size] = self.space(rows["lon"], rows["lat"])
        self._expose()

    def group_codes(self) -> NDArray[np.int32]:
        """The group code of each category code, -1 included."""
        if new := self.categories.names[len(self._group_of) - 1 :]:
            codes = [self.groups.code(self._grouping.get(fold(name), name)) for name in new]
            self._group_of = np.insert(self._group_of, -1, codes)
        return self._group_of

    def _expose(self) -> None:
        size = len(self.ids)
        self.rows: NDArray[np.void] = self._rows[:size]
        self.time: NDArray[np.int64] = self._time[:size]
        self.xyz: NDArray[np.float64] = self._xyz[:size]
        self.group: NDArray[np.int32] = self._group[:size]
        self.alive: NDArray[np.bool_] = self._alive[:size]

    @property
    def lon(self) -> NDArray[np.float64]:
        return self.rows["lon"]

    @property
    def lat(self) -> NDArray[np.float64]:
        return self.rows["lat"]

    def details(self, row: int) -> Details:
        packed = self.packed_details.get(row)
        return _decode_details(packed) if packed else Details()

    def area(self, row: int) -> str | None:
        code = self.rows["area"][row]
        return self.areas[code] if code >= 0 else None

    def local_time(self, rows: Rows, zone: tzinfo | None = None) -> NDArray[np.int64]:
        """Times as a local clock showed them: in `zone`, or else at the offset each was written with."""
        time = self.time[rows]
        if zone is None:
            return time + self.rows["offset"][rows].astype(np.int64) * SECOND
        # Zones change their offset on a quarter hour, so one look-up serves all times within it.
        quarter = 900 * SECOND
        starts, inverse = np.unique(time // quarter * quarter, return_inverse=True)
        offsets = [to_datetime(start).astimezone(zone).utcoffset() for start in starts.tolist()]
        return time + np.array(offsets, "timedelta64[us]").astype(np.int64)[inverse]

    def take(self, rows: Rows) -> "IncidentTable":
        """A table of the given rows, in that order, with the same category, group and area codes."""
        table = IncidentTable(self._grouping, self.space)
        table.categories.codes(self.categories.names)
        table.areas.codes(self.areas.names)
        moved_to = np.full(len(self) + 1, -1, np.int32)
        moved_to[rows] = np.arange(len(rows))
        kept = self.rows[rows]
        kept["previous"] = moved_to[kept["previous"]]
        table.append(map(self.ids.__getitem__, rows.tolist()), kept)
        table.alive[:] = self.alive[rows]
        moves = moved_to.tolist()
        table.packed_details = {moves[row]: d for row, d in self.packed_details.items() if moves[row] >= 0}
        return table
