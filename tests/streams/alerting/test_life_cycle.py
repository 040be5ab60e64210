"""Timelines of one control room."""

import pytest

from alerts.lifecycle.access import Viewer
from alerts.lifecycle.matching import Match
from alerts.lifecycle.transitions import WrongState, acknowledge, note, reopen, resolve, shelve
from models.errors import InputError
from models.units import DAY, HOUR, to_datetime
from streams.alerting.desk import Forbidden, NotFound
from streams.outbox import posted
from tests.streams.alerting.timeline import OPERATOR, SUPERVISOR, Timeline, everything_in, person, place

MINUTES_A_DAY = 1440


def test_acknowledge_repeat_worsen(store):
    t = Timeline(store)
    t.emit(place())
    t.wait(5)
    t.act(acknowledge, note="Car 12 is on its way.")
    t.emit(place(), place(reason="7 incidents."), place(severity="info"), place(reason="8 incidents."))
    t.wait(600)
    assert t["ops"].news == [("a", "raised")]
    assert (t.alert().state, t.alert().reason) == ("acknowledged", "8 incidents.")

    t.emit(place(severity="critical"), place(), place(severity="critical"))
    assert t["ops"].news == [("a", "raised"), ("a", "worsened")]
    assert t.alert().state == "open"
    assert [(step.action, step.by) for step in t.alert().history] == [
        ("raised", None),
        ("acknowledged", "operator-1"),
        ("worsened", None),
    ]
    assert t.alert().history[1].note == "Car 12 is on its way."
    assert [message[0].id for message in t["ops"].messages] == ["a", "a-2"]
    assert list(posted(store)) == []


def test_a_replay_does_not_notify_again(store):
    t = Timeline(store)
    history = [place("a"), place("b"), place("a", "critical"), place("b", ended=True), place("c")]
    t.emit(*history)
    t.act(resolve, "c", outcome="false_alarm")
    before = t["ops"].news
    t.restart()
    t.emit(*history)
    assert t["ops"].news == before
    assert before == [("a", "raised"), ("b", "raised"), ("a", "worsened"), ("c", "raised")]
    assert [t.alert(key).state for key in "abc"] == ["open", "resolved", "resolved"]


def test_a_restart_keeps_silences_and_undelivered_alerts(store):
    t = Timeline(store)
    t.desk.silence(OPERATOR, Match(areas=("district 9",)), t.now + HOUR, "Street festival")
    t["ops"].down = True
    t.emit(place("quiet"), place("owed", area="District 1"))
    t.restart()
    t["ops"].down = False
    t.emit(place("quiet-too"))
    t.wait(59)
    assert t["ops"].news == [("owed", "raised")]
    t.wait(1)
    assert t["ops"].news == [("owed", "raised"), ("quiet", "raised"), ("quiet-too", "raised")]


def test_an_ended_episode_resolves_its_alert_and_an_unknown_one_is_ignored(memory):
    t = Timeline(memory, {"ops": {}, "records": {"resolved": True}})
    t.emit(place("never", ended=True), place(), place(severity="critical", ended=True))
    assert t.seen_by(OPERATOR) == ["a"]
    assert (t.alert().state, t.alert().outcome) == ("resolved", "ended")
    assert t["ops"].news == [("a", "raised")]
    assert t["records"].news == [("a", "raised"), ("a", "resolved")]
    assert t.act(resolve, outcome="actioned").outcome == "actioned"
    assert len(t["records"].news) == 2


def test_an_unacknowledged_alert_is_escalated_once(memory):
    routes = [{"receivers": ["ops"], "escalate_to": ["chief"]}]
    t = Timeline(memory, {"ops": {}, "chief": {}}, routes=routes)
    t.emit(place("a", "critical"), place("answered", "critical"), place("minor", "info"))
    t.wait(14.9)
    t.act(acknowledge, "answered")
    assert t["chief"].news == []
    t.wait(0.1)
    assert t["chief"].news == [("a", "escalated")]
    t.wait(5 * MINUTES_A_DAY)
    assert t["chief"].news == [("a", "escalated")]
    assert t["ops"].news[3:] == [("a", "escalated")]


def test_a_shelved_alert_comes_back_on_time_or_when_it_worsens(memory):
    t = Timeline(memory)
    t.emit(place("a"), place("b"))
    for key in "ab":
        assert t.act(shelve, key, until=t.now + 8 * HOUR).shelved_until == to_datetime(t.now + 8 * HOUR)
    t.wait(479)
    t.emit(place("b", "critical"))
    assert t["ops"].news[2:] == [("b", "worsened")]
    t.wait(1)
    assert t["ops"].news[3:] == [("a", "reopened")]
    assert (t.alert().state, t.alert().escalated, t.alert().shelved_until) == ("open", False, None)


