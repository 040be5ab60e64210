from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from models.homogeneity.entropy import entropies, level_of, repeat_offenders
from models.homogeneity.observations import Observations
from models.homogeneity.summary import describe
from models.homogeneity.values import known_value
from models.incidents import Details, IncidentTable


def table_of(offenders, category="theft", attributes=None):
    size = len(offenders)
    details = [Details(people, own) for people, own in zip(offenders, attributes or [{}] * size, strict=True)]
    return IncidentTable.of([1] * size, [2] * size, range(size), category, details=details)


def described(table, attributes=("age", "hometown"), **options):
    rows = np.arange(len(table))
    return describe(Observations(table, attributes), rows, rows, **options)


@pytest.mark.parametrize(
    ("age", "band"),
    [
        *[(17.9, "under 18"), (18, "18-39"), ("39", "18-39"), (40, "40-59"), ("59 years", "40-59")],
        *[(60, "60 and over"), ("<18", "<18"), ("65+", "65+"), ("18-24", "18-24"), ("Juvenile", "juvenile")],
        *[
            (junk, None)
            for junk in ("1020", 940, -1, 0, "", " ", "UNKNOWN", "(null)", "#N/A", "?", None, True)
        ],
    ],
)
def test_ages_fall_in_bands_and_junk_is_unknown(age, band):
    assert known_value("age", age) == band


def test_one_known_value_gives_null_and_never_zero():
    found = described(table_of([[{"age": 20, "hometown": "A"}], [{"age": 50}], [], []]))
    assert (found["eoa"], found["eoc"]) == ({"age": 1.0, "hometown": None}, 1.0)
    assert (found["missing"], found["coverage"], found["level"]) == (["hometown"], 0.5, "(0,1]")
    assert described(table_of([[{"age": 20}], [], []]))["eoc"] is None


def test_incident_attributes_count_once_per_offender_and_without_one():
    table = table_of([[{"id": "a"}, {"id": "b"}], [], []], ["x", "y", "Y"], [{"entry": e} for e in "ppq"])
    found = described(table, ["category", "entry"])
    assert found["eoa"] == {"category": 1.0, "entry": pytest.approx(entropy([3, 1], base=2))}


def test_an_incidents_own_age_is_not_taken_for_the_offenders():
    table = table_of([[], []], attributes=[{"age": 20}, {"age": 70}])
    assert described(table, ["age", "incident.age"])["eoa"] == {"age": None, "incident.age": 1.0}


def test_repeat_offenders_need_two_incidents_and_a_real_id():
    table = table_of([[{"id": "a"}, {"id": "b"}, {"id": "b"}], [{"id": "a"}], *[[{"id": "unknown"}]] * 2])
    assert repeat_offenders(Observations(table, []), np.arange(4), np.zeros(4, int)) == {0: {"a": 2}}
    assert "repeat_offender_ids" not in described(table)
    assert described(table, personal=True)["repeat_offender_ids"] == ["a"]


@pytest.mark.parametrize("each", [1, 3, 7, 49])
def test_whole_bits_close_their_level(each):
    found = described(table_of([[{"hometown": town}] for town in "ABCDEFGH" * each]))
    assert (found["eoc"], level_of(found["eoc"])) == (3.0, 3)


person = st.fixed_dictionaries(
    {}, optional={"age": st.sampled_from([10, 20, 30, 70, None]), "hometown": st.sampled_from("ABC?")}
)


@given(st.lists(st.tuples(st.integers(0, 3), st.lists(person, max_size=3)), max_size=25), st.integers(0, 25))
def test_entropies_match_scipy_also_as_the_table_grows(incidents, cut):
    whole = table_of([people for _, people in incidents])
    table = whole.take(np.arange(min(cut, len(whole))))
    observations = Observations(table, ["age", "hometown"])
    observations.update()
    table.append(whole.ids[cut:], whole.rows[cut:])
    table.packed_details = whole.packed_details
    found = entropies(observations, np.arange(len(table)), np.array([s for s, _ in incidents], int), 4)
    meaning = {10: "young", 20: "adult", 30: "adult", 70: "old", "A": "A", "B": "B", "C": "C"}
    for number in range(4):
        for column, name in enumerate(["age", "hometown"]):
            values = [p.get(name) for s, people in incidents if s == number for p in people]
            counts = list(Counter(meaning[v] for v in values if v in meaning).values())
            expected = entropy(counts, base=2) if sum(counts) > 1 else np.nan
            assert found.eoa[number, column] == pytest.approx(expected, nan_ok=True)
