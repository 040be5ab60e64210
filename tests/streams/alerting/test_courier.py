"""Timelines of delivery: outages, storms and routes."""

import json

import pytest

from alerts.delivery.routes import Route
from models.errors import InputError
from models.units import MINUTE, SECOND
from streams.stores.store import StoreUnavailable
from tests.streams.alerting.timeline import Timeline, commit_alerts, everything_in, place


def test_a_receiver_down_for_an_hour(store):
    t = Timeline(store, {"dead": {}, "well": {}})
    t["dead"].down = True
    for key in "abc":
        t.emit(place(key, "info"))
        assert t["well"].news[-1] == (key, "raised")
        t.wait(20)
    t.emit(place("a", "info", ended=True))
    assert 60 < t["dead"].attempts < 70  # once a minute, after the first quick tries
    assert t.metric("nearwatch_alert_delivery_failures_total", receiver="dead") == t["dead"].attempts
    assert t.metric("nearwatch_alert_queue_length", receiver="dead") == 3
    assert t.metric("nearwatch_alert_receiver_up") == 1
    status = t.alerting.receivers()[0]
    assert (status.last_error, status.failing_since) == ("down", status.oldest_waiting)

    t["dead"].down = False
    t.wait(1)
    assert t["dead"].news == t["well"].news == [(key, "raised") for key in "abc"]
    assert (t.metric("nearwatch_alert_queue_length"), t.metric("nearwatch_alert_receiver_up")) == (0, 2)
    latency = "nearwatch_alert_delivery_latency_seconds_bucket"
    assert (
        t.metric(latency, receiver="well", le="0.005"),
        t.metric(latency, receiver="dead", le="300.0"),
    ) == (3, 0)


def test_a_receiver_that_never_comes_back_does_not_fill_the_store(memory):
    t = Timeline(memory, give_up_days=1 / 24, keep_days=1 / 24)
    t["ops"].down = True
    t.emit(place(), place(ended=True))
    t.wait(62)
    assert t.metric("nearwatch_alert_notices_dropped_total") == t.alerting.receivers()[0].dropped == 1
    assert "Burglary" not in everything_in(memory)


@pytest.mark.parametrize("receiver", [{}, {"group_wait": 1}])
def test_a_refused_notice_holds_up_no_other_and_is_offered_again(memory, receiver):
    t = Timeline(memory, {"ops": receiver})
    t["ops"].refuses = {"b"}
    t.emit(*(place(key, "info") for key in "abcd"))
    t.wait(12)
    assert [key for key, _ in t["ops"].news] == ["a", "c", "d"]
    assert t.metric("nearwatch_alert_queue_refused") == t.metric("nearwatch_alert_queue_length") == 1
    t["ops"].refuses = set()
    t.restart()
    t.wait(5)
    assert [key for key, _ in t["ops"].news] == ["a", "c", "d", "b"]
    assert t.metric("nearwatch_alert_queue_length") == 0


def test_a_storm_arrives_as_digests_and_nothing_is_lost(memory):
    t = Timeline(memory, {"phone": {"per_hour": 30}, "program": {}})
    for number in range(120):
        t.emit(place(str(number), "info"))
        t.now += 5 * SECOND
    t.wait(2)
    assert [len(message) for message in t["phone"].messages] == [1] * 5 + [20, 24, 24, 24, 23]
    assert t["phone"].news == t["program"].news
    assert len(t["program"].messages) == 120
    t.wait(10)
    t.emit(place("calm", "info"))
    assert t["phone"].news[-1] == ("calm", "raised")


def test_a_burst_past_the_limit_is_one_digest_at_once(memory):
    t = Timeline(memory, {"phone": {"per_hour": 30}})
    t.emit(*(place(str(number)) for number in range(6)))
    assert [len(message) for message in t["phone"].messages] == [6]


def test_the_rate_limit_outlasts_a_restart(memory):
    t = Timeline(memory, {"phone": {"per_hour": 6, "burst": 1}})
    t.emit(place("a"))
    t.restart()
    t.emit(place("b"))
    t.wait(30)
    assert t["phone"].times[1] - t["phone"].times[0] == 10 * MINUTE


def test_a_group_wait_gathers_notices(memory):
    t = Timeline(memory, {"ops": {"group_wait": 30}})
    began = t.now
    for key in "abc":
        t.emit(place(key))
        t.wait(seconds=20)
    t.wait(1)
    assert [len(message) for message in t["ops"].messages] == [2, 1]
    assert [(time - began) / SECOND for time in t["ops"].times] == [30, 70]


def test_nothing_is_sent_before_it_is_on_disk(memory, monkeypatch):
    def no_disk():
        raise StoreUnavailable("the disk is gone")

    t = Timeline(memory)
    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
        patch.setattr(memory, "sync", no_disk)
        t.emit(place())
    assert t["ops"].attempts == 0
    t.settle()
    assert t["ops"].news == [("a", "raised")]


def test_a_crash_after_sending_sends_again_under_the_same_id(memory, monkeypatch):
    def crash(commit):
        raise StoreUnavailable("gone")

    t = Timeline(memory)
    commit_alerts(memory, place())
    t.desk.catch_up()
    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable):
        patch.setattr(memory, "commit", crash)
        t.settle()
    t.restart()
    t.wait(10)
    assert [message[0].id for message in t["ops"].messages] == ["a", "a"]


def test_routes_pick_by_jurisdiction_kind_severity_area_and_beat(memory, tmp_path):
    square = [[[-75.2, 39.9], [-75.1, 39.9], [-75.1, 40.0], [-75.2, 40.0], [-75.2, 39.9]]]
    beat = {
        "type": "Feature",
        "properties": {"BEAT": 12.0},
        "geometry": {"type": "Polygon", "coordinates": square},
    }
    (tmp_path / "beats.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [beat]}))
    routes = [
        {"kinds": ["feed_silent"], "receivers": ["it"], "final": True},
        {"areas": ["12"], "receivers": ["beat"]},
        {"areas": ["district 9"], "jurisdictions": ["north"], "receivers": ["north"]},
        {"severities": ["critical"], "receivers": ["pager", "beat"]},
    ]
    receivers = {name: {} for name in ("it", "beat", "north", "pager")}
    t = Timeline(memory, receivers, routes=routes, beats=str(tmp_path / "beats.geojson"), beat_name="BEAT")
    t.emit(
        place("feed", "critical", kind="feed_silent", lon=None, lat=None),
        place("inside", "critical"),
        place("north", jurisdiction="north", lon=-74.0),
        place("nowhere", lon=-74.0),
    )
    assert {name: [key for key, _ in t[name].news] for name in receivers} == {
        "it": ["feed"],
        "beat": ["inside"],
        "north": ["north"],
        "pager": ["inside"],
    }
    assert t.alert("inside").beats == ("12",)


def test_an_admins_routes_replace_the_settings_until_they_are_reset(memory):
    t = Timeline(memory, {"day": {}, "night": {}}, routes=[{"receivers": ["day"]}])
    with pytest.raises(InputError, match="unknown receiver 'nite'"):
        t.desk.set_routes((Route(receivers=("nite",)),))
    t.server().desk.set_routes((Route(receivers=("night",)),))
    t.emit(place("a"))
    t.desk.set_routes(None)
    t.restart()
    t.emit(place("b"))
    assert (t["night"].news, t["day"].news) == ([("a", "raised")], [("b", "raised")])
