import json
from datetime import timedelta

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from alerts.emerging.settings import EmergingSettings
from models.errors import InputError
from models.units import DAY
from nearwatch.backtest.alerts import score_alerts, scored_period
from nearwatch.backtest.history import run_backtest
from nearwatch.backtest.past import Past
from nearwatch.cli import cli
from nearwatch.simulator.city import City
from streams.ledger import settle
from streams.settings import CategorySettings
from streams.stores.sqlite import SqliteStore
from tests.alerts.emerging.town import Town, background, in_order, series
from tests.oracle import GEOD

FOUR = ["Thefts", "Theft from Vehicle", "Burglary Residential", "Robbery No Firearm"]
WEEK = [150.9, 151.95, 152.85, 153.9, 154.92, 155.88]


def scores(table, shuffles=0, plantings=0, **settings):
    past = Past.of(table, None)
    return score_alerts(past, EmergingSettings(**settings), scored_period(past), shuffles, plantings, 0, int)


def table_of(incidents):
    return settle(incidents, CategorySettings())[0]["default"]


def saved(incidents, folder):
    path = folder / "incidents.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(incidents))
    return str(path)


def test_the_targets_hold_on_philadelphia(shared_data):
    files = sorted(map(str, (shared_data / "philadelphia").iterdir()))
    chosen = [f"--category={name}" for name in FOUR]
    options = ["--shuffles=20", "--plantings=3", "--json"]
    result = CliRunner().invoke(cli, ["backtest", *files, *chosen, *options])
    found = json.loads(result.stdout)["alerts"]
    total, burglary = found["total"], found["categories"][0]
    assert total["alerts"] >= 75 and total["shuffled_share"] <= 0.15 and total["lift"] >= 2.5
    assert burglary["category"] == "Burglary Residential"
    assert burglary["planted"] >= 50 and burglary["planted_flagged"] >= 0.8


@pytest.mark.parametrize("per_day", [20, 150])
def test_a_simulated_city_without_flare_ups_keeps_to_the_budget(per_day):
    table = City(days=900, per_day=per_day, boost=0, solved=0).table()
    found = scores(table)
    months = found.weeks * 7 / 30.44
    for score in found.tradeoff:
        assert 0.1 < score.alerts / (score.false_alerts * months) < 1.2


def test_alerts_are_those_of_the_live_processor_and_lift_is_as_defined(tmp_path):
    city = City(days=260, per_day=25, seed=2, solved=0)
    incidents = [replace(one, reported=None) for one in city.incidents()]
    found = scores(table_of(incidents))
    store = SqliteStore(tmp_path / "live.db")
    raised = {alert.id: alert for alert in Town(store, false_alerts=3).send(incidents)[::-1]}
    store.close()
    alerts = [alert for alert in raised.values() if found.start <= alert.time <= found.end]
    observed = expected = 0
    for alert in alerts:
        own = [one for one in incidents if one.category == alert.category]
        lon, lat, days = np.array(
            [(i.lon, i.lat, (i.time.timestamp() - alert.time.timestamp()) / 86400) for i in own]
        ).T
        near = GEOD.inv(lon, lat, np.full(len(own), alert.lon), np.full(len(own), alert.lat))[2] <= 250
        after, before = (days > 0) & (days <= 7), (days > -365) & (days <= -7)
        observed += (near & after).sum()
        expected += (1 + (near & before).sum()) * after.sum() / before.sum()
    assert found.total.alerts == len(alerts) > 10
    assert found.total.lift == pytest.approx(observed / expected, abs=1e-3)


def test_shuffling_keeps_each_category_s_places_and_times():
    past = Past.of(City(days=30, per_day=20).table(), None)
    real, dealt = past.records, past.shuffled(np.random.default_rng(0)).records
    assert (real["lon"] != dealt["lon"]).mean() > 0.9
    for columns in (["category", "lon", "lat"], ["category", "time", "reported"]):
        assert sorted(real[columns].tolist()) == sorted(dealt[columns].tolist())


def test_a_series_reported_only_when_it_is_long_over_raises_nothing(tmp_path):
    def run(delay):
        late = [replace(one, reported=one.time + timedelta(delay)) for one in series(WEEK)]
        prompt = [replace(one, reported=one.time) for one in background(last=240)]
        return run_backtest(
            saved(in_order(prompt, late), tmp_path), false_alerts=0.3, shuffles=0, plantings=0
        )

    assert run(0).alerts.total.alerts == 1
    result = run(20)
    assert (result.alerts.total.alerts, result.released_at, result.notes) == (0, "reported", [])


def test_a_stray_old_date_does_not_move_the_scored_period():
    clean = background(last=300)
    stray = replace(clean[0], id="stray", time=clean[0].time - timedelta(9000))
    periods = [scored_period(Past.of(table_of(incidents), None)) for incidents in (clean, [stray, *clean])]
    assert periods[0] == periods[1]
    assert (periods[0][1] - periods[0][0]) / DAY == pytest.approx(300 - 120 - 7, abs=1)


def test_the_command_prints_tables_or_only_json_and_says_when_reported_is_missing(tmp_path):
    arguments = ["backtest", saved(in_order(background(last=240), series(WEEK)), tmp_path), "--shuffles", "2"]
    tables, plain = (CliRunner().invoke(cli, arguments + more) for more in ([], ["--json"]))
    assert all(
        title in tables.stdout for title in ("Emerging-hotspot alerts", "As the budget", "Watch zones")
    )
    assert "No incident has a `reported` time" in plain.stderr
    result = json.loads(plain.stdout)
    assert result["released_at"] == "time" and result["zones"][0]["category"] == "theft"
    assert [score["false_alerts"] for score in result["alerts"]["tradeoff"]] == [1, 3, 9]
    counts = [score["alerts"] for score in result["alerts"]["tradeoff"]]
    assert 1 <= counts[0] <= counts[1] <= counts[2]


@pytest.mark.parametrize("incidents", [background(last=30), background(last=0.25)])
def test_too_little_history_is_said_plainly(incidents, tmp_path):
    result = CliRunner().invoke(cli, ["backtest", saved(incidents, tmp_path)])
    assert result.exit_code == 0 and "at least 42 days" in result.stderr


@pytest.mark.parametrize("bad", [{"false_alerts": 0}, {"false_alerts": float("nan")}, {"shuffles": -1}])
def test_bad_options_are_refused(bad, tmp_path):
    with pytest.raises(InputError):
        run_backtest(saved(background(last=100), tmp_path), **bad)
