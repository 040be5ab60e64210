"""An area as people name one: a circle, polygons in GeoJSON, or the incidents' own `area`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import shapely

from models.errors import InputError
from models.geometry import Floats, LocalPlane, on_earth
from models.incidents import IncidentTable, fold

_NUMBER = r"\s*([-+]?\d+(?:\.\d*)?)\s*"
_CIRCLE = re.compile(",".join([_NUMBER] * 3))
JUST_OUTSIDE = 1e-6  # metres


def metres_outside(table: IncidentTable, area: Any, reach: float) -> Floats:
    """How far each incident is from the area: 0 inside it, and possibly infinity beyond `reach`.

    `area` is `(lon, lat, metres)` or the same as text; GeoJSON, or its path; or the name of an area.
    """
    if isinstance(area, str) and (circle := _CIRCLE.fullmatch(area)):
        area = tuple(map(float, circle.groups()))
    if isinstance(area, tuple | list):
        if len(area) != 3 or not (abs(area[0]) <= 180 and abs(area[1]) <= 90 and area[2] > 0):
            raise InputError("a circle is a longitude, a latitude and a radius in metres")
        away = np.linalg.norm(on_earth(table.lon, table.lat) - on_earth(area[0], area[1]), axis=1)
        return np.maximum(away - area[2], 0)
    if isinstance(area, os.PathLike) or (isinstance(area, str) and area.lower().endswith("json")):
        try:
            area = msgspec.json.decode(Path(area).read_text(encoding="utf-8-sig"))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{area} is not GeoJSON: {error}") from None
        return _from_polygons(table, area, reach)
    if isinstance(area, Mapping) or hasattr(area, "__geo_interface__"):
        return _from_polygons(table, getattr(area, "__geo_interface__", area), reach)
    return _from_name(table, str(area), reach)


def _from_polygons(table: IncidentTable, geojson: Any, reach: float) -> Floats:
    try:
        read = shapely.from_geojson(msgspec.json.encode(geojson))
    except shapely.errors.GEOSException as error:
        raise InputError(f"the area is not GeoJSON: {error}") from None
    parts = shapely.make_valid(shapely.get_parts(read), method="structure", keep_collapsed=False)
    parts = parts[shapely.area(parts) > 0]
    corners = shapely.get_coordinates(parts)
    if not len(parts) or (np.abs(corners) > (180, 90)).any():
        raise InputError("the area's GeoJSON must hold polygons, in longitude and latitude")
    plane = LocalPlane.around(*corners.T)
    flat = shapely.transform(parts, lambda degrees: np.column_stack(plane.to_metres(*degrees.T)))
    shape = shapely.union_all(shapely.make_valid(flat))
    shapely.prepare(shape)
    x, y = plane.to_metres(table.lon, table.lat)
    outside = np.where(shapely.intersects_xy(shape, x, y), 0, np.inf)
    near = (outside > 0) & shapely.intersects_xy(shape.buffer(1.1 * reach), x, y)
    outside[near] = shapely.distance(shape, shapely.points(x[near], y[near]))
    return outside


def _from_name(table: IncidentTable, name: str, reach: float) -> Floats:
    """A name has no outline, so distance is to the nearest of the incidents that bear it."""
    from scipy.spatial import KDTree

    codes = [code for code, known in enumerate(table.areas.names) if fold(known) == fold(name)]
    inside = np.isin(table.rows["area"], codes)
    if not inside.any():
        names = ", ".join(sorted(table.areas.names)[:30]) or "the incidents have none"
        raise InputError(f"{name!r} is not LON,LAT,METRES, a .geojson file or the name of an area ({names})")
    away = KDTree(table.xyz[inside]).query(table.xyz, distance_upper_bound=reach + 1)[0]
    return np.where(inside, 0, np.maximum(away, JUST_OUTSIDE))
