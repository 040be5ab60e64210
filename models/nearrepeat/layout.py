"""A fixed set of incidents sorted by cell, with the pairs of cells that are near enough to share a pair."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from models.errors import InputError
from models.geometry import Floats
from models.nearrepeat.buckets import mix, wide
from models.nearrepeat.cells import ROW_SHIFT, Ints

MAX_LINKS = 5_000_000


class Layout(NamedTuple):
    xyz: Floats  # (3, n); within a cell, incidents at one point are side by side
    time: Ints
    keys: Ints  # of the cells, ascending
    starts: Ints  # cell c holds incidents starts[c]:starts[c + 1]
    links: Ints  # rows of (a, b) with a < b, ascending: cells whose incidents may be within reach


def lay_out(xyz: Floats, time: Ints, cells: Ints, side: float, reach: float) -> Layout:
    """Sort incidents, of which there must be at least one, given each one's cell."""
    order = np.argsort(_sort_keys(xyz, cells))
    layout = Layout(*_gather(xyz, time, cells, order, math.ceil(1.01 * reach / side), reach))
    if len(layout.links) > MAX_LINKS:
        raise InputError(
            f"cells of {side:g} m with a radius of {reach:g} m give over {MAX_LINKS:,} pairs of cells; "
            "choose larger cells or a smaller radius"
        )
    return layout


@njit(cache=True, nogil=True)
def _sort_keys(xyz: Floats, cells: Ints) -> Ints:
    """The cell in the upper bits, and a hash of the point in those that are left."""
    low = high = cells[0]
    for cell in cells:
        low, high = min(low, cell), max(high, cell)
    spare = 62
    while (high - low) >> (62 - spare):
        spare -= 1
    bits = xyz.view(np.int64)
    keys = np.empty(len(cells), np.int64)
    for i in range(len(cells)):
        point = mix(mix(mix(wide(0), bits[i, 0]), bits[i, 1]), bits[i, 2])
        keys[i] = (cells[i] - low) << spare | point & (1 << spare) - 1
    return keys


@njit(cache=True, nogil=True)
def _gather(
    xyz: Floats, time: Ints, cells: Ints, order: Ints, rows_apart: int, reach: float
) -> tuple[Floats, Ints, Ints, Ints, Ints]:
    size = len(order)
    points, times = np.empty((3, size)), np.empty(size, np.int64)
    keys, starts = np.empty(size, np.int64), np.empty(size + 1, np.int64)
    low, high = np.empty((size, 3)), np.empty((size, 3))  # the box around each cell's incidents
    count = 0
    for i in range(size):
        row = order[i]
        new = count == 0 or cells[row] != keys[count - 1]
        if new:
            keys[count], starts[count] = cells[row], i
            count += 1
        times[i] = time[row]
        for axis in range(3):
            points[axis, i] = value = xyz[row, axis]
            low[count - 1, axis] = value if new else min(low[count - 1, axis], value)
            high[count - 1, axis] = value if new else max(high[count - 1, axis], value)
    starts[count] = size

    links = np.empty((min(count * (2 * rows_apart + 3) ** 2 // 2, MAX_LINKS) + 1, 2), np.int64)
    found = a = 0
    while a < count and found <= MAX_LINKS:
        b = a + 1
        while b < count and (keys[b] >> ROW_SHIFT) - (keys[a] >> ROW_SHIFT) <= rows_apart:
            squared = 0.0
            for axis in range(3):
                squared += max(0.0, max(low[a, axis] - high[b, axis], low[b, axis] - high[a, axis])) ** 2
            if squared <= reach * reach and found < len(links):
                links[found, 0], links[found, 1] = a, b
                found += 1
            b += 1
        a += 1
    return points, times, keys[:count], starts[: count + 1], links[:found]
