from itertools import combinations

import numpy as np
import pytest

from models.homogeneity.entropy import entropies
from models.homogeneity.observations import Observations
from models.homogeneity.reading import BOOST, readings
from models.homogeneity.summary import describe
from models.incidents import Details, IncidentTable

ATTRIBUTES = ["age", "hometown"]


def strangers(count, seed=0):
    random = np.random.default_rng(seed)
    return [
        [{"age": int(random.integers(12, 70)), "hometown": f"t{random.integers(12)}"}] * random.integers(1, 3)
        for _ in range(count)
    ]


def table_of(offenders):
    size = len(offenders)
    return IncidentTable.of([1] * size, [2] * size, np.arange(size) // 5, details=[*map(Details, offenders)])


def first(count, offenders):
    return describe(
        Observations(table_of(offenders), ATTRIBUTES), np.arange(count), np.arange(len(offenders))
    )


def test_a_returning_offender_is_boost_and_a_mixed_crowd_is_flag():
    assert first(4, [[{"age": 20, "hometown": "t1"}]] * 4 + strangers(200))["reading"] == "boost"
    crowd = [[{"age": 10 + 15 * i, "hometown": f"t{i}"}] for i in range(5)]
    assert first(5, crowd + strangers(200))["reading"] == "flag"


def test_two_solved_incidents_are_too_few_however_many_offenders():
    found = first(4, [[{"age": 20, "hometown": "t1"}] * 5] * 2 + [[], [{"age": "?"}]] + strangers(200))
    assert (found["eoc"], found["reading"], found["reading_p"]) == (0, None, None)


def test_zero_entropy_means_nothing_where_everyone_is_alike():
    found = first(5, [[{"age": 20, "hometown": "t1"}]] * 100)
    assert (found["reading"], found["reading_p"]) == (None, 1)


def test_a_missing_attribute_does_not_pass_for_homogeneity():
    assert first(4, [[{"age": age}] for age in (15, 25, 45, 65)] + strangers(200))["reading_p"] == 1


def test_p_matches_an_enumeration_of_all_draws():
    offenders = strangers(12)
    draws = np.array(list(combinations(range(12), 4)))
    sets = np.repeat(np.arange(len(draws)), 4)
    eoc = entropies(Observations(table_of(offenders), ATTRIBUTES), draws.ravel(), sets, len(draws)).eoc
    found = first(4, offenders)
    assert found["reading_p"] == pytest.approx((eoc <= eoc[0] + 1e-9).mean(), abs=0.05)
    assert found["expected_eoc"] == pytest.approx(eoc.mean(), abs=0.05)


def test_at_most_one_in_twenty_unrelated_sets_is_boost():
    table = table_of(strangers(8000))
    rows = np.arange(8000)
    read = readings(Observations(table, ATTRIBUTES), rows, rows // 8, 1000, rows)
    assert 0.01 < (read.reading == BOOST).mean() <= 0.05


def test_a_reading_depends_on_neither_row_numbers_nor_other_hotspots():
    table = table_of(strangers(300))
    rows, order = np.arange(300), np.random.default_rng(1).permutation(300)
    alone = describe(Observations(table, ATTRIBUTES), rows[:6], rows)
    shuffled = Observations(table.take(order), ATTRIBUTES)
    assert describe(shuffled, np.flatnonzero(order < 6), rows) == alone
    assert readings(shuffled, rows, np.digitize(order, [6, 50]), 3, rows).p[0] == alone["reading_p"]


def test_observations_carried_over_to_a_smaller_table_are_those_decoded_from_it():
    table = table_of([[{**one, "id": f"o{n % 40}"} for one in own] for n, own in enumerate(strangers(300))])
    for kept in (np.arange(100, 300), np.arange(290, 300)):  # the second sheds unused values
        smaller, rows = table.take(kept), np.arange(len(kept))
        carried, fresh = (
            Observations(table, ATTRIBUTES).take(smaller, kept),
            Observations(smaller, ATTRIBUTES),
        )
        found = [describe(one, rows[:50:2], rows, personal=True) for one in (carried, fresh)]
        assert found[0] == found[1]
        assert found[0]["repeat_offenders"] == len(found[0]["repeat_offender_ids"]) == (len(kept) > 10) * 5
    assert len(carried.offenders.values) == 10


def test_being_in_one_area_is_no_sign_of_boost():
    table, rows = table_of(strangers(300)), np.arange(300)
    table.rows["area"] = table.areas.codes([f"ward {row // 10}" for row in rows])
    found = [describe(Observations(table, ATTRIBUTES + more), rows[:12], rows) for more in ([], ["area"])]
    assert found[1]["eoc"] > found[0]["eoc"]
    assert found[1]["reading_p"] == found[0]["reading_p"] > 0.05
