import json

import numpy as np
import pytest
import shapely

from models.errors import InputError
from models.geometry import LocalPlane
from models.incidents import IncidentTable
from models.units import DAY
from nearwatch.analysis.intervention import impact

PLANE = LocalPlane(10, 50)
START = "1970-09-28"  # day 270
AREA = (10, 50, 300)
CONTROL = (*map(float, PLANE.to_lon_lat(5000.0, 0.0)), 300)


def town(area, ring=(100,) * 4, control=(100,) * 4, control_ring=(100,) * 4):
    """Each place's incidents in four periods of 90 days, evenly spaced. The last is after the start."""
    east, time = [], []
    for metres, counts in {0: area, 500: ring, 5000: control, 5500: control_ring}.items():
        for period, count in enumerate(counts):
            east += [float(metres)] * count
            time += list((period + (np.arange(count) + 0.5) / count) * 90 * DAY)
    table = IncidentTable.of(*PLANE.to_lon_lat(np.array(east), np.zeros(len(east))), time)
    table.areas.codes(["Old Town", "Elsewhere"])
    table.rows["area"] = np.array(east) > 0
    return table


def test_level_areas_give_the_plain_displacement_difference():
    table = town((100, 100, 100, 40), (100, 100, 100, 160), (100, 100, 100, 90), (100, 100, 100, 105))
    found = impact(table, AREA, START, control=CONTROL)
    assert found["area"]["effect"] == pytest.approx((40 - 100) - (90 - 100))
    assert found["total"]["effect"] == pytest.approx((40 - 100) - (90 - 100) + (160 - 100) - (105 - 100))
    assert found["verdict"] == "fall"
    assert found["total"]["low"] < 0 < found["total"]["high"]


def test_with_no_change_the_variance_is_the_sum_of_the_eight_counts():
    from scipy.stats import t

    total = impact(town((100,) * 4), AREA, START, control=CONTROL)["total"]
    assert total["high"] == pytest.approx(t.ppf(0.975, 10) * 800**0.5)


def test_a_citywide_fall_is_no_effect_whatever_the_controls_size():
    found = impact(town((100, 100, 100, 50), (60, 60, 60, 30), (900, 900, 900, 450), (0,) * 4), AREA, START)
    assert (found["verdict"], found["total"]["effect"]) == ("unclear", 0)


def test_displacement_is_named():
    found = impact(town((300, 300, 300, 100), (300, 300, 300, 500), (3000,) * 4), AREA, START)
    assert "suggests displacement" in found["finding"]


@pytest.mark.parametrize(("after", "verdict"), [(100, "regression_to_the_mean"), (10, "fall")])
def test_a_fall_from_a_high_counts_only_below_the_usual_level(after, verdict):
    found = impact(town((100, 100, 160, after), control=(2000,) * 4), AREA, START)
    assert (found["verdict"], found["unusually_high"]) == (verdict, True)


def test_without_history_regression_is_not_ruled_out():
    found = impact(town((100, 100, 200, 100)), AREA, START, start="1970-06-30")
    assert found["against_usual"] is None
    assert "too little earlier history" in found["finding"]


def test_a_circle_a_polygon_and_a_name_agree(tmp_path):
    table, path = town((100, 100, 100, 40)), tmp_path / "zone.geojson"
    square = shapely.box(9.996, 49.998, 10.004, 50.002)
    feature = {"type": "Feature", "properties": {}, "geometry": square.__geo_interface__}
    path.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}), encoding="utf-8-sig")
    expected = impact(table, AREA, START, buffer=600)
    for area in ("10, 50, 300", square, path, str(path), "old town "):
        assert impact(table, area, START, buffer=600) == expected


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"area": (20, 20, 100)}, "no incidents in either period"),
        ({"area": (10, 500, 100)}, "a circle is"),
        ({"area": "Atlantis"}, "Elsewhere, Old Town"),
        ({"area": {"type": "Point", "coordinates": [10, 50]}}, "must hold polygons"),
        ({"area": {"hello": 1}}, "not GeoJSON"),
        ({"control": (10, 50, 600)}, "overlaps"),
        ({"control": (20, 20, 100)}, "larger control"),
        ({"began": "1975-01-01"}, "run from 1970-01-01 to 1970-12-26"),
        ({"began": "soon"}, "not a date"),
        ({"days": 2}, "at least 7"),
    ],
)
def test_an_impossible_question_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        impact(town((100,) * 4), **{"area": AREA, "began": START} | change)
