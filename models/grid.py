"""An index of incidents by place and time, with insertion and removal.

Space is cut into cubes of twice the radius, so a point's neighbours lie in at most eight. Each cube keeps
its rows sorted by time and row, in one stretch of a shared array. No pair is ever stored.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.arrays import with_room
from models.compiled import kernel, step
from models.scale import Scale
from models.units import DISTANCE_SLACK, from_days

CELL = np.dtype([("key", "i8"), ("start", "i8"), ("size", "i4"), ("room", "i4")], align=True)
REACH = np.dtype([("radius", "f8"), ("span", "i8"), ("min_points", "i8")], align=True)
_CELLS_USED, _ENTRIES_USED = range(2)


class Index(NamedTuple):
    """What compiled code needs to search: a table's columns, and a `Grid`'s arrays."""

    xyz: NDArray[np.float64]
    time: NDArray[np.int64]
    group: NDArray[np.int32]
    reach: NDArray[Any]  # by group
    cells: NDArray[Any]  # a hash table with open addressing; key 0 is free
    entries: NDArray[np.int32]
    used: NDArray[np.int64]


def reaches(scales: Sequence[Scale]) -> NDArray[Any]:
    return np.array([(s.radius + DISTANCE_SLACK, from_days(s.span), s.min_points) for s in scales], REACH)


class Grid:
    """Owns the index's arrays. Kernels cannot allocate, so `reserve` room before they `insert`."""

    def __init__(self) -> None:
        self.cells = np.zeros(16, CELL)
        self.entries = np.zeros(0, np.int32)
        self.used = np.zeros(2, np.int64)
        self._insertions = 0

    def reserve(self, insertions: int) -> None:
        # A cell that fills moves to a stretch of twice its size, so all stretches sum to under four per row.
        self._insertions += insertions
        self.entries = with_room(self.entries, 4 * self._insertions)
        needed = self.used.item(_CELLS_USED) + insertions
        if 3 * needed > 2 * len(self.cells):
            larger = np.zeros(1 << (3 * needed // 2).bit_length(), CELL)
            _rehash(self.cells, larger)
            self.cells = larger


@kernel
def _rehash(cells: NDArray[Any], larger: NDArray[Any]) -> None:
    for old in range(len(cells)):
        if cells[old]["key"] != 0:
            larger[_slot(larger, cells[old]["key"])] = cells[old]


@step
def _slot(cells: NDArray[Any], key: int) -> int:
    mask = len(cells) - 1
    slot = (key >> 32) & mask
    while cells[slot]["key"] != key and cells[slot]["key"] != 0:
        slot = (slot + 1) & mask
    return slot


@step
def _key(group: int, x: int, y: int, z: int) -> int:
    mixed = x * 0x1E3779B97F4A7C15 + y * 0x42B2AE3D27D4EB4F + z * 0x165667B19E3779F9
    return (mixed + group * 0x27D4EB2F165667C5) * 2 + 1


@step
def _cube(index: Index, row: int, axis: int, shift: float) -> int:
    """The cube, along one axis, of the point `shift` radii away. The plane z = 0 runs through a middle."""
    return math.floor((index.xyz[row, axis] / index.reach[index.group[row]]["radius"] + shift + 1) / 2)


@step
def _home(index: Index, row: int) -> tuple[int, int]:
    key = _key(
        index.group[row], _cube(index, row, 0, 0.0), _cube(index, row, 1, 0.0), _cube(index, row, 2, 0.0)
    )
    return _slot(index.cells, key), key


@step
def _first_after(index: Index, start: int, stop: int, time: int, row: int) -> int:
    """The first position in a stretch whose entry sorts after (time, row)."""
    probe = stop - 1  # most incidents arrive in order, so try the end first
    while start < stop:
        other = index.entries[probe]
        if index.time[other] < time or (index.time[other] == time and other <= row):
            start = probe + 1
        else:
            stop = probe
        probe = (start + stop) // 2
    return start


@step
def _move(entries: NDArray[np.int32], source: int, target: int, count: int) -> None:
    old, new = entries[source : source + count], entries[target : target + count]
    if target < source:
        for i in range(count):
            new[np.uint64(i)] = old[np.uint64(i)]
    else:
        for i in range(count - 1, -1, -1):
            new[np.uint64(i)] = old[np.uint64(i)]


@step
def insert(index: Index, row: int) -> None:
    slot, key = _home(index, row)
    cell = index.cells[slot]
    if cell["key"] == 0:
        cell["key"] = key
        index.used[_CELLS_USED] += 1
    if cell["size"] == cell["room"]:
        _move(index.entries, cell["start"], index.used[_ENTRIES_USED], cell["size"])
        cell["start"], cell["room"] = index.used[_ENTRIES_USED], max(2, 2 * cell["size"])
        index.used[_ENTRIES_USED] += cell["room"]
    stop = cell["start"] + cell["size"]
    at = _first_after(index, cell["start"], stop, index.time[row], row)
    _move(index.entries, at, at + 1, stop - at)
    index.entries[at] = row
    cell["size"] += 1


@step
def remove(index: Index, row: int) -> None:
    cell = index.cells[_home(index, row)[0]]
    start, stop = cell["start"], cell["start"] + cell["size"]
    at = _first_after(index, start, stop, index.time[row], row) - 1
    cell["size"] -= 1
    if at - start < stop - at:
        _move(index.entries, start, start + 1, at - start)
        cell["start"] += 1
        cell["room"] -= 1
    else:
        _move(index.entries, at + 1, at, stop - at - 1)


@step
def squared_distance(index: Index, a: int, b: int) -> float:
    xyz, i, j = index.xyz, np.uint64(a), np.uint64(b)
    return (xyz[i, 0] - xyz[j, 0]) ** 2 + (xyz[i, 1] - xyz[j, 1]) ** 2 + (xyz[i, 2] - xyz[j, 2]) ** 2


@step
def near(index: Index, row: int, earliest: int, latest: int, found: NDArray[np.int32]) -> int:
    """Put in `found` the other rows within the radius and the inclusive times, and return their number.

    `found` needs room for one more than that.
    """
    group = index.group[row]
    limit = index.reach[group]["radius"] ** 2
    x, y, z = _cube(index, row, 0, -1.0), _cube(index, row, 1, -1.0), _cube(index, row, 2, -1.0)
    count = 0
    for corner in range(8):
        key = _key(group, x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2))
        cell = index.cells[_slot(index.cells, key)]
        if cell["size"] == 0:
            continue
        at, stop, direction = cell["start"], cell["start"] + cell["size"], 1
        if index.time[index.entries[at]] < earliest:
            at, stop, direction = _first_after(index, at, stop, latest, len(index.time)) - 1, at - 1, -1
        while at != stop:
            other = index.entries[np.uint64(at)]
            if not earliest <= index.time[np.uint64(other)] <= latest:
                break
            found[np.uint64(count)] = other
            count += (squared_distance(index, row, other) <= limit) & (other != row)
            at += direction
    return count


@step
def twins(index: Index, row: int, wanted: int, found: NDArray[np.int32]) -> bool:
    """Put in `found` the `wanted` neighbours at this very place that come just before the row, if any."""
    cell = index.cells[_home(index, row)[0]]
    if cell["size"] < 8 * wanted:
        return False
    stop = _first_after(index, cell["start"], cell["start"] + cell["size"], index.time[row], row - 1)
    earliest = index.time[row] - index.reach[index.group[row]]["span"]
    count = 0
    for looked, at in enumerate(range(stop - 1, cell["start"] - 1, -1)):
        other = index.entries[at]
        # Give up where twins are thin on the ground: a full search is then no dearer.
        if index.time[other] < earliest or looked > 16 * (count + 1):
            break
        if squared_distance(index, row, other) == 0:
            found[count] = other
            count += 1
            if count == wanted:
                return True
    return False
