"""Longitudes and latitudes from whichever coordinates a table has."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from models.errors import InputError
from models.geometry import Floats
from streams.files.columns import AXES, DEGREES, POINTS, matches, missing, pairs
from streams.files.numbers import to_numbers

if TYPE_CHECKING:
    from streams.files.planes import Plane

_NUMBER = r"([-+]?\d+(?:\.\d+)?)"
_EAST_FIRST = rf'(?i)(?:POINT ?\(|"coordinates": ?\[) ?{_NUMBER}[, ]+{_NUMBER}'  # WKT and GeoJSON
_NORTH_FIRST = (
    rf"(?:^|\() ?{_NUMBER}°?, ?{_NUMBER}°? ?\)?$"  # "(41.93, -87.70)", as portals and web maps write
)


class Places(NamedTuple):
    columns: dict[str, str]
    x: Floats  # NaN where a row has none
    y: Floats
    named_degrees: bool

    def sound(self) -> tuple[Floats, Floats]:
        kept = np.isfinite(self.x) & np.isfinite(self.y) & ((self.x != 0) | (self.y != 0))
        return self.x[kept], self.y[kept]

    def in_degrees(self) -> bool:
        x, y = self.sound()
        return not len(x) or bool(np.median(np.maximum(abs(x), abs(y))) <= 180)

    def in_plane(self) -> bool:
        """Small numbers under a name like X are degrees if they lie as close together as a city's do."""
        x, y = self.sound()
        compact = len(x) and np.median(abs(x - np.median(x)) + abs(y - np.median(y))) < 1 and (x % 1).any()
        return not self.in_degrees() or not (self.named_degrees or compact)


def read_places(frame: pl.DataFrame, chosen: dict[str, str], plane: "Plane | None") -> Places:
    """The best pair of coordinates, in degrees: the plane's own if there is one, or else true degrees."""
    projected = bool(plane and plane.projected)
    seen: list[Places] = []
    for places in _candidates(frame, chosen):
        if len(places.sound()[0]) and (places.in_plane() if projected else places.in_degrees()):
            break
        seen.append(places)
    else:
        if not seen:
            raise missing("lat" if any(matches(frame.columns, DEGREES[0][0])) else "lon", frame.columns)
        places = max(seen, key=lambda places: len(places.sound()[0]) > 0)
    names = " and ".join(places.columns.values())
    if plane and (places.in_plane() or not projected):
        return _unprojected(places, plane, names)
    x, y = places.sound()
    if not places.in_degrees():
        raise InputError(
            f"{names} hold projected coordinates such as ({x[0]:.0f}, {y[0]:.0f}), not degrees of longitude "
            "and latitude; name their system with --crs, as in --crs EPSG:26971"
        )
    if len(x) and looks_swapped(float(np.median(x)), float(np.median(y)), bool(chosen.get("lon"))):
        raise InputError(
            f"longitude and latitude look swapped: {names} give a latitude of {np.median(y):.2f}. "
            "Say which is which with --column lon=NAME --column lat=NAME"
        )
    return places


def looks_swapped(lon: float, lat: float, stated: bool = False) -> bool:
    """Whether a place is off the globe or in Antarctica, and would be somewhere inhabited if turned round."""
    return -56 < lon < 72 and (abs(lat) > 90 or (lat < -60 and not stated))


def _unprojected(places: Places, plane: "Plane", names: str) -> Places:
    lon, lat = plane.to_lon_lat(places.x, places.y)
    unplaced = (places.x == 0) & (places.y == 0)
    lon[unplaced] = lat[unplaced] = 0
    blank = np.isnan(places.x) | np.isnan(places.y)
    lon[blank] = lat[blank] = np.nan
    result = Places(places.columns, lon, lat, True)
    x, y = result.sound()
    if len(x) and not plane.covers(float(np.median(x)), float(np.median(y))):
        raise InputError(
            f"{names} fall at longitude {np.median(x):.1f}, latitude {np.median(y):.1f}, outside the area "
            f"of {plane.name}; check --crs, its unit (metres or feet), and whether the axes are swapped"
        )
    return result


def _candidates(frame: pl.DataFrame, chosen: dict[str, str]) -> Iterator[Places]:
    def pair(east: str, north: str) -> Places:
        degrees = any(pairs([east, north], DEGREES))
        x, y = (_coordinates(frame[column], degrees) for column in (east, north))
        return Places({"lon": east, "lat": north}, x, y, degrees)

    # A GeoJSON feature's own point comes before anything that its properties say.
    found = list(dict.fromkeys(pairs(frame.columns, AXES[:1] + DEGREES + AXES)))
    if "point" in chosen:
        yield _points(frame[chosen["point"]])
    elif "lon" in chosen or "lat" in chosen:
        east, north = (
            chosen.get(field) or next(matches(frame.columns, " ".join(p[axis] for p in DEGREES + AXES)), None)
            for axis, field in enumerate(("lon", "lat"))
        )
        if not east or not north or east == north:
            raise missing("lat" if "lon" in chosen else "lon", frame.columns)
        yield pair(east, north)
    else:
        yield from (pair(east, north) for east, north in found)
        for column in matches(frame.columns, POINTS + " newgeoreferencedcolumn location1"):
            if len((places := _points(frame[column])).sound()[0]):
                yield places


def _coordinates(cells: pl.Series, degrees: bool) -> Floats:
    if cells.head(100).str.contains("(?i)[°NSEW]$").any():  # 75.16° W
        plain = cells.str.strip_chars_end("°NSEWnsew ")
        cells = ("-" + plain).zip_with(cells.str.contains("(?i)[SW]$").fill_null(False), plain)
    return to_numbers(cells, small=degrees).to_numpy().copy()


def _points(cells: pl.Series) -> Places:
    east_first, north_first = (
        cells.str.extract_groups(pattern).struct.unnest().cast(pl.Float64, strict=False).to_numpy()
        for pattern in (_EAST_FIRST, _NORTH_FIRST)
    )
    if not any(matches([cells.name], "lonlat coordinates")):
        north_first = north_first[:, ::-1]
    x, y = np.where(np.isnan(east_first), north_first, east_first).T.copy()
    return Places({"point": cells.name}, x, y, False)