def test_the_slower_of_two_operators_is_told_who_has_the_alert(memory):
    t = Timeline(memory)
    t.emit(place())
    t.act(acknowledge)
    assert len(t.act(acknowledge).history) == 2  # a double click
    with pytest.raises(WrongState, match="already acknowledged by operator-1"):
        t.act(acknowledge, viewer=SUPERVISOR)
    t.act(resolve, viewer=SUPERVISOR, outcome="no_action")
    for action, details in (
        (acknowledge, {}),
        (shelve, {"until": t.now + HOUR}),
        (resolve, {"outcome": "actioned"}),
    ):
        with pytest.raises(WrongState, match="already resolved by supervisor-1"):
            t.act(action, **details)
    assert (t.act(reopen).state, t.alert().outcome) == ("open", None)


def test_bad_actions_change_nothing(memory):
    t = Timeline(memory)
    t.emit(place())
    for until in (t.now, t.now + 31 * DAY):
        with pytest.raises(InputError, match="next 30 days"):
            t.act(shelve, until=until)
    with pytest.raises(InputError, match="empty"):
        t.act(note, note=" ")
    with pytest.raises(Forbidden):
        t.act(acknowledge, viewer=Viewer("analyst-1", "analyst"))
    with pytest.raises(NotFound):
        t.act(acknowledge, viewer=Viewer("elsewhere", "operator", jurisdictions=("north",)))
    assert len(t.alert().history) == 1


def test_a_silence_holds_back_only_what_it_matches_and_only_while_it_lasts(memory):
    t = Timeline(memory)
    match = Match(kinds=("hotspot_emerging",), categories=(" BURGLARY",))
    silence = t.desk.silence(OPERATOR, match, t.now + 5 * HOUR, "A known operation", starts=t.now + HOUR)
    assert silence.state == "pending"
    t.emit(place("before", "info"))
    t.wait(60)
    t.emit(
        place("held", "critical"), place("theft", "info", category="theft"), place("cools"), place("taken")
    )
    assert t.alert("held").silenced_by == [silence.id]
    t.emit(place("cools", ended=True))
    t.act(acknowledge, "taken")
    t.wait(240)
    assert t["ops"].news == [("before", "raised"), ("theft", "raised"), ("held", "raised")]
    # The wait for an acknowledgement starts when someone is told.
    t.wait(14)
    assert not t.alert("held").escalated
    t.wait(1)
    assert t["ops"].news[3:] == [("held", "escalated")]
    assert [found.state for found in t.desk.silences(OPERATOR)] == ["expired"]


def test_an_alert_is_released_when_the_last_silence_on_it_is_lifted(memory):
    t = Timeline(memory)
    first, second = (
        t.desk.silence(OPERATOR, match, t.now + DAY, "Works")
        for match in (Match(areas=("District 9",)), Match(severities=("warning",)))
    )
    t.emit(place())
    assert t.desk.lift(SUPERVISOR, first.id).lifted_by == "supervisor-1"
    t.settle()
    assert t["ops"].news == []
    t.desk.lift(OPERATOR, second.id)
    t.settle()
    assert t["ops"].news == [("a", "raised")]


def test_nobody_silences_more_than_they_handle(memory):
    t = Timeline(memory)
    north = Viewer("north-1", "operator", jurisdictions=("north",))
    people = Match(kinds=("recidivism_risk",))
    for viewer, match in (
        (north, Match(areas=("x",))),
        (north, Match(jurisdictions=("north", "south"))),
        (OPERATOR, people),
        (Viewer("admin-1", "admin"), people),
        (Viewer("analyst-1", "analyst"), Match(areas=("x",))),
    ):
        with pytest.raises(Forbidden):
            t.desk.silence(viewer, match, t.now + HOUR, "Why")
    everywhere = t.desk.silence(OPERATOR, Match(jurisdictions=("default", "north")), t.now + HOUR, "Why")
    with pytest.raises(Forbidden):
        t.desk.lift(north, everywhere.id)
    t.emit(person("told"))
    t.desk.silence(SUPERVISOR, people, t.now + HOUR, "A new model is being checked")
    t.emit(person("held"))
    assert t["ops"].news == [("told", "raised")]


def test_everything_is_gone_after_the_retention(memory):
    t = Timeline(memory, keep_days=10)
    t.emit(place("cooled"), place("cooled", ended=True), place("forgotten", "info"))
    t.desk.silence(OPERATOR, Match(areas=("x",)), t.now + HOUR, "Roadworks")
    t.wait(10 * MINUTES_A_DAY)
    assert t.seen_by(OPERATOR) == ["forgotten"]
    assert t.alert("forgotten").outcome == "expired"
    t.wait(10 * MINUTES_A_DAY)
    assert t.seen_by(OPERATOR) == t.desk.silences(OPERATOR) == []
    assert "Burglary" not in everything_in(memory)


def test_past_the_count_resolved_alerts_go_first_and_then_the_stalest(memory):
    t = Timeline(memory, keep_count=3)
    for key in "abc":
        t.emit(place(key))
        t.wait(1)
    t.act(resolve, "c", outcome="duplicate")
    t.emit(place("d"))
    assert sorted(t.seen_by(OPERATOR)) == ["a", "b", "d"]
    t.emit(place("e"))
    assert sorted(t.seen_by(OPERATOR)) == ["b", "d", "e"]
