"""Who learns what about a person."""

import msgspec
import pytest

from alerts.lifecycle.access import Viewer
from alerts.lifecycle.erasure import erasure
from alerts.lifecycle.transitions import acknowledge, note
from streams.alerting.desk import NotFound
from tests.streams.alerting.timeline import (
    CONSOLE,
    OPERATOR,
    PRIVATE,
    SUPERVISOR,
    Timeline,
    commit_alerts,
    everything_in,
    officer,
    person,
    place,
)

OTHERS = [
    OPERATOR,
    officer("unit-8"),
    Viewer("no-unit", "officer"),
    *(Viewer(role, role, f"{PRIVATE}-unit-7", offenders=True) for role in ("admin", "analyst", "ingest")),
    Viewer("north", "supervisor", jurisdictions=("north",)),
    officer()._replace(jurisdictions=("north",)),
]


def test_only_the_officer_sees_it_until_it_has_gone_unacknowledged_for_a_day(memory):
    t = Timeline(memory)
    t.emit(person("r"), person("answered"), person("nobody's", officer=None))
    t.act(acknowledge, "answered", officer())
    t.wait(1000)
    t.emit(person("r", severity="critical"))
    t.wait(439)
    assert t.seen_by(officer()) == ["r", "answered"]
    assert t.seen_by(SUPERVISOR) == ["nobody's"]
    t.wait(1)
    assert t.seen_by(SUPERVISOR) == ["r", "nobody's"]
    assert t.act(acknowledge, "r", SUPERVISOR).person == f"{PRIVATE}-p42"
    for viewer in OTHERS:
        page = t.desk.page(viewer)
        assert (page.alerts, sum(page.counts.values())) == ([], 0)
        changes = t.desk.changes(viewer, 0)
        assert changes.alerts == changes.removed == []
        with pytest.raises(NotFound):
            t.act(note, "r", viewer, note="Hello")


def test_a_transfer_moves_the_alert_to_the_new_officer(memory):
    routes = [{"officers": [f"unit-{n}"], "receivers": [f"unit-{n}", "all"]} for n in (7, 8)]
    t = Timeline(memory, {"unit-7": {}, "unit-8": {}, "all": {}}, routes=routes)
    t.emit(person(officer="unit-7"))
    cursor = t.desk.number
    t.emit(person(officer="unit-8"))
    assert (t.seen_by(officer("unit-7")), t.seen_by(officer("unit-8"))) == ([], ["r"])
    assert t.desk.changes(officer("unit-7"), cursor).removed == ["r"]
    assert t.desk.changes(officer("unit-9"), cursor).removed == []
    assert t["unit-7"].news == t["all"].news == [("r", "raised")]
    assert t["unit-8"].news == [("r", "reassigned")]


def test_nothing_personal_leaves(memory):
    t = Timeline(memory, {"ops": {"resolved": True}})
    t.emit(person(), place(kind="offender_series"))
    t.act(note, "r", officer(), note=f"{PRIVATE} home visit")
    t.wait(1440)
    t.emit(person(ended=True))
    assert [news for key, news in t["ops"].news if key == "r"] == ["raised", "escalated", "resolved"]
    sent = msgspec.json.encode(t["ops"].messages).decode()
    assert PRIVATE not in sent and "2026-02-27" not in sent
    assert t["ops"].messages[0][0].alert.link == f"{CONSOLE}/#/alerts/r"
    assert PRIVATE not in str([family.samples for family in t.alerting.metrics.collect()])


def test_offender_details_need_the_right(memory):
    t = Timeline(memory)
    t.emit(place())
    assert t.alert().personal == {"offenders": [f"{PRIVATE}-offender"]}
    assert t.alert(viewer=OPERATOR._replace(offenders=False)).personal == {}


def test_erasure_leaves_nothing_of_the_person(store):
    t = Timeline(store)
    t["ops"].down = True
    t.emit(
        person("old"), person("other", "unit-8", person="p43", title="", reason="", evidence={}, area=None)
    )
    t.act(note, "old", officer(), note=f"{PRIVATE} home visit")
    cursor = t.desk.number
    commit_alerts(store, person("in-flight"), erasure("default", f"{PRIVATE}-p42"), person("old", ended=True))
    assert t.seen_by(officer()) == []
    assert t.desk.changes(officer(), cursor).removed == ["old"]
    assert t.seen_by(officer("unit-8")) == ["other"]
    assert PRIVATE not in everything_in(store)


def test_erasure_stays_within_its_jurisdiction(memory):
    t = Timeline(memory)
    t.emit(person("here"), person("there", jurisdiction="north"), erasure("default", f"{PRIVATE}-p42"))
    assert t.seen_by(officer()) == ["there"]
