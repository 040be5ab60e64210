"""The compiled index under the live network. It counts pairs as rows come and go, and stores none.

Space is cut into cubes two radii wide, so a row's neighbours lie in eight of them. A cube's bucket lists its
rows in time order, in a stretch of one shared pool. An address with many incidents gets a bucket of its own,
chained to the cube's, whose rows are counted by bisection and never visited.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.compiled import kernel, step
from models.geometry import Floats
from models.nearrepeat.cells import Ints, cell_key

Int32s = NDArray[np.int32]

# Columns of `buckets`, a hash table. A bucket's rows are pool[FIRST:STOP], inside its stretch START:END.
KEY, START, FIRST, STOP, END, NEXT, ADDRESS = range(7)
# Columns of `routes`, a hash table whose GRID is 1 + group * grids + grid. Stable pairs have FROM == TO.
GRID, FROM, TO, COUNT = range(4)
# Columns of `totals`, which has a row for each group.
PAIRS, SIMULTANEOUS, ROUTES = range(3)
# Entries of `used`.
POOL_USED, BUCKETS_USED, ROUTES_USED = range(3)
# What a row is to its neighbours.
ISOLATED, ORIGINATOR, NEAR_REPEAT, REPEAT = range(4)

# Gives a value the one integer type, so that a compiled function is not compiled again for another.
wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]

SAME_PLACE = 1.0  # metres: anything nearer is the same address
CROWD = 32  # neighbours at one point that earn it a bucket


@step
def mix(seed: int, value: int) -> int:
    """A well-spread hash of two integers; it is positive."""
    bits = (np.uint64(seed) ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return wide((bits ^ bits >> np.uint64(32)) >> np.uint64(1)) | 1 << 62


@step
def _slot(buckets: Ints, key: int) -> int:
    """Where the key is, or would go."""
    slot = key & len(buckets) - 1
    while buckets[slot, KEY] != key and buckets[slot, KEY] != 0:
        slot = slot + 1 & len(buckets) - 1
    return slot


@step
def _bisect(pool: Int32s, time: Ints, low: int, high: int, moment: int) -> int:
    """The first position in pool[low:high] whose time is at least `moment`."""
    if low == high or time[pool[high - 1]] < moment:
        return high
    if time[pool[low]] >= moment:
        return low
    while low < high:
        middle = (low + high) >> 1
        if time[pool[middle]] < moment:
            low = middle + 1
        else:
            high = middle
    return low


@step
def _add_pairs(
    routes: Ints, totals: Ints, used: Ints, cells: Ints, group: int, earlier: int, later: int, pairs: int
) -> None:
    totals[group, PAIRS] += pairs
    for level in range(cells.shape[1]):
        grid, a, b = 1 + group * cells.shape[1] + level, cells[earlier, level], cells[later, level]
        if a == 0 or 2 * used[ROUTES_USED] > len(routes):
            return
        slot = mix(a * 1_000_003 + grid, b << 7) & len(routes) - 1
        while routes[slot, FROM] != a or routes[slot, TO] != b or routes[slot, GRID] != grid:
            if routes[slot, GRID] == 0:
                routes[slot, GRID], routes[slot, FROM], routes[slot, TO] = grid, a, b
                used[ROUTES_USED] += 1
            else:
                slot = slot + 1 & len(routes) - 1
        before = routes[slot, COUNT]
        routes[slot, COUNT] += pairs
        if a != b:
            totals[group, ROUTES] += int(before == 0) - int(before + pairs == 0)


@step
def _insert(buckets: Ints, pool: Int32s, used: Ints, time: Ints, slot: int, row: int) -> None:
    bucket = buckets[slot]
    if bucket[STOP] == bucket[END]:
        size = bucket[STOP] - bucket[FIRST]
        if 2 * size >= bucket[END] - bucket[START]:
            bucket[START] = used[POOL_USED]
            bucket[END] = used[POOL_USED] = bucket[START] + 3 * size + 4
            if used[POOL_USED] > len(pool):
                return
        for i in range(size):
            pool[bucket[START] + i] = pool[bucket[FIRST] + i]
        bucket[FIRST], bucket[STOP] = bucket[START], bucket[START] + size
    at = _bisect(pool, time, bucket[FIRST], bucket[STOP], time[row] + 1)
    for i in range(bucket[STOP], at, -1):
        pool[i] = pool[i - 1]
    pool[at] = row
    bucket[STOP] += 1


@step
def _remove(buckets: Ints, pool: Int32s, time: Ints, slot: int, row: int) -> None:
    bucket = buckets[slot]
    at = _bisect(pool, time, bucket[FIRST], bucket[STOP], time[row])
    while pool[at] != row:
        at += 1
    for i in range(at, bucket[FIRST], -1):
        pool[i] = pool[i - 1]
    bucket[FIRST] += 1


@kernel
def walk(
    moves: Int32s,
    kinds: NDArray[np.int8],
    xyz: Floats,
    time: Ints,
    groups: Int32s,
    scales: Floats,
    flat: bool,
    home: Int32s,
    cells: Ints,
    buckets: Ints,
    pool: Int32s,
    routes: Ints,
    totals: Ints,
    used: Ints,
) -> bool:
    """Apply moves: `row` enters and `~row` leaves. Given room in `kinds`, only class the rows instead.

    A group's `scales` are its reach, its span and its cell sides. `home` is 1 + a row's bucket, or 0.
    Returns False, leaving the index spoiled, if one of its tables is full.
    """
    for move in range(len(moves)):
        row = wide(max(moves[move], ~moves[move]))
        sign = 0 if len(kinds) else 1 if moves[move] >= 0 else -1
        group, moment = wide(groups[row]), time[row]
        reach, span = scales[group, 0], wide(scales[group, 1])
        x, y, z = xyz[row, 0], xyz[row, 1], xyz[row, 2]
        if sign < 0:
            _remove(buckets, pool, time, home[row] - 1, row)
            home[row] = 0
        elif cells[row, 0] == 0:
            for level in range(cells.shape[1]):
                if scales[group, 2 + level] > 0:
                    cells[row, level] = cell_key(x, y, z, scales[group, 2 + level], flat)

        # Half-cubes: the upper bits name the cube, and the last bit the side on which neighbours can lie.
        u, v, w = math.floor(x / reach), math.floor(y / reach), math.floor(z / reach)
        kind, twins, cube, address = ISOLATED, 0, wide(0), wide(-1)
        for corner in range(7, -1, -1):
            i = (u >> 1) + (corner & 1) * (2 * (u & 1) - 1)
            j = (v >> 1) + (corner >> 1 & 1) * (2 * (v & 1) - 1)
            k = (w >> 1) + (corner >> 2) * (2 * (w & 1) - 1)
            cube = mix(i * 0x2545F4914F6CDD1D + j * 0x1B03738712FAD5C9 + k * 0x5851F42D4C957F2D, group)
            slot = _slot(buckets, cube)
            while slot >= 0:
                crowd, stop = buckets[slot, ADDRESS] - 1, buckets[slot, STOP]
                if crowd >= 0 and xyz[crowd, 0] == x and xyz[crowd, 1] == y and xyz[crowd, 2] == z:
                    address = slot
                at = _bisect(pool, time, buckets[slot, FIRST], stop, moment - span)
                while at < stop and time[pool[at]] <= moment + span:
                    other, alike = wide(pool[at]), 1
                    gap = time[other] - moment
                    if crowd >= 0:  # all that are earlier, or simultaneous, or later, at once
                        limit = moment if gap < 0 else moment + 1 if gap == 0 else moment + span + 1
                        alike = _bisect(pool, time, at, stop, limit) - at
                    at += alike
                    squared = (xyz[other, 0] - x) ** 2 + (xyz[other, 1] - y) ** 2 + (xyz[other, 2] - z) ** 2
                    if squared > reach * reach:
                        continue
                    twins += squared == 0
                    if gap == 0:
                        totals[group, SIMULTANEOUS] += sign * alike
                    elif sign:
                        earlier, later = (other, row) if gap < 0 else (row, other)
                        _add_pairs(routes, totals, used, cells, group, earlier, later, sign * alike)
                    elif gap > 0:
                        kind = max(kind, ORIGINATOR)
                    else:
                        kind = max(kind, REPEAT if squared < SAME_PLACE**2 else NEAR_REPEAT)
                slot = buckets[slot, NEXT] - 1

        if sign == 0:
            kinds[move] = kind
        elif sign > 0:
            slot = _slot(buckets, cube)  # the last corner was the row's own cube
            used[BUCKETS_USED] += buckets[slot, KEY] == 0
            buckets[slot, KEY] = cube
            if address < 0 and twins >= CROWD:
                address = _slot(buckets, mix(cube, row))
                buckets[address, KEY], buckets[address, ADDRESS] = mix(cube, row), row + 1
                buckets[address, NEXT], buckets[slot, NEXT] = buckets[slot, NEXT], address + 1
                used[BUCKETS_USED] += 1
            slot = slot if address < 0 else address
            _insert(buckets, pool, used, time, slot, row)
            home[row] = slot + 1
            if used[0] > len(pool) or 2 * used[1] > len(buckets) or 2 * used[2] > len(routes):
                return False
    return True
