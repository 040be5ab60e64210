"""Where and when, as whole numbers: places to 12.5 m and times to the hour.

Whole numbers make every count exact, so no result depends on the order in which it was added up.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from models import units
from models.compiled import step
from models.geometry import Floats

METRES = 12.5  # one step of the lattice
BITS = 7  # a cell is a cube of 2**BITS steps
EDGE = (1 << BITS) - 1
HOURS_A_DAY = 24

# Numba compiles a function anew for each constant that it is given, unless that passes through this.
whole = cast(Callable[[int], int], np.int64)


class Mark(NamedTuple):
    """All incidents of one category at one lattice point in one hour. They count as one."""

    group: int
    hour: int
    x: int
    y: int
    z: int


@step
def mark_of(xyz: Floats, row: int, group: int, time: int) -> Mark:
    x, y, z = xyz[row, 0] / METRES, xyz[row, 1] / METRES, xyz[row, 2] / METRES
    return Mark(group + 0, time // units.HOUR, math.floor(x + 0.5), math.floor(y + 0.5), math.floor(z + 0.5))


@step
def cell_key(group: int, x: int, y: int, z: int) -> int:
    """The shelf of the cell whose corner is at (x, y, z). Fourteen bits an axis span the Earth."""
    return (group + 1) << 43 | (x >> BITS & 0x3FFF) << 28 | (y >> BITS & 0x3FFF) << 14 | z >> BITS & 0x3FFF


@step
def city_key(group: int) -> int:
    """The shelf of a category's city-wide counts."""
    return (group + 1) << 43 | 1 << 42


@step
def packed(mark: Mark) -> int:
    """A mark's place within its cell."""
    return (mark.x & EDGE) << 2 * BITS | (mark.y & EDGE) << BITS | mark.z & EDGE


@step
def unpacked(place: int) -> tuple[int, int, int]:
    return place >> 2 * BITS, place >> BITS & EDGE, place & EDGE


@step
def cell_near(mark: Mark, reach: int, corner: int) -> tuple[int, int, int, int]:
    """One of the eight cells around a mark: its key, or 0 if out of reach, and its corner less the mark.

    `reach` is at most half a cell.
    """
    x, across_x = _side(mark.x, corner & 1)
    y, across_y = _side(mark.y, corner & 2)
    z, across_z = _side(mark.z, corner & 4)
    within = across_x * across_x + across_y * across_y + across_z * across_z <= reach * reach
    return within * cell_key(mark.group, mark.x + x, mark.y + y, mark.z + z), x, y, z


@step
def _side(value: int, other: int) -> tuple[int, int]:
    """Along one axis: the start of the value's own cell or the nearer next one, and how far off that is."""
    inside = value & EDGE
    if not other:
        return -inside, 0
    if 2 * inside < EDGE:
        return -inside - EDGE - 1, inside + 1
    return EDGE + 1 - inside, EDGE + 1 - inside
