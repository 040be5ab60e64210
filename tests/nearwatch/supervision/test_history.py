import random

import msgspec
import pytest

from models.errors import InputError
from nearwatch.supervision.history import history_table
from tests.streams.supervision.desk import day, enrolled, event, missed, retraction

END = event("end", 1000, "check_in", "someone-else")


def rows(events, *columns, **options):
    frame = history_table([*events, END], **{"horizon_days": 100, "every_days": 100} | options).frame
    return frame.select(*columns).rows()


def test_each_row_sees_only_its_past_and_its_outcome_only_its_future():
    events = [enrolled(), *missed(90, 101), event("a", 200, "arrest"), event("b", 201, "arrest")]
    found = rows(events, "missed_appointments_30d", "arrests_30d", "arrest")
    assert found[:4] == [(0, 0, 0), (1, 0, 1), (0, 1, 1), (0, 0, 0)]


def test_an_event_is_a_feature_only_once_it_was_reported():
    late = event("m", 90, "missed_appointment", reported=day(150))
    assert rows([enrolled(), late], "missed_appointments_180d")[:3] == [(0,), (0,), (1,)]


def test_a_withdrawn_arrest_is_no_outcome():
    assert set(rows([enrolled(), event("a", 50, "arrest"), retraction("a")], "arrest")) == {(0,)}


def test_rows_too_near_the_end_are_left_out_even_when_their_arrest_is_known():
    events = [enrolled(on=850), event("a", 960, "arrest")]
    assert rows(events, "as_of", "arrest") == [(day(850).isoformat(), 0)]
    assert len(rows(events, "arrest", until="2027-06-01")) == 3


def test_the_rate_of_arrest_is_right_when_half_are_discharged_early():
    draw, events, truth = random.Random(1), [], []
    for number in range(6000):
        person, arrest, leaves = f"p{number}", draw.expovariate(1 / 200), draw.uniform(1, 200)
        events += [enrolled(person), event(f"d{number}", leaves, "discharged", person)]
        events += [event(f"a{number}", arrest, "arrest", person)] * (arrest < leaves)
        truth.append(arrest <= 100)
    found = [outcome for (outcome,) in rows(events, "arrest", every_days=999)]
    # Counting those who left as not arrested gives 0.30, and dropping them alone gives 0.50.
    assert sum(found) / len(found) == pytest.approx(sum(truth) / len(truth), abs=0.02)


def test_late_in_a_fixed_term_the_arrests_are_not_all_that_is_left():
    events = [e for p in "abcd" for e in (enrolled(p), event(f"d{p}", 150, "discharged", p))]
    events.append(event("x", 120, "arrest", "a"))
    events.append(event("y", 60, "arrest", "b"))
    assert sorted(rows(events, "months_supervised", "arrest")) == [(0, 0), (0, 0), (0, 0), (0, 1)]
    assert len(rows(events, "arrest", followed_after_discharge=True)) == 8


def test_race_is_there_for_auditing_and_names_are_not():
    frame = history_table([enrolled(attributes={"Race": "x", "name": "Ann", "age": 3}), END]).frame
    assert {"race", "age"} <= set(frame.columns) and "name" not in frame.columns


def test_a_csv_file_gives_the_table_of_the_same_events_as_json(tmp_path):
    events = [enrolled(), *missed(90), event("t", 95, "drug_test", attributes={"result": "positive"}), END]
    (tmp_path / "a.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(events))
    (tmp_path / "a.csv").write_text(
        "id,time,person,type,unemployed,result\n"
        "1,2024-01-01,ann,Enrolled,no,\n"
        "2,2024-03-31,ann,Missed Appointment,,\n"
        "3,2024-04-05,ann,drug_test,,Positive\n"
        "4,2026-09-27,someone-else,check_in,,\n"
    )
    first, second = (history_table(tmp_path / name).frame.drop("unemployed") for name in ("a.jsonl", "a.csv"))
    assert first.equals(second) and first["positive_tests_180d"].sum() == 2


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ([enrolled(), *missed(5)], "shorter horizon"),
        (missed(5), "nobody in the history has an `enrolled`"),
        ([enrolled(), event("d", 5, "discharged"), END], "nobody stayed"),
        ([enrolled(attributes={"arrest": 1}), END], "rename it"),
    ],
)
def test_too_little_history_is_explained(events, cause):
    with pytest.raises(InputError, match=cause):
        history_table(events)
