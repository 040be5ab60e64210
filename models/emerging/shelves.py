"""Many short lists, each sorted by hour, kept in one array and found through a hash table."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from models.compiled import kernel, step
from models.emerging.lattice import whole

Pool = NDArray[np.int32]  # one row for each of the columns below; a shelf is a stretch of it
Slots = NDArray[Any]  # of SLOT. The last is no shelf: it holds the totals.

SLOT = np.dtype([("key", "i8"), ("start", "i8"), ("size", "i4"), ("room", "i4")], align=True)
HOUR, PLACE, LAST, WEIGHT, SHADOW = range(5)
COLUMNS = 5


def empty(entries: int) -> tuple[Pool, Slots]:
    return np.zeros((COLUMNS, 16 + 4 * entries), np.int32), np.zeros(17, SLOT)


def enlarged(pool: Pool, slots: Slots) -> tuple[Pool, Slots]:
    """The same shelves, with the room that `has_room` asks for."""
    totals = slots[-1]
    used, needed = int(totals["start"]), int(totals["start"]) + 4 * int(totals["room"]) + 4
    if needed > pool.shape[1]:
        old, pool = pool, np.zeros((COLUMNS, needed * 3 // 2), np.int32)
        pool[:, :used] = old[:, :used]
    if 2 * totals["size"] + 4 >= len(slots):
        full, slots = slots, np.zeros(2 * len(slots) - 1, SLOT)
        _rehash(full, slots)
    return pool, slots


@step
def has_room(pool: Pool, slots: Slots) -> bool:
    """Whether two shelves can be made or grown. The totals are entries used, shelves, and the most room."""
    totals = slots[-1]
    return totals["start"] + 4 * totals["room"] + 4 <= pool.shape[1] and 2 * totals["size"] + 4 < len(slots)


@kernel
def _rehash(slots: Slots, larger: Slots) -> None:
    for old in range(len(slots) - 1):
        if slots[old]["key"] != 0:
            larger[find(larger, slots[old]["key"])] = slots[old]
    larger[-1] = slots[-1]


@step
def find(slots: Slots, key: int) -> int:
    """The slot of a key, which is not 0. A key never seen gets an empty one."""
    mask = len(slots) - 2
    slot = (key * 0x1E3779B97F4A7C15 >> 36) & mask
    while slots[slot]["key"] != key and slots[slot]["key"] != 0:
        slot = (slot + 1) & mask
    return slot


@step
def stretch(slots: Slots, key: int) -> tuple[int, int]:
    shelf = slots[find(slots, key)]
    return shelf["start"], shelf["start"] + shelf["size"]


@step
def first_from(pool: Pool, start: int, stop: int, hour: int) -> int:
    """The first position in a stretch at or after an hour."""
    if start == stop or pool[HOUR, start] >= hour:
        return start
    if pool[HOUR, stop - 1] < hour:
        return stop
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half * (pool[HOUR, np.uint64(start + half)] < hour)
        size -= half
    return start + 1


@intrinsic
def _memmove(typing: Any, pool: Any, source: Any, target: Any, count: Any) -> Any:
    """Move entries of the flattened pool. Loops that do this take seconds to compile, and run slower."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        old, new = (builder.gep(data, [position]) for position in arguments[1:3])
        cgutils.raw_memmove(builder, new, old, arguments[3], 4)

    return types.void(pool, types.int64, types.int64, types.int64), generate


@step
def _move(pool: Pool, source: int, target: int, count: int) -> None:
    for column in range(COLUMNS if count else 0):
        first = column * pool.shape[1]
        _memmove(pool, first + source, first + target, count)  # type: ignore[call-arg]


@step
def open_gap(pool: Pool, slots: Slots, key: int, at: int) -> int:
    """Make room for an entry at a position of a shelf. Returns that position, as the shelf may have moved."""
    shelf, totals = slots[find(slots, key)], slots[-1]
    if shelf["key"] == 0:
        shelf["key"] = key
        totals["size"] += 1
    if shelf["size"] == shelf["room"]:
        _move(pool, shelf["start"], totals["start"], whole(shelf["size"]))
        at += totals["start"] - shelf["start"]
        shelf["start"], shelf["room"] = totals["start"], max(2, 2 * shelf["size"])
        totals["start"] += shelf["room"]
        totals["room"] = max(totals["room"], shelf["room"])
    _move(pool, at, at + 1, shelf["start"] + shelf["size"] - at)
    shelf["size"] += 1
    return at


@step
def close_gap(pool: Pool, slots: Slots, key: int, at: int) -> None:
    shelf = slots[find(slots, key)]
    shelf["size"] -= 1
    _move(pool, at + 1, at, shelf["start"] + shelf["size"] - at)
