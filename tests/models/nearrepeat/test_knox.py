from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import InputError
from models.geometry import on_earth
from models.nearrepeat.knox import Knox, knox_table
from models.units import DAY
from tests.models.nearrepeat.cases import GEOD, philadelphia, plane


def brute(xyz, time, metres, days, order=2):
    a, b = np.triu_indices(len(time), 1)
    apart = np.linalg.norm(xyz[a] - xyz[b], order, axis=1)
    edges = [[*metres, np.inf], [*days, np.inf]]
    return np.histogram2d(apart, np.abs(time[a] - time[b]) / DAY, edges)[0].astype(int)


def test_chicago_equals_the_near_repeat_calculator(shared_data):
    frame = pl.read_csv(shared_data / "knox" / "chicago_burglary.csv", try_parse_dates=True)
    xyz, time = plane(frame["x"], frame["y"]), frame["date"].dt.epoch("us").to_numpy()
    table = knox_table(xyz, time, [0, 1, 100, 200, 300], [0, 7, 14, 21], metric="manhattan", flat=True)
    assert table.observed == [
        [28, 5, 5, 2],
        [44, 13, 8, 4],
        [97, 56, 19, 16],
        [77, 67, 45, 20],
        [182194, 146149, 95237, 45879],
    ]
    assert table.summary == "After an incident, risk is raised within 200 m for 7 days (1.47 times chance)."


def test_philadelphia_robberies_show_next_to_nothing(shared_data):
    robberies = philadelphia(shared_data, "Robbery No Firearm", first="2016-01-01", last="2016-06-30")
    table = knox_table(robberies.xyz, robberies.time, [0, 500], [0, 7], runs=9999)
    assert (round(table.ratio[0][0], 2), table.p[0][0]) == (1.05, pytest.approx(0.09, abs=0.02))
    assert table.summary == "Risk is not measurably raised within 500 m and 7 days of an incident."


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.integers(2, 500), st.sampled_from([1, 2, 30, 500]), st.sampled_from([1, 2]))
def test_counts_equal_brute_force_and_every_run_keeps_the_margins(seed, size, places, order):
    rng = np.random.default_rng(seed)
    xyz = plane(*(rng.integers(-8, 8, (places, 2)) * 50)[rng.integers(places, size=size)].T)
    time, metres, days = rng.integers(30, size=size) * DAY, [0, 1, 100, 250], [0, 1, 7]
    counts = Knox(metres, days, "manhattan" if order == 1 else "euclidean", 20, flat=True).count(xyz, time)
    expected = brute(xyz, time, metres, days, order)
    assert counts.observed.tolist() == expected.tolist()
    assert (counts.simulated >= 0).all()
    assert (expected.sum(axis=0) == counts.simulated.sum(axis=0).T).all()


def test_expected_and_p_equal_those_of_all_permutations():
    xyz, time = plane([0, 0, 60, 90, 400, 430, 900], [0] * 7), np.array([0, 1, 3, 9, 10, 10, 25]) * DAY
    every = np.array([brute(xyz, np.array(times), [0, 100], [0, 7]) for times in permutations(time)])
    table = knox_table(xyz, time, [0, 100], [0, 7], runs=6000, flat=True)
    assert table.expected == pytest.approx(every.mean(axis=0))
    assert table.p == pytest.approx((every >= table.observed).mean(axis=0), abs=0.025)


@pytest.mark.parametrize("crowd", [0, 600])
def test_runs_spread_as_plain_shuffles_do(crowd):
    rng = np.random.default_rng(1)
    xyz = plane(*np.vstack([np.zeros((crowd, 2)), rng.uniform(-200, 200, (100, 2))]).T)
    time = rng.integers(60, size=len(xyz)) * DAY
    a, b = np.nonzero(np.triu(np.linalg.norm(xyz[:, None] - xyz, axis=2) < 100, 1))
    plain = [(abs(t[a] - t[b]) < 7 * DAY).sum() for t in (rng.permutation(time) for _ in range(400))]
    runs = Knox([0, 100], [0, 7], flat=True).count(xyz, time).simulated[0, 0]
    assert runs.mean() == pytest.approx(np.mean(plain), abs=0.25 * np.std(plain))
    assert runs.std() == pytest.approx(np.std(plain), rel=0.15)


@pytest.mark.parametrize("bearing", [0, 41, 90, 200])
@pytest.mark.parametrize(
    ("metres", "days", "row", "column"), [(0, 0, 0, 0), (100, 7, 2, 1), (99.999, 6.999, 1, 0)]
)
def test_a_pair_on_an_edge_lands_where_the_label_says(bearing, metres, days, row, column):
    lon, lat, _ = GEOD.fwd(151.2, -33.9, bearing, metres)
    table = knox_table(
        on_earth([151.2, lon], [-33.9, lat]), np.array([0, int(days * DAY)]), [0, 1, 100], [0, 7]
    )
    assert table.observed[row][column] == 1
    assert (table.distance_labels, table.time_labels) == (
        ["[0,1)", "[1,100)", "[100,inf)"],
        ["[0,7)", "[7,inf)"],
    )


def test_manhattan_distance_on_the_earth_runs_east_and_north():
    lon, lat, _ = GEOD.fwd(179.9995, 64, 45, 100)
    xyz = on_earth([179.9995, lon], [64, lat])
    table = knox_table(xyz, np.array([0, 0]), [141.4, 141.45], [7], metric="manhattan")
    assert table.observed[1][0] == 1


def test_more_incidents_than_sixteen_bits_at_one_address():
    size = 70_000
    table = knox_table(np.zeros((size, 3)), np.arange(size) % 2 * 9 * DAY, [0, 1], [0, 7], runs=9, flat=True)
    assert table.observed == [[35_000 * 34_999, 35_000**2], [0, 0]]
    assert (table.p[0][0], table.ratio[1][0]) == (1, None)


def test_little_data_is_said_to_be_little():
    assert "too little data" in knox_table(plane([0, 5], [0, 0]), np.array([0, DAY]), flat=True).summary
    with pytest.raises(InputError, match="at least two"):
        knox_table(plane([0], [0]), np.array([0]))


@pytest.mark.parametrize("bands", [[], [0], [0, 5, 5], [7, 3], [-1, 5], [0, np.nan], [0, 1e9], range(60)])
def test_bad_bands_are_refused(bands):
    with pytest.raises(InputError, match="distance bands"):
        Knox(bands)


def test_work_past_the_limit_is_refused_at_once():
    xyz = plane(*np.random.default_rng(0).uniform(0, 5000, (2, 200_000)))
    with pytest.raises(InputError, match="too many pairs"):
        knox_table(xyz, np.arange(len(xyz)), [0, 50_000], flat=True)
