import numpy as np
import pytest
import shapely

from benchmarks.analysis_data import series
from benchmarks.analysis_quality import hit_scores
from models.analysis.outlines import wrapped
from models.analysis.profile import Profile, search_areas
from models.errors import InputError
from models.geometry import LocalPlane, on_earth
from models.units import DAY

RING = 1000 * np.exp(2j * np.pi * np.arange(6) / 6)


@pytest.mark.parametrize("centre", [(-75, 40), (180, -17), (15, 78)])
def test_search_areas_are_valid_nested_and_hold_the_middle_of_a_ring(centre):
    found = search_areas(*LocalPlane(*centre).to_lon_lat(RING.real, RING.imag))
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in found["features"]]
    assert all(shape.is_valid and shapely.box(-180, -90, 180, 90).covers(shape) for shape in shapes)
    assert shapes[0].area < shapes[1].area < shapes[2].area < 0.01
    assert shapes[0].difference(shapes[2]).area < 1e-3 * shapes[0].area
    assert shapely.intersects_xy(shapes[0], wrapped(centre[0] + 1e-4), centre[1])
    assert all(
        f["properties"]["share"] >= s for f, s in zip(found["features"], (0.25, 0.5, 0.75), strict=True)
    )


def test_it_beats_the_centre_of_the_points_when_some_trips_are_long():
    random = np.random.default_rng(5)
    ours, centre = np.mean(
        [hit_scores(*series("long tail", 8, random), (10, 50)) for _ in range(100)], axis=0
    )
    assert ours < 0.8 * centre


def test_a_run_of_near_repeats_counts_once():
    places = np.append(RING, 1000 + 20j * np.arange(1, 12))
    lon, lat = LocalPlane(10, 50).to_lon_lat(places.real, places.imag)
    time = np.append(np.arange(6) * 30, np.arange(1, 12)) * DAY
    timed, untimed = (
        np.linalg.norm(on_earth(*Profile(lon, lat, t).peak) - on_earth(10, 50)) for t in (time, None)
    )
    assert timed < 300 < 700 < untimed


def test_a_buffer_zone_lowers_the_offence_sites():
    lon, lat = LocalPlane(10, 50).to_lon_lat(RING.real, RING.imag)
    with_buffer, without = (Profile(lon, lat, buffer=b).hit_score(lon[0], lat[0]) for b in (400, 0))
    assert with_buffer > without


@pytest.mark.parametrize(
    ("lon", "lat", "cause"),
    [
        ([1, 1, 1], [2, 2, 2], "distinct places"),
        ([0, 180], [1, 1], "km across"),
        ([1, np.nan], [1, 1], "longitude"),
    ],
)
def test_an_impossible_series_is_refused(lon, lat, cause):
    assert search_areas(lon, lat) is None
    with pytest.raises(InputError, match=cause):
        Profile(lon, lat)
