"""Beats: named polygons, so that routes and silences can speak of areas that the feed does not name."""

from pathlib import Path

import msgspec
import shapely
from shapely.geometry import shape

from models.errors import InputError


class Beats:
    def __init__(self, path: str, name_property: str) -> None:
        try:
            features = msgspec.json.decode(Path(path).read_text(encoding="utf-8-sig"))["features"]
            outlines = [shape(feature["geometry"]) for feature in features]
            names = [(feature["properties"] or {}).get(name_property) for feature in features]
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            shapely.errors.ShapelyError,
        ) as error:
            raise InputError(
                f"cannot read the beats in {path} as a GeoJSON FeatureCollection: {error}"
            ) from None
        if not outlines:
            raise InputError(f"{path} holds no beats")
        for number, (outline, name) in enumerate(zip(outlines, names, strict=True), 1):
            if name is None:
                raise InputError(
                    f"beat {number} in {path} has no {name_property!r}; "
                    "set alerting.beat_name to the property that names a beat"
                )
            if outline.geom_type not in ("Polygon", "MultiPolygon"):
                raise InputError(f"beat {number} in {path} is a {outline.geom_type}, not a polygon")
            west, south, east, north = outline.bounds
            if not (max(-west, east) <= 180 and max(-south, north) <= 90):
                raise InputError(f"beat {number} in {path} is not in longitude and latitude (WGS 84)")
        # GIS programs save a whole number as 9.0 if the column is of real numbers.
        self._names = [f"{name:.15g}" if isinstance(name, float) else str(name) for name in names]
        self._tree = shapely.STRtree(shapely.make_valid(outlines))

    def at(self, lon: float, lat: float) -> tuple[str, ...]:
        """The beats that hold a place. One on a border is in both."""
        found = self._tree.query(shapely.Point(lon, lat), predicate="intersects")
        return tuple(sorted({self._names[index] for index in found}))
