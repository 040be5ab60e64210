import msgspec

from alerts.lifecycle.erasure import is_erasure
from models.units import DAY, to_micros
from streams.events import Command
from streams.supervision.records import Override
from tests.streams.supervision.desk import WALL, Desk, day, enrolled, event, missed, retraction


def override(desk, level, id="o1", days=90):
    judgement = Override(id=id, level=level, reason="spoke to the family", by="kim", recorded=WALL, days=days)
    desk.command("override", person="ann", override=msgspec.to_builtins(judgement))


def test_a_crossing_tells_the_officer_what_changed_and_why():
    desk = Desk(rise=1)
    desk.send(enrolled(attributes={"unemployed": False, "name": "Ann Example"}), *missed(1, 2))
    assert desk.alerts == []
    desk.send(event("c", 2.5, "check_in"), *missed(3))
    [alert] = desk.alerts
    assert (alert.kind, alert.person, alert.officer, alert.time) == (
        "recidivism_risk",
        "ann",
        "unit-1",
        day(3),
    )
    assert "arrest within 180 days is 60%, from 12%" in alert.reason and "model test" in alert.reason
    assert [e["id"] for e in alert.personal["events"]] == [e.id for e in missed(1, 2, 3)]
    assert alert.personal["contributions"][0]["feature"] == "missed_appointments_30d"
    public = msgspec.structs.replace(alert, person=None, officer=None, personal={})
    assert not any(
        word in msgspec.json.encode(public).decode().lower() for word in ("ann", "unit-1", "missed")
    )


def test_one_episode_rises_escalates_and_ends_under_one_id():
    desk = Desk()
    desk.send(enrolled(), *missed(1, 2, 3, 4))
    desk.tick(WALL + 60 * DAY)
    told = [(alert.severity, alert.evidence.get("trigger"), alert.ended) for alert in desk.alerts]
    assert list(dict.fromkeys(told)) == [
        ("warning", "rise", False),
        ("critical", "crossing", False),
        ("critical", "crossing", True),
    ]
    assert len({alert.id for alert in desk.alerts}) == 1
    desk.send(*missed(70, 71))
    assert len(desk.raised()) == 2


def test_a_score_that_wavers_at_the_threshold_alerts_once():
    desk = Desk(threshold=0.59, margin=0.35, rise=1)  # 0.401 is below it, but within the margin
    desk.send(enrolled(), *missed(*range(1, 200, 12)))
    assert {round(alert.evidence["probability"], 3) for alert in desk.alerts} == {0.401, 0.599}
    assert len(desk.raised()) == 1 and not any(alert.ended for alert in desk.alerts)


def test_a_slow_rise_below_the_threshold_is_not_sharp():
    tests = [event(f"t{i}", 1 + 40 * i, "drug_test", attributes={"result": "positive"}) for i in range(4)]
    desk = Desk()
    desk.send(enrolled(), *tests)
    assert desk.score() - 0.119 > 0.2 and desk.alerts == []


def test_a_rise_that_stays_below_the_threshold_settles():
    tests = [event(f"t{i}", 1, "drug_test", attributes={"result": "positive"}) for i in range(4)]
    desk = Desk()
    desk.send(enrolled(), *tests)
    assert desk.summary().level == "rising"
    desk.tick(WALL + 30 * DAY)
    assert (desk.alerts[-1].evidence["ending"], desk.summary().level) == ("settled", "standard")


def test_withdrawing_the_events_or_a_discharge_ends_the_alert():
    for ending, events in {
        "fell": [retraction(e.id) for e in missed(1, 2, 3)],
        "discharged": [event("d", 4, "discharged")],
        "unscored": [retraction("ann-enrolled-0")],
    }.items():
        desk = Desk()
        desk.send(enrolled(), *missed(1, 2, 3), *events)
        assert (desk.alerts[-1].ended, desk.alerts[-1].evidence["ending"]) == (True, ending)
        assert desk.summary().alert is None


def test_an_open_alert_follows_a_transfer_and_goes_to_a_supervisor_when_there_is_no_officer():
    desk = Desk()
    desk.send(enrolled(), *missed(1, 2))
    desk.send(event("t", 3, "transferred", officer="unit-2"), event("u", 4, "transferred"))
    assert [alert.officer for alert in desk.alerts] == ["unit-1", "unit-2", None]
    assert len(desk.raised()) == 1


