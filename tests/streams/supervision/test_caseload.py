from datetime import timedelta, timezone

import pytest

from models.units import DAY, HOUR, to_micros
from streams.supervision import caseload, people, retention
from tests.streams.supervision.desk import WALL, Desk, day, enrolled, event, missed, retraction


def test_each_event_moves_the_score_and_a_restart_keeps_it(store):
    desk = Desk(store)
    desk.send(enrolled(), *missed(1))
    assert desk.score() == 0.231
    desk.restart()
    desk.send(*missed(2))
    assert [round(p, 3) for _, p, _ in desk.register.person("ann").score_history()] == [0.119, 0.231, 0.401]


def test_without_a_model_people_are_listed_and_the_status_says_why_they_have_no_score():
    desk = Desk(active=False)
    desk.send(enrolled(), *missed(1, 2, 3, 4))
    assert (desk.listed("unit-1"), desk.summary().level, desk.alerts) == (["ann"], "unscored", [])
    status = desk.caseload.status()
    assert status["model"] is None and "No risk model is active" in status["message"]


def test_the_papers_worked_case_follows_events():
    desk = Desk(active=False, model="paper-2018-2022")
    facts = {
        "Sex": "M",
        "age": "42",
        "residence": "rural",
        "fixedResidence": "yes",
        "education": "Junior High",
    }
    desk.send(
        enrolled(attributes=facts | {"employed": True, "drug use": False}),
        event("a", 1, "employment", attributes={"status": "laid off"}),
        event("b", 2, "drug_test", attributes={"positive": True}),
    )
    assert desk.summary().probability == pytest.approx(0.7773, abs=5e-5)
    assert desk.summary().unknown == 0


def test_a_duplicate_changes_nothing_even_when_superseded_or_spelled_otherwise():
    desk = Desk()
    first = event("t", 1, "drug_test", attributes={"result": "positive", "lab": "x"})
    desk.send(enrolled(), first, event("t", 1, "drug_test", attributes={"result": "negative"}))
    before = desk.dump()
    again = event("t", 1, "drug_test", attributes={"lab": "x", "result": "positive"}, revision=0)
    again.time = again.time.astimezone(timezone(timedelta(hours=-5)))
    assert desk.send(first, again, enrolled()) == 3
    assert (desk.dump(), desk.score()) == (before, 0.119)


def test_a_lower_revision_does_not_replace_a_higher():
    desk = Desk()
    desk.send(enrolled(), event("m", 1, "missed_appointment", revision=2))
    assert desk.send(event("m", 1, "check_in", revision=1), retraction("m", revision=1)) == 2
    assert desk.score() == 0.231


def test_a_retraction_that_comes_first_is_undone_only_by_a_higher_revision():
    desk = Desk()
    desk.send(retraction("m"), enrolled(), event("m", 1, "missed_appointment"))
    assert desk.score() == 0.119
    desk.send(event("m", 1, "missed_appointment", revision=1), retraction("m"))  # the same retraction again
    assert desk.score() == 0.231


def test_a_correction_moves_an_event_to_the_right_person():
    desk = Desk()
    desk.send(enrolled(), enrolled("bob"), event("m", 1, "missed_appointment"))
    desk.send(event("m", 1, "missed_appointment", "bob"))
    assert (desk.score("ann"), desk.score("bob")) == (0.119, 0.231)


def test_someone_whose_only_event_is_withdrawn_leaves_no_record():
    desk = Desk()
    desk.send(enrolled("typo"), retraction("typo-enrolled-0"))
    assert "typo" not in str(desk.dump())
    assert desk.caseload.status()["people"] == 0


def test_nobody_is_scored_until_their_enrolment_comes_however_late():
    desk = Desk()
    desk.send(*missed(5, 6, 7))
    assert (desk.summary().level, desk.listed(None), desk.alerts) == ("unscored", ["ann"], [])
    desk.send(enrolled())
    assert (desk.score(), desk.listed(None), desk.listed("unit-1")) == (0.599, [], ["ann"])
    assert len(desk.raised()) == 1


def test_events_age_out_at_their_own_moment_when_another_persons_event_moves_the_clock():
    desk = Desk()
    desk.send(enrolled(), *missed(1, 2), enrolled("bob", 100))
    history = [(time, round(p, 3)) for time, p, _ in desk.register.person("ann").score_history()]
    assert history[-2:] == [(to_micros(day(31)), 0.231), (to_micros(day(32)), 0.119)]


def test_time_runs_on_from_the_newest_event_by_the_wall_time_since_it_came():
    desk = Desk()
    desk.send(enrolled(), *missed(1))
    desk.tick(WALL + 30 * DAY - 1)
    assert desk.score() == 0.231
    desk.restart()
    desk.tick(WALL + 30 * DAY)
    assert desk.score() == 0.119


def test_time_never_runs_past_the_wall_clock():
    desk = Desk()
    arrived = to_micros(day(1)) - 20 * HOUR  # the event is dated ahead
    desk.send(enrolled(), *missed(1), received=arrived)
    desk.tick(arrived + 30 * DAY)
    assert desk.score() == 0.231


def test_a_tick_with_nothing_due_reads_nothing_and_writes_only_the_clock(monkeypatch):
    desk = Desk()
    desk.send(*(enrolled(f"p{i}") for i in range(50)), *missed(0, person="p1"))
    desk.tick(WALL)
    for read in ("get_many", "items"):
        monkeypatch.setattr(desk.store, read, None)
    assert len(desk.tick(WALL + DAY).writes) == 1


