from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from alerts.alert import SEVERITIES
from alerts.lifecycle import transitions
from alerts.lifecycle.index import Index, Query, rank
from alerts.lifecycle.matching import Match
from alerts.lifecycle.record import STATES
from tests.streams.alerting.timeline import OPERATOR, START, place


def record(key, severity="warning", hours=0, state="open", jurisdiction="default", escalated=False):
    alert = place(key, severity, time=START + timedelta(hours=hours), jurisdiction=jurisdiction)
    return replace(transitions.receive(None, alert, hours), state=state, escalated=escalated)


def indexed(records):
    index = Index(lambda each: each.raised)
    for each in records:
        index.set(each.alert.id, each)
    return index


def test_the_most_urgent_comes_first():
    ordered = [
        record("f", "critical", -9),
        record("e", "warning", -5, escalated=True),
        record("d", "warning", 2),
        record("g", "warning", 1, jurisdiction="north"),
        record("c", "critical", 9, "acknowledged"),
        record("h", "critical", 9, "shelved"),
        record("b", "info", 3, "resolved"),
        record("a", "critical", 1, "resolved"),
    ]
    assert list(indexed(reversed(ordered)).find(OPERATOR, Query())) == ordered


records = st.builds(
    record,
    st.sampled_from("abcdefgh"),
    st.sampled_from(SEVERITIES),
    st.integers(0, 3),
    st.sampled_from(STATES),
    st.sampled_from(["north", "south"]),
    st.booleans(),
)


@given(st.lists(records, max_size=20), st.sets(st.sampled_from("abc")), st.sets(st.sampled_from(STATES)))
def test_pages_and_timers_equal_a_scan(written, deleted, states):
    index = indexed(written)
    for key in deleted:
        index.set(key, None)
    kept = {each.alert.id: each for each in written if each.alert.id not in deleted}.values()

    paged, query = [], Query(Match(jurisdictions=("north", "north")), tuple(states))
    while found := next(index.find(OPERATOR, query), None):
        paged.append(found)
        query = query._replace(after=rank(found))
    wanted = [
        each for each in kept if each.alert.jurisdiction == "north" and each.state in (states or STATES)
    ]
    assert paged == sorted(wanted, key=rank)
    assert {each.alert.id for each in index.overdue(1, 99)} == {
        each.alert.id for each in kept if each.raised <= 1
    }
    assert index.count(OPERATOR, Match()).total() == len(kept)
