"""Places as points in three dimensions, where plain Euclidean distance is ground distance.

A straight line between two points on the WGS 84 ellipsoid is shorter than the way over the ground by
one part in a million at 30 km and by 0.1% at 990 km. Poles and the date line need no special case.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# Turns longitudes and latitudes into an (n, 3) array of metres: the Earth, or a projected plane at z = 0.
Space = Callable[[Floats, Floats], Floats]

EQUATOR_RADIUS = 6_378_137.0
ECCENTRICITY_SQUARED = 6.69437999014e-3


def on_earth(lon: ArrayLike, lat: ArrayLike) -> Floats:
    """Earth-centred coordinates in metres.

    >>> a, b = on_earth([179.999, -179.999], [0.0, 0.0])
    >>> round(float(np.linalg.norm(a - b)), 1)
    222.6
    """
    return np.stack(earth_axes(lon, lat), axis=-1)


def earth_axes(lon: Any, lat: Any) -> tuple[Any, Any, Any]:
    """The three coordinates of `on_earth`. Numba also compiles this, for one place at a time."""
    east, north = np.radians(lon), np.radians(lat)
    rise = np.sin(north)
    normal = EQUATOR_RADIUS / np.sqrt(1 - ECCENTRICITY_SQUARED * rise * rise)
    ring = normal * np.cos(north)
    return ring * np.cos(east), ring * np.sin(east), normal * (1 - ECCENTRICITY_SQUARED) * rise


def to_lon_lat(xyz: Floats) -> tuple[Floats, Floats]:
    """The inverse of `on_earth`, for points on or near the ground, such as a mean of nearby points."""
    x, y, z = xyz[..., 0], xyz[..., 1], xyz[..., 2]
    lat = np.arctan2(z, (1 - ECCENTRICITY_SQUARED) * np.hypot(x, y))
    return np.degrees(np.arctan2(y, x)), np.degrees(lat)


class LocalPlane:
    """Metres east and north of a centre, on the plane that touches the Earth there.

    For grids, outlines and maps of one city: lengths are right to 0.1% within 280 km of the centre.

    >>> plane = LocalPlane(-75.16, 39.95)
    >>> lon, lat = plane.to_lon_lat(np.array([300.0]), np.array([-400.0]))
    >>> [round(float(v[0]), 3) for v in plane.to_metres(lon, lat)]
    [300.0, -400.0]
    """

    def __init__(self, lon: float, lat: float) -> None:
        self.lon, self.lat = lon, lat
        east, north = np.radians(lon), np.radians(lat)
        self._origin = on_earth(lon, lat)
        self._east = np.array([-np.sin(east), np.cos(east), 0.0])
        self._north = np.array([-np.sin(north) * np.cos(east), -np.sin(north) * np.sin(east), np.cos(north)])
        self._up = np.cross(self._east, self._north)

    @classmethod
    def around(cls, lon: ArrayLike, lat: ArrayLike) -> "LocalPlane":
        """A plane centred on the middle of some places; a few stray ones do not move it."""
        centre_lon, centre_lat = to_lon_lat(np.median(on_earth(lon, lat), axis=0))
        return cls(float(centre_lon), float(centre_lat))

    def to_metres(self, lon: ArrayLike, lat: ArrayLike) -> tuple[Floats, Floats]:
        offset = on_earth(lon, lat) - self._origin
        return (offset * self._east).sum(axis=-1), (offset * self._north).sum(axis=-1)

    def to_lon_lat(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        x, y = np.asarray(x)[..., None], np.asarray(y)[..., None]
        drop = (x * x + y * y) / (2 * EQUATOR_RADIUS)
        return to_lon_lat(self._origin + x * self._east + y * self._north - drop * self._up)
