from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.supervision.entry import Entry, order
from models.supervision.features import FOREVER, Features
from models.supervision.timeline import superseded
from models.units import DAY, to_micros

ENTRIES = st.lists(
    st.builds(
        Entry,
        time=st.integers(0, 12).map(lambda n: n * 50 * DAY),
        id=st.uuids().map(str),
        type=st.sampled_from(["enrolled", "updated", "transferred", "discharged", "residence", "check_in"]),
        mark=st.sampled_from([None, "arrests", "job_losses"]),
        officer=st.sampled_from([None, "a", "b"]),
        community=st.sampled_from([None, "x", "y"]),
        facts=st.none() | st.dictionaries(st.sampled_from(["unemployed", "sex"]), st.booleans()),
    ),
    max_size=12,
).map(lambda entries: sorted(entries, key=order))


@given(ENTRIES, st.integers(0, 700))
def test_nothing_changes_before_the_time_that_is_announced(entries, today):
    now = today * DAY
    past = [entry for entry in entries if entry.time <= now]
    standing = Features().as_of(entries, now)
    assert standing == Features().as_of(past, now)
    assert now < standing.changes
    assert Features().as_of(past, min(standing.changes - 1, now + 999 * DAY)).features == standing.features
    if standing.changes != FOREVER:
        assert Features().as_of(past, standing.changes).features != standing.features


@given(ENTRIES, st.integers(0, 600))
def test_forgetting_superseded_entries_changes_nothing_later(entries, through):
    gone = superseded(entries, through * DAY)
    kept = [entry for entry in entries if entry not in gone]
    now = (through + 180) * DAY
    assert Features().as_of(kept, now) == Features().as_of(entries, now)


@pytest.mark.parametrize(
    ("born", "today", "age", "birthday"),
    [
        ("1990-06-15", (2020, 6, 14), 29, (2020, 6, 15)),
        ("1990-06-15T00:00:00", (2020, 6, 15), 30, (2021, 6, 15)),
        ("2000-02-29", (2021, 2, 28), 20, (2021, 3, 1)),
        ("2000-02-29", (2023, 3, 1), 23, (2024, 2, 29)),
    ],
)
def test_age_follows_a_birth_date(born, today, age, birthday):
    entries = [Entry(0, "e", "enrolled", facts={"birth_date": born, "age": 1})]
    standing = Features(()).as_of(entries, to_micros(datetime(*today, tzinfo=UTC)))
    assert (standing.features, standing.changes) == ({"age": age}, to_micros(datetime(*birthday, tzinfo=UTC)))


@pytest.mark.parametrize(("earlier", "supervised"), [([], False), ([Entry(0, "first", "enrolled")], True)])
def test_an_enrolment_and_a_discharge_on_one_date_leave_things_as_they_were(earlier, supervised):
    entries = sorted([*earlier, Entry(DAY, "a", "discharged"), Entry(DAY, "b", "enrolled")], key=order)
    assert Features().as_of(entries, DAY).supervised is supervised


def test_repeated_reports_of_unemployment_are_one_job_loss():
    lost = [Entry(n, str(n), "employment", mark="job_losses", facts={"unemployed": True}) for n in (1, 2)]
    entries = [Entry(0, "e", "enrolled", facts={"employed": True, "unemployed": False}), *lost]
    expected = {"employed": False, "unemployed": True, "job_losses_30d": 1}
    assert Features(["job_losses_30d"]).as_of(entries, 2).features == expected
