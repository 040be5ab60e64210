import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules

from models.errors import InputError
from models.risk.model import RiskModel
from models.rules.reduct import johnson_reduct
from nearwatch.risk.rules import attach_rules, mine_rules
from nearwatch.risk.scoring import score_risk
from nearwatch.risk.training import train_risk
from tests.models.risk.people import simulate

cell = st.sampled_from(["x", "x", "y", "z", None])
tables = st.lists(
    st.fixed_dictionaries(
        {"a": cell, "b": cell, "c": cell, "m": st.lists(st.sampled_from("pqr"), max_size=3)}
    ),
    min_size=1,
    max_size=70,
)


def by_sides(book):
    found = {(frozenset(r.antecedent), frozenset(r.consequent)): r for r in book.rules}
    assert len(found) == len(book.rules)
    return {sides: (r.support, r.confidence, r.lift) for sides, r in found.items()}


def by_definition(rows, percent, confidence, most):
    baskets = [{f"{n}={row[n]}" for n in "abc" if row[n]} | {f"m={v}" for v in row["m"]} for row in rows]
    counts = {}
    for basket in baskets:
        for size in range(1, (most or 9) + 1):
            for items in map(frozenset, itertools.combinations(basket, size)):
                counts[items] = counts.get(items, 0) + 1
    n = len(rows)
    return {
        (part, whole - part): (
            both / n,
            both / counts[part],
            both * n / (counts[part] * counts[whole - part]),
        )
        for whole, both in counts.items()
        if both * 100 >= percent * n
        for size in range(1, len(whole))
        for part in map(frozenset, itertools.combinations(whole, size))
        if both * 100 >= confidence * counts[part]
    }


@settings(max_examples=60)
@given(tables, st.integers(1, 50), st.integers(0, 100), st.sampled_from([None, 2, 3, 4]))
def test_rules_merging_and_consequents_follow_their_definitions(rows, percent, confidence, most):
    def mine(**options):
        return by_sides(mine_rules(rows, percent / 100, confidence / 100, max_items=most, **options))

    expected = by_definition(rows, percent, confidence, most)
    assert mine() == expected
    assert mine(min_lift=1) == {sides: rule for sides, rule in expected.items() if rule[2] >= 1}
    merged = {
        (first, then): rule
        for (first, then), rule in expected.items()
        if not any(t == then and f > first and r[2] > rule[2] for (f, t), r in expected.items())
    }
    assert mine(merge=True) == merged
    if any(row["m"] for row in rows):
        for merge, rules in ((False, expected), (True, merged)):
            ending = {s: rule for s, rule in rules.items() if len(s[1]) == 1 and min(s[1]).startswith("m=")}
            assert mine(consequent="m", merge=merge) == ending


def test_rules_equal_mlxtends_on_real_data(shared_data):
    path = shared_data / "recidivism" / "nij_release.csv.gz"
    items = pd.get_dummies(pd.read_csv(path, dtype=str), prefix_sep="=")
    itemsets = apriori(items, 0.25, use_colnames=True, max_len=4, low_memory=True)
    expected = association_rules(itemsets, len(items), min_threshold=0.7)
    found = by_sides(mine_rules(path, 0.25, 0.7, max_items=4))
    assert len(found) == len(expected) > 1000
    ours = [found[sides] for sides in zip(expected["antecedents"], expected["consequents"], strict=True)]
    np.testing.assert_allclose(ours, expected[["support", "confidence", "lift"]])


