"""The geographic profile of a series: where to search first for the offender's base."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from models.analysis.outlines import DECIMALS, on_the_map, wrapped
from models.errors import InputError
from models.geometry import Floats, LocalPlane, on_earth
from models.units import DAY

FEWEST_SITES = 2
MOST_SITES = 2000
WIDEST = 280_000  # metres from the middle of a series, within which its plane is true
SMALLEST_SPREAD = 50.0  # metres: addresses are not known better than this
SHARES = (0.25, 0.5, 0.75)

BUFFER = 0.4  # of the series' spread: trips shorter than this may be avoided
# How far this offender travels is unknown, so several curves are tried, each counting as well as it fits.
# A curve is its width in spreads, the power by which far trips fall off, and the depth of the buffer zone.
CURVES = np.array([(0.4, 4, 0), (0.9, 4, 0.3), (1.8, 4, 0.3), (1.1, 16, 0.9), (1.7, 16, 0.9)])
NEAR_REPEAT = 500, 14 * DAY  # metres and time
TEMPER = 0.8  # offences of one series are not independent, so each counts for a little less than one


class Profile:
    """How likely each cell of a grid over a series is to hold its base. The cells sum to one.

    Each offence lends a cell the chance of a trip that long: low within a buffer zone, then decaying.

    >>> profile = Profile([-75.01, -74.99, -75.0, -75.0], [40.0, 40.0, 40.01, 39.99])
    >>> [round(value, 2) for value in profile.peak], profile.hit_score(-75, 40) < 0.05
    ([-75.0, 40.0], True)
    """

    def __init__(
        self,
        lon: ArrayLike,
        lat: ArrayLike,
        time: ArrayLike | None = None,
        *,
        cells: int = 100,
        buffer: float | None = None,
    ) -> None:
        places = np.column_stack([lon, lat]).astype(float)
        if not (np.abs(places) <= (180, 90)).all():
            raise InputError("every offence needs a longitude within ±180 and a latitude within ±90")
        # Returning to an address says that it is a good target, and nothing more about the base.
        self.sites, first = np.unique(places, axis=0, return_index=True)
        if not FEWEST_SITES <= len(first) <= MOST_SITES:
            raise InputError(
                f"a profile needs {FEWEST_SITES} to {MOST_SITES:,} distinct places, and this series has "
                f"{len(first):,}"
            )
        if np.ptp(on_earth(*self.sites.T), axis=0).max() > 2 * WIDEST:
            raise InputError(f"the series is over {2 * WIDEST // 1000} km across; check its coordinates")
        self.plane = LocalPlane.around(*self.sites.T)
        x, y = self.plane.to_metres(*self.sites.T)
        weights = np.ones(len(x)) if time is None else _near_repeat_weights(x, y, np.asarray(time)[first])
        away = np.hypot(x - _median(x, weights), y - _median(y, weights))
        self.spread = max(_median(away, weights), SMALLEST_SPREAD)
        self.buffer = BUFFER * self.spread if buffer is None else buffer
        # The grid takes in the offences with a margin, but not a stray one so far off as to coarsen it.
        reach = min(np.abs([x, y]).max(), max(5 * self.spread, 5000)) + max(self.spread, self.buffer)
        self.edges = np.linspace(-reach, reach, cells + 1)
        self.cell = float(self.edges[1] - self.edges[0])
        self.centres = self.edges[:-1] + self.cell / 2
        self.probability = self._surface(x, y, TEMPER * weights)  # rows run north, columns east

    def _surface(self, x: Floats, y: Floats, weights: Floats) -> Floats:
        spread, tail, depth = CURVES.T[:, :, None, None]
        width = (spread * self.spread) ** 2 * (tail - 2) / 2
        log = np.zeros((len(CURVES), len(self.centres), len(self.centres)))
        for east, north, weight in zip(x, y, weights, strict=True):
            squared = (self.centres - east) ** 2 + ((self.centres - north) ** 2)[:, None]
            log -= weight * tail / 2 * np.log1p(squared / width)
            if self.buffer:
                log += weight * np.log1p(-depth * np.exp(-squared / self.buffer**2))
        # Each curve is scaled to about unit volume, or the widest would always win.
        area = (spread * self.spread) ** 2
        log -= weights.sum() * np.log(area * (1 - depth * self.buffer**2 / (self.buffer**2 + area)))
        surface = np.exp(log - log.max()).sum(axis=0)
        return surface / surface.sum()

    @property
    def peak(self) -> tuple[float, float]:
        """Longitude and latitude of the likeliest cell."""
        row, column = np.unravel_index(self.probability.argmax(), self.probability.shape)
        lon, lat = self.plane.to_lon_lat(self.centres[column], self.centres[row])
        return round(float(lon), DECIMALS), round(float(lat), DECIMALS)

    def hit_score(self, lon: float, lat: float, surface: Floats | None = None) -> float:
        """The share of the grid searched, best cells first, on reaching a place; 1 if it is off the grid."""
        surface = self.probability if surface is None else surface
        column, row = np.searchsorted(self.edges, self.plane.to_metres(lon, lat)) - 1
        if min(row, column) < 0 or max(row, column) >= len(surface):
            return 1.0
        return float((surface >= surface[row, column]).mean())

    def geojson(self, shares: tuple[float, ...] = SHARES) -> dict[str, Any]:
        """Nested search areas, best first: the fewest cells that hold each share of the probability."""
        ranked = np.sort(self.probability, axis=None)[::-1]
        held = np.cumsum(ranked)
        features = []
        for rank, last in enumerate(np.minimum(np.searchsorted(held, shares), len(held) - 1), start=1):
            chosen = self.probability >= ranked[last]
            properties = {
                "rank": rank,
                "share": round(float(self.probability[chosen].sum()), 3),
                "area_km2": round(int(chosen.sum()) * self.cell**2 / 1e6, 4),
            }
            features.append({"type": "Feature", "geometry": self._area(chosen), "properties": properties})
        return {"type": "FeatureCollection", "features": features, "peak": list(self.peak)}

    def _area(self, chosen: np.ndarray) -> dict[str, Any]:
        # One box for each run of cells along a row, so that there are few to join.
        row, column = np.nonzero(np.diff(chosen, prepend=False, append=False))
        edges = self.edges
        runs = shapely.box(edges[column[::2]], edges[row[::2]], edges[column[1::2]], edges[row[::2] + 1])
        area = shapely.transform(shapely.union_all(runs), self._degrees)
        if np.abs(area.bounds[::2]).max() > 180:
            return on_the_map(area)
        return shapely.orient_polygons(area).__geo_interface__

    def _degrees(self, metres: Floats) -> Floats:
        lon, lat = self.plane.to_lon_lat(*metres.T)
        return np.column_stack([self.plane.lon + wrapped(lon - self.plane.lon), lat]).round(DECIMALS)


def _near_repeat_weights(x: Floats, y: Floats, time: np.ndarray) -> Floats:
    """A run of near repeats is one choice of where to go, so its offences share one vote."""
    metres, span = NEAR_REPEAT
    near = (
        (np.hypot(x - x[i], y - y[i]) <= metres) & (np.abs(time - time[i]) <= span) for i in range(len(x))
    )
    return 1 / np.array([np.count_nonzero(row) for row in near])


def _median(values: Floats, weights: Floats) -> float:
    order = values.argsort()
    return float(np.interp(weights.sum() / 2, weights[order].cumsum() - weights[order] / 2, values[order]))


def search_areas(lon: ArrayLike, lat: ArrayLike, time: ArrayLike | None = None) -> dict[str, Any] | None:
    """A coarse profile as GeoJSON, small and quick enough for an alert; None if the series allows none."""
    try:
        return Profile(lon, lat, time, cells=24).geojson()
    except InputError:
        return None
