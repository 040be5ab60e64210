"""A projected coordinate system, in which batch commands measure."""

import numpy as np
from pyproj import CRS, Proj, Transformer
from pyproj.exceptions import CRSError

from models.errors import InputError
from models.geometry import Floats


class Plane:
    """A `Space` that gives back exactly the coordinates that a file held, in metres.

    >>> plane = Plane("EPSG:26971")
    >>> plane(*plane.to_lon_lat(np.array([350353.25]), np.array([578924.5]))).tolist()
    [[350353.25, 578924.5, 0.0]]
    """

    def __init__(self, name: str) -> None:
        try:
            self._crs = CRS.from_user_input(name)
        except CRSError:
            raise InputError(f"unknown coordinate system {name!r}; use a code such as EPSG:26971") from None
        if not (self._crs.is_projected or self._crs.is_geographic):
            raise InputError(f"{name} ({self._crs.name}) is not a map's coordinate system")
        self.name = self._crs.name
        self.projected = self._crs.is_projected
        self._metres = self._crs.axis_info[0].unit_conversion_factor
        self._transformer = Transformer.from_crs(self._crs, "EPSG:4326", always_xy=True)
        # A round trip through degrees moves a point a little, which is enough to cross a band's edge.
        self._read: list[tuple[np.ndarray, np.ndarray]] = []

    def to_lon_lat(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        lon, lat = self._transformer.transform(x, y)
        known = np.isfinite(lon) & np.isfinite(lat)
        self._read.append((lon[known] + 1j * lat[known], x[known] + 1j * y[known]))
        return lon, lat

    def __call__(self, lon: Floats, lat: Floats) -> Floats:
        wanted = np.ravel(lon + 1j * np.asarray(lat))
        points = np.zeros(len(wanted), complex)
        found = np.zeros(len(wanted), bool)
        if self._read and sum(len(places) for places, _ in self._read):
            places, originals = map(np.concatenate, zip(*self._read, strict=True))
            places, first = np.unique(places, return_index=True)
            self._read = [(places, originals[first])]
            at = np.searchsorted(places, wanted).clip(max=len(places) - 1)
            found, points = places[at] == wanted, originals[first[at]]
        others = wanted[~found]
        points.real[~found], points.imag[~found] = self._transformer.transform(
            others.real.copy(), others.imag.copy(), direction="INVERSE"
        )
        xyz = np.stack([points.real, points.imag, np.zeros(len(points))], axis=-1) * self._metres
        return xyz.reshape(*np.shape(lon), 3)

    def stretch(self, lon: float, lat: float) -> float:
        """Metres in the plane for each metre on the ground."""
        return float(Proj(self._crs).get_factors(lon, lat).areal_scale) ** 0.5

    def covers(self, lon: float, lat: float) -> bool:
        """Whether a place is in or near the area that the system was made for."""
        area = self._crs.area_of_use
        if area is None:
            return True
        margin = 3
        width = (area.east - area.west) % 360 or 360
        inside = (lon - area.west + margin) % 360 <= width + 2 * margin
        return inside and area.south - margin <= lat <= area.north + margin
