from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from models.analysis.outlines import outlines, wrapped
from models.incidents import Details, IncidentTable
from models.scale import HotspotSettings
from models.units import DAY
from nearwatch.features import hotspot_features, window_summary


def labelled(*numbers):
    return SimpleNamespace(hotspot=np.array(numbers, np.int64), core=np.ones(len(numbers), bool))


def solved_window():
    people = [[{"id": "secret", "age": 20}]] * 3 + [[{"age": age}] for age in (10, 20, 10, 20, 45, 70, 20)]
    days = np.array([0, 1, 2, 20, 21, 22, 23, 5, 6, -200])
    table = IncidentTable.of([-75] * 10, [40] * 10, days * DAY, "Theft", details=[*map(Details, people)])
    return table, labelled(4, 4, 4, 9, 9, 9, 9, 0, 0, -1), HotspotSettings(), 23 * DAY


def test_features_describe_each_hotspot_and_its_lineage():
    old, new = hotspot_features(*solved_window(), "north", [(0, "merge", 4, 2), (1, "split", 4, 9)])
    expected = {
        "id": "north-4",
        "category": "Theft",
        "size": 3,
        "duration_days": 2,
        "active": False,
        "eoc": 0,
    }
    expected |= {"first": "1970-01-01T00:00:00+00:00", "merged_from": ["north-2"], "repeat_offenders": 1}
    expected |= {"lon": -75, "lat": 40}
    assert {key: old["properties"][key] for key in expected} == expected
    assert [new["properties"][key] for key in ("split_from", "state", "eoc")] == ["north-4", "new", 1]


def test_offender_ids_appear_only_on_request():
    assert b"secret" not in msgspec.json.encode(hotspot_features(*solved_window(), "north"))
    assert b"secret" in msgspec.json.encode(hotspot_features(*solved_window(), "north", personal=True))


def test_the_summary_weights_by_size_and_leaves_out_history():
    counts = {"incidents": 9, "hotspots": 2, "active": 1, "noise": 2}
    bits = {"ecs": pytest.approx(4 / 7), "eon": 1, "coverage": 1}
    assert window_summary(*solved_window()) == {"Theft": counts | bits}


def test_an_empty_window_has_nothing():
    empty = IncidentTable(), labelled(), HotspotSettings(), 0
    assert (hotspot_features(*empty, "north"), window_summary(*empty)) == ([], {})


@pytest.mark.parametrize(
    ("days_ago", "state"),
    [
        ([9, 8, 7.01], "ended"),
        ([7, 6, 5], "new"),
        ([10, 9, 7], "cooling"),
        ([12, 11, 10, 9, 1], "cooling"),
        ([12, 9, 3, 2, 1], "growing"),
        (list(range(0, 40, 3)), "chronic"),
        ([*range(0, 40, 5), 1, 1, 2, 2], "growing"),
    ],
)
def test_states(days_ago, state):
    size = len(days_ago)
    table = IncidentTable.of([1] * size, [2] * size, -np.array(days_ago) * DAY)
    (feature,) = hotspot_features(table, labelled(*[1] * size), HotspotSettings(), 0, "north")
    assert (feature["properties"]["state"], feature["properties"]["active"]) == (state, state != "ended")


@given(
    st.sampled_from([(-75, 40), (180, -17), (-179.9999, 65), (15.6, 78.2), (0, 89.99)]),
    st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=1, max_size=40),
    st.sampled_from([0, 1e-7, 1e-3]),
)
def test_outlines_are_valid_small_and_hold_their_places(centre, steps, step):
    lon, lat = (np.array(centre) + np.array(steps) * step).T
    lon = wrapped(lon)
    (geometry,) = outlines(lon, lat, np.zeros(len(lon), int), 50)
    shape = shapely.geometry.shape(geometry)
    assert shape.is_valid
    assert shapely.intersects_xy(shape, lon, lat).all()
    assert shapely.box(-180, -90, 180, 90).covers(shape)
    assert 0 < shape.area < 0.2
    assert all(part.exterior.is_ccw for part in shapely.get_parts(shape))
