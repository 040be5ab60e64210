import json

import numpy as np
import pytest
from scipy.spatial import KDTree

from models.errors import InputError
from models.geometry import on_earth
from models.units import DAY, HOUR
from nearwatch.inputs import read_inputs
from nearwatch.simulator.city import City, Planted
from streams.ledger import settle
from streams.settings import CategorySettings
from tests.nearwatch.cli.files import run


@pytest.fixture(scope="module")
def city():
    return City(seed=3)


def knox_ratio(city):
    pairs = KDTree(on_earth(city.lon, city.lat)).query_pairs(200, output_type="ndarray")
    shuffled = np.random.default_rng(0).permutation(city.time)
    observed, expected = ((abs(np.diff(time[pairs])) < 7 * DAY).sum() for time in (city.time, shuffled))
    return observed / expected


def test_a_seed_fixes_the_city():
    assert City(20, seed=1).events() == City(20, seed=1).events() != City(20, seed=2).events()


def test_size_and_causes_are_as_asked(city):
    assert len(city) == pytest.approx(365 * 40, rel=0.03)
    shares = [(city.cause == cause).mean() for cause in ("background", "flag", "boost")]
    assert shares == pytest.approx([0.6, 0.2, 0.2], abs=0.02)


def test_only_series_make_near_repeats(city):
    assert knox_ratio(city) > 1.2
    assert knox_ratio(City(seed=3, boost=0)) == pytest.approx(1, abs=0.05)


def test_assaults_peak_at_night_and_at_weekends(city):
    table = city.table()
    local = table.local_time(np.flatnonzero(table.rows["category"] == table.categories.find("assault")))
    hours, weekdays = np.bincount(local // HOUR % 24), np.bincount((local // DAY + 3) % 7)
    assert hours[21:].sum() > 4 * hours[9:12].sum()
    assert weekdays[5:].mean() > 1.25 * weekdays[:5].mean()


def test_offenders_return_only_in_series_and_work_near_their_base(city):
    truth, groups = city.truth(), {}
    for incident, group in zip(city.incidents(), city.group, strict=True):
        for offender in incident.offenders or ():
            groups.setdefault(offender["id"], []).append(group)
            assert group < 0 or offender in truth["groups"][group]["offenders"]
    assert all(len(seen) == 1 or len(set(seen) - {-1}) == 1 for seen in groups.values())
    boost = city.group >= 0
    journeys = on_earth(city.lon[boost], city.lat[boost]) - on_earth(*city.bases[city.group[boost]].T)
    assert 800 < np.median(np.linalg.norm(journeys, axis=1)) < 1500


def test_the_feed_settles_to_the_table(city):
    feed = city.feed()
    arrivals = [arrival for arrival, _ in feed]
    assert arrivals == sorted(arrivals)
    assert len(feed) > len(city)
    assert (city.reported > city.time).all()
    settled, table = settle(city.events(), CategorySettings())[0]["default"], city.table()
    assert settled.ids == table.ids
    assert all(settled.details(row) == table.details(row) for row in range(len(table)))
    for column in ("time", "time_end", "reported", "revision", "lon", "lat", "offset"):
        np.testing.assert_array_equal(settled.rows[column], table.rows[column])


def test_a_planted_series_is_on_time_and_identified_at_once():
    city = City(60, planted=[Planted(-4, size=8, days=4, category="robbery")])
    staged = [
        i for i, series in zip(city.incidents(), city.series, strict=True) if series == city.series.max()
    ]
    assert [incident.time.day for incident in staged] == [28, 28, 29, 29, 30, 30, 31, 31]
    assert all(i.category == "robbery" and i.offenders and not i.revision for i in staged)


@pytest.mark.parametrize("arguments", [{"days": 0}, {"per_day": 1e9}, {"boost": 0.7, "flag": 0.7}])
def test_impossible_cities_are_refused(arguments):
    with pytest.raises(InputError):
        City(**arguments)


def test_the_command_writes_a_feed_that_passes_the_gate(tmp_path):
    counts = json.loads(run("simulate", "--out", tmp_path, "--days", 30, "--people", 7, "--json").stdout)
    supervision = read_inputs(tmp_path / "supervision.jsonl").reading.supervision
    assert (len(supervision), len({e.person for e in supervision})) == (counts["supervision_events"], 7)
    inputs = read_inputs(tmp_path / "incidents.jsonl")
    assert (inputs.counts["rejected"], len(inputs.table)) == (0, counts["incidents"])
    series = json.loads((tmp_path / "truth.json").read_text())["series"]
    assert {name for one in series for name in one["incidents"]} < set(inputs.table.ids)
