import msgspec
import pytest

from models.errors import InputError
from streams.stores.store import Conflict
from streams.supervision import caseload
from streams.supervision.activation import MAX_ACTIVATIONS, MODELS, Activations
from tests.streams.supervision.desk import START, WALL, Desk, enrolled, missed, model, per_event

HARSH = model("harsh", intercept=0.5)


def test_a_new_model_rescores_everybody_and_alerts_nobody():
    desk = Desk()
    desk.send(*(enrolled(f"p{i}") for i in range(5)))
    desk.activate(HARSH)
    desk.send(*missed(1, person="p0"))  # up from 0.62, but by less than a sharp rise
    assert [summary.level for summary in desk.register.everyone()] == ["high"] * 5
    assert (desk.alerts, desk.caseload.status()["model"]) == ([], "harsh")


def test_an_open_alert_survives_a_change_of_model_only_if_the_score_is_still_high():
    desk = Desk()
    desk.send(enrolled(), *missed(1, 2, 3))
    desk.activate(HARSH)
    assert (desk.alerts[-1].ended, desk.alerts[-1].evidence["model"]) == (False, "harsh")
    desk.activate(model("mild", intercept=-5))
    assert desk.alerts[-1].evidence["ending"] == "model_changed" and len(desk.raised()) == 1


def test_rollback_goes_back_one_model_at_a_time_to_the_settings():
    desk = Desk(active=False, model="paper-2018-2022")
    desk.send(enrolled())
    for chosen in (model(), HARSH, HARSH, None):
        desk.activate(chosen)
    seen = []
    for _ in range(3):
        desk.restart(model="paper-2018-2022")
        seen.append(desk.caseload.status()["model"])
        Activations(desk.store).roll_back(None)
        desk.announce()
    assert [*seen, desk.caseload.status()["model"]] == [None, "harsh", "test", "paper-2018-2022"]
    assert desk.store.items(MODELS) == {}
    with pytest.raises(InputError, match="no activation"):
        Activations(desk.store).roll_back(None)


def test_a_redelivered_activation_does_not_undo_a_later_one():
    desk = Desk()
    earlier = msgspec.structs.asdict(Activations(desk.store).choice("default"))
    desk.activate(HARSH)
    desk.command("activate_model", **earlier)
    assert desk.caseload.status()["model"] == "harsh"


def test_a_model_reaches_jurisdictions_that_appear_later_unless_they_have_their_own():
    store = Desk().store
    Activations(store).activate(HARSH, "south", "admin", START)
    versions = [Desk(store, False, name).caseload.status()["model"] for name in ("north", "south")]
    assert versions == ["test", "harsh"]


def test_a_jurisdiction_that_was_being_created_during_an_activation_catches_up():
    desk = Desk()
    Activations(desk.store).activate(HARSH, None, "admin", START)  # finds no jurisdiction to tell
    desk.send(enrolled())
    desk.tick(WALL)
    assert desk.score() == 0.622


def test_a_large_caseload_is_rescored_in_steps_and_an_event_meanwhile_still_alerts(monkeypatch):
    monkeypatch.setattr(caseload, "RESCORED_AT_ONCE", 2)
    desk = Desk()
    desk.send(*(enrolled(f"p{i}") for i in range(6)))
    desk.activate(model("next", intercept=-0.5))
    assert desk.caseload.status()["rescoring"] == 4
    desk.restart()
    desk.send(*missed(1, person="p5"))
    assert [(alert.person, round(alert.evidence["previous"], 3)) for alert in desk.alerts] == [("p5", 0.378)]
    desk.tick(WALL)
    desk.tick(WALL)
    assert desk.caseload.status()["rescoring"] == 0
    assert {desk.score(f"p{i}") for i in range(5)} == {0.378}


def test_a_lower_threshold_in_the_settings_marks_people_and_alerts_nobody():
    desk = Desk()
    desk.send(enrolled())
    desk.restart(threshold=0.1)
    desk.tick(WALL)
    assert (desk.summary().level, desk.alerts) == ("high", [])


@pytest.mark.parametrize(("setting", "in_use", "alerts"), [(None, 0.2, 1), (0.3, 0.3, 0)])
def test_a_model_brings_its_threshold_unless_the_settings_have_one(setting, in_use, alerts):
    desk = Desk(threshold=setting)
    desk.activate(msgspec.structs.replace(model(), threshold=0.2))
    desk.send(enrolled(), *missed(1))  # 0.231
    assert (desk.caseload.status()["threshold"], desk.register.state.threshold) == (in_use, in_use)
    assert [alert.evidence["threshold"] for alert in desk.alerts] == [in_use] * alerts


def test_the_setting_can_name_a_file_and_a_bad_one_is_refused(tmp_path):
    (path := tmp_path / "model.json").write_bytes(HARSH.to_json())
    assert Desk(active=False, model=str(path)).caseload.status()["model"] == "harsh"
    with pytest.raises(InputError, match="no model file"):
        Desk(active=False, model=str(tmp_path / "absent.json"))


def test_a_model_that_counts_further_back_than_events_are_kept_is_refused():
    far = msgspec.structs.replace(HARSH, terms=(per_event("arrests_1000d", 1),))
    with pytest.raises(InputError, match="more than 365 days"):
        Desk().activate(far)


def test_two_activations_at_once_cannot_both_win_and_the_stack_is_bounded(store):
    first, second = Activations(store), Activations(store)
    for number in range(MAX_ACTIVATIONS + 3):
        first.activate(model(f"v{number}"), None, "admin", START)
    with pytest.raises(Conflict):
        second.activate(HARSH, None, "admin", START)
    assert len(Activations(store).history) == len(store.items(MODELS)) == MAX_ACTIVATIONS
