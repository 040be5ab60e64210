"""A fixed square grid that depends on nothing but its side, so every command and worker has the same one.

On the Earth, rows run along parallels. Rows are gathered in belts, some 150 km tall at 40 degrees, and each
belt has a whole number of columns. So cells face north, close at the date line, and are square to 1% except
within a few cells of a pole. In a projected plane, cells start at the plane's origin.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models.geometry import ECCENTRICITY_SQUARED, EQUATOR_RADIUS, Floats, on_earth
from models.incidents import IncidentTable

Ints = NDArray[np.int64]

ROW_SHIFT = 32  # a cell's key is its row, then its column
ORIGIN = 1 << 30  # added to rows and columns, which keeps them positive
EQUATOR_TO_POLE = 10_001_965.729
BELT = math.log(0.98)  # parallels shrink by 2% across a belt


@njit(cache=True)
def _row_height(side: float) -> float:
    """In radians of rectifying latitude, which is proportional to distance from the equator."""
    return math.pi / 2 / round(EQUATOR_TO_POLE / side)


@njit(cache=True)
def _latitude(rectifying: float) -> float:
    return rectifying + 2.518827e-3 * math.sin(2 * rectifying) + 3.701e-6 * math.sin(4 * rectifying)


@njit(cache=True)
def _columns(row: int, side: float) -> int:
    cosine = math.cos(_latitude((row + 0.5) * _row_height(side)))
    parallel = cosine / math.sqrt(1 - ECCENTRICITY_SQUARED * (1 - cosine * cosine))
    belt = math.floor(math.log(max(parallel, 1e-12)) / BELT)
    return max(1, round(2 * math.pi * EQUATOR_RADIUS * math.exp((belt + 0.5) * BELT) / side))


@njit(cache=True)
def cell_key(x: float, y: float, z: float, side: float, flat: bool) -> int:
    if flat:
        # A point on a grid line stays on its side of it, despite rounding in the projection.
        row, column = math.floor(y / side + 1e-8), math.floor(x / side + 1e-8)
    else:
        lat = math.atan2(z, (1 - ECCENTRICITY_SQUARED) * math.sqrt(x * x + y * y))
        rectifying = lat - 2.518827e-3 * math.sin(2 * lat) + 2.644e-6 * math.sin(4 * lat)
        row = math.floor(rectifying * (1 - 1e-15) / _row_height(side))
        columns = _columns(row, side)
        column = math.floor((math.atan2(y, x) / (2 * math.pi) + 0.5) * columns) % columns
    return (row + ORIGIN) << ROW_SHIFT | (column + ORIGIN)


@njit(cache=True, nogil=True)
def cell_keys(xyz: Floats, side: float, flat: bool) -> Ints:
    keys = np.empty(len(xyz), np.int64)
    for i in range(len(xyz)):
        keys[i] = cell_key(xyz[i, 0], xyz[i, 1], xyz[i, 2], side, flat)
    return keys


@njit(cache=True)
def _degrees(rows: Ints, columns: Ints, side: float, east: float, north: float) -> Floats:
    points = np.empty((len(rows), 2))
    for i in range(len(rows)):
        points[i, 0] = (columns[i] + east) / _columns(rows[i], side) * 360 - 180
        points[i, 1] = math.degrees(_latitude((rows[i] + north) * _row_height(side)))
    return points


def is_flat(table: IncidentTable) -> bool:
    return table.space is not on_earth


class CellGrid:
    """The cells of one side, in the space of a table.

    >>> table = IncidentTable.of(lon=[179.9999], lat=[-16.8], time=[0])
    >>> grid = CellGrid(table, 500)
    >>> grid.points(grid.keys(table.xyz)).round(3).tolist()
    [[179.998, -16.801]]
    """

    def __init__(self, table: IncidentTable, side: float) -> None:
        self.table, self.side, self.flat = table, float(side), is_flat(table)

    def keys(self, xyz: Floats) -> Ints:
        return cell_keys(xyz, self.side, self.flat)

    def points(self, keys: Ints, east: float = 0.5, north: float = 0.5) -> Floats:
        """[lon, lat] of the point that lies the given fractions across each cell: by default its centre."""
        rows, columns = (keys >> ROW_SHIFT) - ORIGIN, (keys & (1 << ROW_SHIFT) - 1) - ORIGIN
        if not self.flat or not len(keys):
            return _degrees(rows, columns, self.side, float(east), float(north))
        return unproject(self.table, np.column_stack([columns + east, rows + north]) * self.side)

    def outlines(self, keys: Ints) -> Floats:
        """Each cell's closed ring of [lon, lat], anticlockwise."""
        return np.stack([self.points(keys, *at) for at in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))], axis=1)


def unproject(table: IncidentTable, goal: Floats) -> Floats:
    """[lon, lat] of points in a table's plane, by Newton's method from one of its incidents."""

    def project(points: Floats) -> Floats:
        return table.space(points[:, 0].copy(), points[:, 1].copy())[:, :2]

    start = int(table.alive.argmax())
    points = np.tile([table.lon[start], table.lat[start]], (len(goal), 1))
    for _ in range(6):
        here = project(points)
        slopes = np.stack([project(points + step) - here for step in np.eye(2) * 1e-6], axis=2) / 1e-6
        points += np.linalg.solve(slopes, (goal - here)[..., None])[..., 0]
    return points
