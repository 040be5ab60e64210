import msgspec
import numpy as np
import pytest
from prometheus_client import CollectorRegistry, generate_latest

from models.risk.drift import Reference
from nearwatch.supervision.communities import community_rows
from nearwatch.supervision.drift import RiskCollector
from streams.supervision.totals import Total
from tests.streams.supervision.desk import Desk, enrolled, missed, model


def community(people, high, violators):
    return Total(people, people, people * 300_000, high, violations=2 * violators, violators=violators)


def test_small_counts_are_withheld_and_cannot_be_recovered_from_a_total():
    totals = {
        "big": community(90, 20, 10),
        "few high": community(50, 2, 0),
        "middling": community(40, 10, 10),
        "nearly all": community(60, 10, 58),
    }
    rows = {row["community"]: row for row in community_rows(totals, [{"id": "h", "area": " BIG"}], 5)}
    assert [row["high"] for row in rows.values()] == [20, None, None, 10]
    assert [row["violations"] for row in rows.values()] == [20, 0, None, None]
    assert rows["big"]["hotspots"] == [{"id": "h", "area": " BIG"}] and rows["big"]["suppressed"] == []
    assert rows["middling"]["suppressed"] == ["high", "violations", "people_with_violations"]


def test_spellings_of_one_community_are_added_up():
    rows = community_rows({"north ": community(2, 1, 1), "North": community(30, 9, 9)}, [], 5)
    assert [(row["community"], row["people"], row["high"]) for row in rows] == [("North", 32, 10)]


def test_a_tiny_community_shows_no_figure_at_all():
    [row] = community_rows({"hamlet": community(4, 0, 0)}, [], 5)
    assert [key for key, value in row.items() if isinstance(value, int | float)] == []


def test_drift_appears_when_scores_move_and_only_for_a_crowd():
    desk = Desk()
    reference = Reference.of(np.array([0.119] * 80 + [0.231] * 20))
    desk.activate(msgspec.structs.replace(model(), reference=reference))
    registry = CollectorRegistry()
    registry.register(RiskCollector(desk.store))

    def gauge(name):
        return registry.get_sample_value(f"nearwatch_risk_{name}", {"jurisdiction": "default"})

    def miss(numbers):
        desk.send(*(e for i in numbers for e in missed(1, person=f"p{i}")))

    desk.send(*(enrolled(f"p{i}") for i in range(99)))
    assert (gauge("model_active"), gauge("people"), gauge("score_mean")) == (1, 99, None)
    desk.send(enrolled("p99"))
    miss(range(20))
    assert (gauge("score_drift"), gauge("score_mean"), gauge("training_score_mean")) == (0, 0.14, 0.14)
    miss(range(20, 70))
    assert gauge("score_drift") == pytest.approx(0.5 * np.log(0.8 / 0.3) + 0.5 * np.log(0.7 / 0.2), abs=0.005)
    assert not any(word in generate_latest(registry) for word in (b"p99", b"unit-1"))