def test_after_a_long_stop_the_clock_catches_up_over_several_ticks(monkeypatch):
    monkeypatch.setattr(caseload, "RESCORED_AT_ONCE", 2)
    desk, names = Desk(), ("a", "b", "c")
    desk.send(*(e for on, name in enumerate(names) for e in (enrolled(name), *missed(on, person=name))))
    desk.tick(WALL + 90 * DAY)
    assert list(map(desk.score, names)) == [0.119, 0.119, 0.231]
    desk.tick(WALL + 90 * DAY)
    assert desk.score("c") == 0.119


def test_only_a_transfer_moves_a_person_and_a_late_one_does_not_undo_a_later(store):
    desk = Desk(store)
    desk.send(enrolled(), event("c", 1, "check_in", officer="duty"))
    assert desk.summary().officer == "unit-1"
    desk.send(event("t2", 9, "transferred", officer="unit-1", attributes={"to": "unit-3"}))
    desk.send(event("t1", 5, "transferred", officer="unit-2"))
    assert [desk.listed(f"unit-{n}") for n in (1, 2, 3)] == [[], [], ["ann"]]


def test_discharge_ends_scoring_until_a_new_enrolment():
    desk = Desk()
    desk.send(enrolled(), event("d", 5, "discharged"), *missed(6, 7, 8))
    assert (desk.score(), desk.listed("unit-1"), desk.alerts) == (None, [], [])
    assert [summary.person for summary in desk.register.discharged()] == ["ann"]
    desk.send(enrolled(on=9, officer="unit-2"))
    assert (desk.score(), desk.listed("unit-2"), desk.register.discharged()) == (0.599, ["ann"], [])


def test_jurisdictions_never_mix():
    north = Desk(jurisdiction="a")
    south = Desk(north.store, active=False, jurisdiction="a/officer")
    north.send(enrolled(officer="people"), *missed(1))
    assert south.send(enrolled(officer="people")) == 0
    assert (north.score(), south.score()) == (0.231, 0.119)


def test_race_is_not_stored_and_changes_no_score():
    desk = Desk()
    desk.send(
        enrolled("ann", attributes={"unemployed": True, "Race": "zzz"}),
        enrolled("bob", attributes={"unemployed": True, "ethnic_group": "zzz"}),
        enrolled("cy", attributes={"unemployed": True}),
    )
    assert desk.score("ann") == desk.score("bob") == desk.score("cy")
    assert "zzz" not in str(desk.dump())


@pytest.mark.parametrize(
    "doubtful",
    [
        event("x", 3, "updated", attributes={"unemployed": "sort of"}),
        event("x", 3, "updated", attributes={"unemployed": None}),
        event("x", 3, "employment", attributes={"status": "see notes"}),
        event("x", 3, "drug_test", attributes={"result": "see notes"}),
        event("x", 3, "drug_test", attributes={"result": "refused"}),
    ],
)
def test_what_cannot_be_read_never_passes_as_low_risk(doubtful):
    desk = Desk(threshold=0.48, rise=1)
    desk.send(enrolled(), *missed(1, 2), doubtful)
    assert (desk.summary().level, desk.summary().unknown) == ("uncertain", 1)
    assert desk.score() >= 0.401


def test_odd_values_are_stored_and_scored_as_unknown():
    desk = Desk()
    odd = {"unemployed": [1, {"a": 2}], "big": 10**40, "name": {"first": "A"}, "birth_date": 7, "": None}
    desk.send(enrolled(attributes=odd), event("r", 1, "residence", attributes={"status": [], "moved": {}}))
    assert desk.summary().unknown == 1


def test_old_events_go_and_the_facts_they_stated_stay():
    desk = Desk()
    job = event("job", 2, "employment", attributes={"employed": False})
    desk.send(enrolled(), *missed(1), job, event("late", 800, "check_in"))
    assert [entry.id for entry in desk.register.person("ann").timeline.entries()] == [
        "ann-enrolled-0",
        "job",
        "late",
    ]
    assert len(desk.store.items(desk.register.tables.events)) == 3
    assert desk.score() == 0.182


def test_after_retention_nothing_is_left_of_a_discharged_person_or_a_retraction():
    desk = Desk()
    desk.send(enrolled(), *missed(1, 2, 3), event("d", 5, "discharged"), retraction("never-came"))
    desk.tick(WALL + 729 * DAY)
    assert desk.summary().discharged
    desk.tick(WALL + 730 * DAY)
    assert [table for table in desk.dump() if table.startswith("supervision/in/")] == []


def test_a_flood_of_one_kind_of_event_does_not_push_out_the_others(monkeypatch):
    monkeypatch.setattr(retention, "MAX_ENTRIES", 20)
    desk = Desk()
    desk.send(enrolled(), *missed(0.5), *(event(f"c{i}", 1 + i / 100, "check_in") for i in range(100)))
    assert len(desk.register.person("ann").timeline.entries()) <= 20
    assert desk.score() == 0.231


def test_a_commit_larger_than_the_decoded_cache_loses_nothing(monkeypatch):
    events = [e for i in range(9) for e in (enrolled(f"p{i}"), *missed(1, 2, person=f"p{i}"))]
    events.sort(key=lambda e: e.time)
    roomy, tight = Desk(), Desk()
    roomy.send(*events)
    monkeypatch.setattr(people, "MAX_DECODED", 2)
    tight.send(*events)
    assert tight.dump() == roomy.dump()
