from datetime import datetime

import msgspec
import pytest

from nearwatch import replay
from nearwatch.simulator.city import City, Planted
from tests.nearwatch.cli.files import membership, run, written
from tests.streams.files.samples import event, json_lines, saved


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    events = City(days=150, per_day=8, seed=2, planted=[Planted(-4)]).events()
    return saved(tmp_path_factory.mktemp("city"), msgspec.json.Encoder().encode_lines(events), "city.jsonl")


def test_the_final_window_is_what_hotspots_finds_in_it(feed, tmp_path):
    replayed = written("replay", tmp_path / "a", feed, "--window", 30)
    days = [datetime.fromisoformat(row["time"]).timestamp() // 86_400 for row in replayed.incidents]
    assert max(days) - min(days) == 30
    batch = written("hotspots", tmp_path / "b", tmp_path / "a" / "incidents.csv")
    assert membership(replayed.incidents) == membership(batch.incidents) != set()
    assert [row["role"] for row in replayed.incidents] == [row["role"] for row in batch.incidents]
    arrived = written("replay", tmp_path / "c", feed, "--window", 30, "--arrival-order")
    assert membership(arrived.incidents) == membership(batch.incidents)


def test_each_alert_is_written_once_as_first_raised_whatever_the_batches(feed, tmp_path, monkeypatch):
    alerts = written("replay", tmp_path, feed).alerts
    assert len({alert["id"] for alert in alerts}) == len(alerts)
    assert {"hotspot_emerging", "offender_series"} <= {alert["kind"] for alert in alerts}
    assert not any(alert.get("ended") for alert in alerts)
    monkeypatch.setattr(replay, "BATCH_EVENTS", 97)
    assert msgspec.json.decode(msgspec.json.encode(replay.run_replay(feed).alerts)) == alerts


def test_a_stray_year_costs_one_row_and_leaves_the_window(tmp_path):
    events = [
        *map(event, "abc"),
        event("early", "1025-03-01T00:00:00Z"),
        event("late", "2205-03-01T00:00:00Z"),
    ]
    found = written("replay", tmp_path / "out", saved(tmp_path, json_lines(*events)))
    assert membership(found.incidents) == {frozenset("abc")}
    assert [(r["position"], r["reason"]) for r in found.rejected] == [
        ("a.csv:4", "bad_time"),
        ("a.csv:5", "bad_time"),
    ]


def test_a_past_date_that_empties_the_window_is_pointed_out(tmp_path):
    events = [event(str(n), "2016-03-01T00:00:00Z", lon=n / 10) for n in range(101)] + [
        event("x", "2019-03-01T00:00:00Z")
    ]
    result = run("replay", saved(tmp_path, json_lines(*events)), "--out", tmp_path / "out")
    assert "If 2019-03-01 is mistyped" in result.stderr
    assert "theft" in result.stdout


def test_supervision_events_and_excluded_categories_are_accounted_for(tmp_path):
    enrolled = {"id": "s1", "time": "2024-03-01T09:00:00Z", "person": "p1", "type": "enrolled"}
    path = saved(tmp_path, json_lines(event("a"), event("b", category="Fraud"), enrolled, enrolled))
    config = saved(tmp_path, '[categories]\nexclude = ["fraud"]', "settings.toml")
    summary = written("replay", tmp_path / "out", path, "--config", config).summary
    assert [summary[key] for key in ("read", "accepted", "duplicates", "filtered")] == [4, 2, 1, 1]
