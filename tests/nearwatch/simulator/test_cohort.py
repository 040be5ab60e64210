import numpy as np
import pytest

from nearwatch.simulator.cohort import HORIZON_DAYS, Cohort, simulated_model
from nearwatch.supervision.history import history_table
from streams.checks import Gate, wall_clock
from streams.settings import Zones
from tests.streams.supervision.desk import Desk


@pytest.fixture(scope="module")
def trained():
    return simulated_model()


def test_a_cohort_is_seeded_and_its_events_are_sound():
    events, gate = Cohort(people=20).events, Gate("supervision", Zones(), wall_clock())
    assert events == Cohort(people=20).events != Cohort(people=20, seed=1).events
    assert len({event.id for event in events}) == len(events) and events[-1].time <= Cohort().end
    for event in events:
        gate.check(event)


def test_a_model_trained_on_history_is_calibrated_on_other_people(trained):
    frame = history_table(Cohort(people=1200, days=900, seed=7).events, horizon_days=HORIZON_DAYS).frame
    scores = np.array([trained.score(row).probability for row in frame.to_dicts()])
    outcomes = frame["arrest"].to_numpy()
    for third in np.array_split(np.argsort(scores), 3):
        assert scores[third].mean() == pytest.approx(outcomes[third].mean(), abs=0.04)
    assert outcomes[scores > np.median(scores)].mean() > 2 * outcomes[scores <= np.median(scores)].mean()


def test_the_subject_declines_into_exactly_one_alert(trained):
    cohort, desk = Cohort(people=1), Desk()
    desk.activate(trained)
    desk.send(*cohort.events)
    assert desk.alerts == []
    desk.send(*cohort.decline())
    assert len(desk.raised()) == 1 and desk.alerts[-1].officer == cohort.officers[0]