def test_bands_groups_and_several_values():
    frame = pl.DataFrame(
        {
            "age": [19, 24, 25, 40],
            "offence": ["4002", "400201", "400203", "3001"],
            "priors": ["Theft.; drugs", "theft", "theft;theft", None],
        }
    )
    options = {"split": {"priors": ";"}, "groups": {"offence": {"theft": "4002*"}}}
    book = mine_rules(frame, 0.5, 1, cuts={"age": [25, 35]}, consequent="offence=theft", **options)
    assert {rule.antecedent: rule.support for rule in book.rules} == {
        ("priors=theft",): 0.75,
        ("age=under 25",): 0.5,
        ("age=under 25", "priors=theft"): 0.5,
    }
    assert len(book.matching({"Age": "22", "priors": ["THEFT", "fraud"]})) == 3
    assert [rule.antecedent for rule in book.matching({"age": 25, "priors": "theft"})] == [("priors=theft",)]
    assert mine_rules(frame, 0.5, 1, bins={"age": 2}).attributes["age"].cuts == (25,)


def test_pandas_floats_and_booleans_are_written_as_in_a_file():
    frame = pd.DataFrame({"n": [1, 1, None], "flag": [True, True, False]})
    assert set(by_sides(mine_rules(frame, 0.5, 1))) == {
        (frozenset({"n=1"}), frozenset({"flag=true"})),
        (frozenset({"flag=true"}), frozenset({"n=1"})),
    }


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 6), min_size=1, max_size=25))
def test_a_reduct_tells_apart_all_that_can_be_and_has_nothing_to_spare(rows):
    *columns, decision = np.array(rows).T

    def told_apart(chosen):
        pairs = itertools.combinations(rows, 2)
        return sum(a[5] != b[5] and any(a[int(i)] != b[int(i)] for i in chosen) for a, b in pairs)

    reduct = johnson_reduct({str(i): column for i, column in enumerate(columns)}, decision)
    assert told_apart(reduct) == told_apart("01234")
    assert all(told_apart(set(reduct) - {name}) < told_apart(reduct) for name in reduct)


def test_mining_on_a_reduct_passes_over_ids():
    a, b, c = np.random.default_rng(0).integers(0, 2, (3, 200))
    book = mine_rules({"n": np.arange(200), "a": a, "b": b, "c": c, "y": a & b}, 0.1, 1, reduct="y")
    assert sorted(book.reduct) == ["a", "b"]
    assert {item[0] for rule in book.rules for item in rule.antecedent} == set("aby")


def test_nothing_frequent_is_an_empty_result():
    assert mine_rules({"a": list("abcd"), "b": list("efgh")}, 0.5, 0.5).rules == []
    assert (
        mine_rules({"a": list("abcd"), "b": list("efgh")}, 0.5, 0.5, consequent="a", merge=True).rules == []
    )


@pytest.mark.parametrize(("width", "what"), [(40, "itemsets"), (21, "candidate rules"), (15, "rules")])
def test_an_explosion_is_refused(width, what):
    with pytest.raises(InputError, match=f"more than [\\d,]+ {what}. Raise --min-support"):
        mine_rules({f"c{i}": ["x"] * 10 for i in range(width)}, 0.5, 0.5)


def test_a_model_carries_only_rules_fit_to_show():
    columns, y, _ = simulate()
    table = columns | {"race": np.where(y, "a", "b").tolist(), "leak": y, "arrest": y}
    model = train_risk(table, "arrest")
    carrying = attach_rules(model, mine_rules(table, 0.02, 0.55, max_items=3, cuts={"age": [25]}))
    carrying = RiskModel.from_json(carrying.to_json())
    assert {rule.consequent for rule in carrying.rules.rules} == {("arrest=1",)}
    assert set(carrying.rules.attributes) <= {*columns, "arrest"}
    assert carrying.fingerprint == model.fingerprint

    person = {"age": 20, "work": "Unemployed", "priors": None, "colour": None, "height": None}
    rule = carrying.matching_rules(person)[0]
    among = (columns["age"] < 25) & (np.array(columns["work"]) == "unemployed")
    assert (rule.antecedent, rule.confidence) == (("age=under 25", "work=unemployed"), y[among].mean())
    assert score_risk(carrying, [person], explain=True)["rules"][0].startswith(str(rule))