def test_an_ended_alert_keeps_its_figures_and_follows_a_transfer_too():
    desk = Desk()
    desk.send(enrolled(), *missed(1, 2), event("t", 50, "transferred", officer="unit-2"))
    assert [(alert.officer, alert.reason) for alert in desk.alerts if alert.ended] == [
        (officer, "The score reached 40%, from 12%. It has fallen back.") for officer in ("unit-1", "unit-2")
    ]


def test_an_old_alert_does_not_hide_a_new_sharp_rise():
    desk = Desk(threshold=0.1)
    desk.send(enrolled(), *missed(1, 2, 3, 4))
    assert (len(desk.raised()), desk.alerts[-1].severity) == (1, "critical")
    desk.send(*missed(100, 101))
    first, second = desk.raised()
    assert [(alert.id, alert.ended) for alert in desk.alerts[-2:]] == [(first, True), (second, False)]


def test_history_opens_no_alert_then_or_later():
    desk = Desk()
    desk.send(enrolled(), *missed(1, 2, 3), backfill=True)
    desk.send(event("t", 4, "transferred", officer="unit-2"), event("c", 5, "check_in"))
    assert (desk.summary().level, desk.alerts) == ("high", [])
    desk.send(*missed(6, 7))
    assert [alert.evidence["trigger"] for alert in desk.alerts] == ["rise"]


def test_history_that_transfers_a_person_takes_the_alert_from_the_old_officer():
    desk = Desk()
    desk.send(enrolled(), *missed(1, 2))
    desk.send(event("t", 3, "transferred", officer="unit-2"), backfill=True)
    assert (desk.alerts[-1].ended, desk.alerts[-1].officer) == (True, "unit-2")


def test_an_override_leaves_the_score_alone_and_expires():
    desk = Desk()
    desk.send(enrolled())
    override(desk, "high", days=10)
    override(desk, "high", days=10)  # redelivered
    assert (desk.summary().override, desk.score(), len(desk.register.person("ann").overrides)) == (
        "high",
        0.119,
        1,
    )
    desk.tick(WALL + 10 * DAY)
    assert desk.summary().override is None


def test_a_low_override_neither_silences_nor_outlasts_a_new_alert():
    desk = Desk()
    desk.send(enrolled())
    override(desk, "low")
    desk.send(*missed(1, 2))
    assert (len(desk.raised()), desk.summary().override) == (1, None)


def test_erasure_leaves_nothing_and_redelivery_brings_nothing_back(store):
    desk = Desk(store)
    events = [enrolled(attributes={"name": "Ann Example"}), *missed(1, 2, 3), retraction("ann-missed-1")]
    desk.send(enrolled("bob"), *events)
    override(desk, "low")
    desk.command("erase_person", person="ann")
    assert is_erasure(desk.alerts[-1]) and desk.alerts[-1].person == "ann"
    desk.alerts.clear()
    desk.restart()
    desk.send(*events, *missed(4), enrolled(on=2))
    left = str(desk.dump()).lower()
    assert "ann" not in left and "family" not in left
    assert (desk.listed("unit-1"), desk.alerts, desk.caseload.status()["people"]) == (["bob"], [], 1)


def test_only_an_enrolment_after_the_erasure_begins_a_new_record():
    desk = Desk()
    desk.send(enrolled(), *missed(1), received=to_micros(day(1)))
    desk.caseload.tick(to_micros(day(2)))
    desk.apply(commands=[erase("ann")], received=to_micros(day(2)))
    assert desk.send(*missed(3)) == 1
    desk.send(enrolled(on=4), *missed(1.5, 5))
    assert [entry.id for entry in desk.register.person("ann").timeline.entries()] == [
        "ann-enrolled-4",
        "ann-missed-5",
    ]


def test_an_event_corrected_to_an_erased_person_does_not_return_to_the_wrong_one():
    desk = Desk()
    wrong = event("m", 1, "missed_appointment", "bob")
    desk.send(enrolled(), enrolled("bob"), wrong, event("m", 1, "missed_appointment", "ann"))
    desk.apply(commands=[erase("ann")])
    desk.send(wrong)
    assert desk.score("bob") == 0.119


def erase(person):
    return Command("erase_person", {"person": person})
