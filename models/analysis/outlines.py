"""Outlines of sets of places, as GeoJSON geometries."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from models.geometry import Floats
from models.incidents import Rows

METRES_PER_DEGREE = 111_200
DECIMALS = 6  # about 10 cm
CONCAVE_FROM = 20  # places; with fewer, a concave hull shows accidents of sampling rather than a shape
WORLD = shapely.box(-180, -90, 180, 90)


def wrapped(lon: Floats) -> Floats:
    """Longitudes, or differences of them, brought within 180 degrees of zero."""
    return (lon + 180) % 360 - 180


def outlines(lon: Floats, lat: Floats, sets: Rows, margin: float) -> list[dict[str, Any]]:
    """For each set, a valid polygon about `margin` metres outside its places. `sets` ascends from 0.

    One that crosses the date line is cut there into a MultiPolygon, as RFC 7946 asks.

    >>> [shape["type"] for shape in outlines(np.array([10, 180.0]), np.array([78, 0.0]), np.arange(2), 50)]
    ['Polygon', 'MultiPolygon']
    """
    if not len(sets):
        return []
    _, first, size = np.unique(sets, return_index=True, return_counts=True)
    origin = np.column_stack([lon[first], lat[first]])
    # Each set gets its own stretch of degrees into metres. Being linear, it keeps polygons valid.
    stretch = np.full(origin.shape, float(METRES_PER_DEGREE))
    stretch[:, 0] *= np.maximum(np.cos(np.radians(origin[:, 1])), 1e-4)
    metres = np.column_stack([wrapped(lon - origin[sets, 0]), lat - origin[sets, 1]]) * stretch[sets]
    # A path through the places has their hull, and is far cheaper to build than as many points.
    twice = np.repeat(np.arange(len(sets)), np.where(size[sets] == 1, 2, 1))
    paths = shapely.linestrings(metres[twice], indices=sets[twice])
    hulls = shapely.convex_hull(paths)
    large = (size >= CONCAVE_FROM) & (shapely.area(hulls) > margin**2)
    hulls[large] = shapely.concave_hull(paths[large], ratio=0.4)
    rings = shapely.get_exterior_ring(shapely.buffer(hulls, margin, quad_segs=3))
    corners, owner = shapely.get_coordinates(rings, return_index=True)
    # Buffers wind clockwise, and GeoJSON the other way.
    ends = np.cumsum(np.bincount(owner))
    starts = np.append(0, ends[:-1])
    backwards = (starts + ends - 1)[owner] - np.arange(len(owner))
    corners = (corners / stretch[owner] + origin[owner])[backwards]
    rounded = corners.round(DECIMALS)
    listed = rounded.tolist()
    shapes: list[dict[str, Any]] = [
        {"type": "Polygon", "coordinates": [listed[start:end]]}
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]
    for index in _needing_repair(rounded, owner):
        shapes[index] = on_the_map(shapely.Polygon(corners[starts[index] : ends[index]]))
    return shapes


def on_the_map(shape: shapely.Geometry) -> dict[str, Any]:
    """An area as GeoJSON, with any part beyond the date line moved to the other side."""
    shape = shapely.make_valid(shape, method="structure", keep_collapsed=False)
    copies = [shapely.transform(shape, lambda xy, by=by: xy + np.array([by, 0])) for by in (-360, 0, 360)]
    parts = shapely.get_parts(shapely.intersection(copies, WORLD))
    whole = shapely.union_all(parts[shapely.area(parts) > 0], grid_size=10**-DECIMALS)
    return shapely.geometry.mapping(shapely.orient_polygons(whole))


def _needing_repair(corners: Floats, owner: Rows) -> NDArray[np.intp]:
    """The rings that leave the map, or that rounding has made to cross themselves."""
    bad = ~shapely.is_simple(shapely.linearrings(corners, indices=owner))
    bad[owner[(np.abs(corners) > (180, 90)).any(axis=1)]] = True
    return np.flatnonzero(bad)
