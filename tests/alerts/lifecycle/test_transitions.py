import pytest
from hypothesis import given
from hypothesis import strategies as st

from alerts.alert import SEVERITIES
from alerts.lifecycle import transitions
from alerts.lifecycle.notify import after_telling, decide, is_news
from alerts.lifecycle.settings import LifecycleSettings
from models.errors import InputError
from tests.streams.alerting.timeline import person, place


@given(st.lists(st.tuples(st.sampled_from(SEVERITIES), st.booleans()), min_size=1, max_size=12))
def test_a_rules_words_notify_only_at_each_new_height(words):
    record, told = None, []
    for now, (severity, acknowledged) in enumerate(words):
        record = transitions.receive(record, place(severity=severity, reason=str(now)), now)
        if is_news(decide(record, [], now)):
            record = after_telling(record, ["ops"], now)
            told.append(severity)
        if acknowledged:
            record = transitions.acknowledge(record, now, "operator-1")
    levels = [SEVERITIES.index(severity) for severity, _ in words]
    assert told == [
        SEVERITIES[level] for n, level in enumerate(levels) if level > max(levels[:n], default=-1)
    ]


@pytest.mark.parametrize("alert", [place(), place(severity="info"), person()])
def test_time_changes_a_record_exactly_when_due_and_deletes_it_in_the_end(alert):
    settings = LifecycleSettings()
    record = after_telling(transitions.receive(None, alert, 0), [], 0)
    record = transitions.shelve(record, 1, "operator-1", 100)
    for _ in range(4):
        due = transitions.due(record, settings)
        assert transitions.age(record, due - 1, settings) is record
        if not (record := transitions.age(record, due, settings)):
            break
        record = after_telling(record, [], due)
        assert transitions.due(record, settings) > due
    assert record is None


def test_history_is_bounded_and_keeps_its_first_line():
    record = transitions.receive(None, place(), 0)
    for now in range(transitions.MOST_NOTES):
        record = transitions.note(record, now, "operator-1", "Seen")
    with pytest.raises(InputError, match="at most 200 notes"):
        transitions.note(record, 0, "operator-1", "One more")
    for now in range(300):
        record = transitions.reopen(transitions.acknowledge(record, now, "operator-1"), now, "operator-1")
    assert (len(record.history), record.history[0].action) == (transitions.MOST_STEPS, "raised")
