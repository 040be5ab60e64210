"""Timelines for `hotspot_threshold` and `offender_series`."""

import msgspec

from alerts.settings import ThresholdSettings
from streams.events import Batch, Incident
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.sqlite import SqliteStore
from tests.oracle import incident


def timeline(**threshold):
    """A function that gives events to a freshly restarted processor, and returns its alerts."""
    store, monitor = SqliteStore(), MonitorSettings(threshold=ThresholdSettings(**threshold))
    return lambda *events: (
        Processor(store, monitor).process([Batch(jurisdiction="town", incidents=list(events))]).alerts
    )


def by(*offenders, age=30):
    return {"offenders": [{"id": offender, "age": age, "hometown": "Camden"} for offender in offenders]}


def test_size_fires_once_and_ends_when_the_hotspot_is_no_longer_active():
    give = timeline(size=4, growth=0)
    assert give(*(incident(n, day=n) for n in range(3))) == []
    (alert,) = give(incident(3, 100, day=3, area="north"))
    assert (alert.kind, alert.hotspot, alert.area, alert.lon) == (
        "hotspot_threshold",
        "town-1",
        "north",
        incident(0, 100).lon,
    )
    assert (alert.evidence["size"], alert.evidence["duration_days"]) == (4, 3)
    assert give(incident(4, day=4), incident("far", 9000, day=11)) == []
    assert [(a.id, a.ended) for a in give(incident("farther", 19000, day=12))] == [(alert.id, True)]


def test_growth_counts_only_the_last_span():
    give = timeline(size=0, growth=4)
    assert give(*(incident(n, day=3 * n) for n in range(10))) == []
    (alert,) = give(incident("extra", day=27))
    assert alert.reason == "This hotspot had 4 incidents in the last 7 days (threshold 4)."


def test_merges_and_splits_do_not_alert_again():
    give = timeline(size=4, growth=0)
    assert len(give(*(incident(n, 800) for n in "abc"), *(incident(n) for n in "defg"))) == 1
    assert give(incident("bridge", 400), incident("h", 800)) == []
    assert give(Incident("bridge", retracted=True), incident("i", 800), incident("j")) == []


def test_eoc_follows_offenders_who_are_identified_later():
    give = timeline(eoc=0.5)
    assert (
        give(*(incident(n, day=n) for n in range(3)), incident(0, **by("o0")), incident(1, day=1, **by("o1")))
        == []
    )
    (alert,) = give(incident(2, day=2, **by("o2")))
    assert (alert.evidence["crossed"], alert.evidence["eoc"], alert.evidence["coverage"]) == (["eoc"], 0, 1)


def test_unlike_offenders_do_not_cross_the_eoc_threshold():
    assert timeline(eoc=0.5)(*(incident(age, **by(f"o{age}", age=age)) for age in (16, 30, 50))) == []


def test_a_series_is_raised_when_its_offender_is_identified_then_grows_and_cools():
    give = timeline()
    assert give(*(incident(n, 100 * n, day=n, **(by("suspect-7") if n else {})) for n in range(3))) == []
    (alert,) = give(incident(0, **by("suspect-7")))
    assert (alert.kind, alert.severity, alert.hotspot) == ("offender_series", "warning", "town-1")
    assert [each["id"] for each in alert.evidence["incidents"]] == ["0", "1", "2"]
    assert alert.personal == {"offenders": ["suspect-7"]}
    assert b"suspect" not in msgspec.json.encode(msgspec.structs.replace(alert, personal={}))
    grown = give(*(incident(n, day=n, **by("suspect-7")) for n in range(3, 6)))
    assert [(a.id, a.severity) for a in grown] == [(alert.id, s) for s in ("warning", "warning", "critical")]
    assert [(a.id, a.ended) for a in give(incident("later", day=34))] == [(alert.id, True)]


def test_co_offenders_share_one_alert_and_a_withdrawn_identification_ends_it():
    give = timeline()
    (alert,) = give(*(incident(n, day=n, **by("a", "b")) for n in range(3)))
    assert alert.evidence["offenders"] == 2
    assert [(a.id, a.ended) for a in give(incident(1, day=1))] == [(alert.id, True)]


def test_no_series_from_placeholders_or_incidents_far_apart_in_place_time_or_kind():
    assert timeline()(*(incident(n, **by("UNKNOWN")) for n in range(5))) == []
    assert timeline()(*(incident(n, 3000 * n, **by("a")) for n in range(5))) == []
    assert timeline()(*(incident(n, day=15 * n, **by("a")) for n in range(5))) == []
    assert timeline()(*(incident(n, category=f"kind {n}", **by("a")) for n in range(5))) == []


def test_an_id_given_to_everyone_updates_its_series_hourly_at_most():
    every_minute = [incident(n, day=n / 1440, **by("filler-77")) for n in range(200)]
    series = [alert for alert in timeline()(*every_minute) if alert.kind == "offender_series"]
    assert len({alert.id for alert in series}) == 1
    assert [alert.evidence["incidents"][-1]["id"] for alert in series[-4:]] == ["48", "49", "109", "169"]
