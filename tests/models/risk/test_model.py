import itertools
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.risk.drift import Reference
from models.risk.model import RiskModel
from models.risk.paper import PAPER
from models.risk.protected import is_protected
from models.risk.terms import CategoryTerm, Interaction, NumberTerm
from tests.models.risk.people import table

WORKED_CASE = {
    "sex": "male",
    "age": 42,
    "residence": "rural",
    "fixed_residence": True,
    "education": "junior_high",
    "unemployed": True,
    "drug_use": True,
}

MODEL = RiskModel(
    version="test",
    outcome="arrest",
    horizon_days=180,
    intercept=-1,
    terms=(
        CategoryTerm(column="work", levels={"employed": -0.5, "none": 0.7}, unknown=0.1),
        CategoryTerm(column="violated", levels={"0": -0.1, "1": 0.9}),
        NumberTerm(column="age", knots=(20, 60), effects=(1, -1), plausible=(10, 100), bands={"60+": 65}),
    ),
    interactions=(Interaction("work", "age", -0.6), Interaction("violated", "age", 0.4)),
)
KNOWN = {"work": ["employed", "none"], "violated": [0, 1], "age": [20, 35, 60]}
anything = st.one_of(st.none(), st.floats(), st.integers(), st.text(max_size=4), st.booleans())
people = st.fixed_dictionaries({name: st.sampled_from(known) | anything for name, known in KNOWN.items()})


def test_the_papers_worked_case():
    score = PAPER.score(WORKED_CASE)
    assert (round(score.logit, 9), round(score.probability, 4), score.unknown) == (1.25, 0.7773, {})
    assert [(part.column, part.effect) for part in score.largest(2)] == [
        ("fixed_residence", -3.04),
        ("drug_use", 1.36),
    ]


@pytest.mark.parametrize(
    ("age", "effect"),
    [(29.9, 0), (30, 0.33), (39, 0.33), (40, 0.31), (50, -4.41), (59.5, -4.41), (60, -17.95)],
)
def test_the_papers_age_bands(age, effect):
    assert PAPER.score(WORKED_CASE | {"age": age}).effects["age"] == effect


def test_spelling_changes_no_score():
    typed = {"Sex": " M", "AGE": "42.0", "Residence": "Rural.", "Fixed Residence": "Yes"}
    typed |= {"education": "Junior High", "unemployed": "\uff39\uff45\uff53", "DrugUse": 1.0}
    assert PAPER.score(typed)[:4] == PAPER.score(WORKED_CASE)[:4]


def test_a_score_by_hand():
    logit = -1 + 0.7 + 0.9 + 0.5 - 0.6 * 0.7 * 0.5 + 0.4 * 0.9 * 0.5
    score = MODEL.score({"work": "none", "violated": "yes", "age": 30})
    assert score.probability == pytest.approx(1 / (1 + math.exp(-logit)))
    assert score.effects["work"] == pytest.approx(0.7 - 0.6 * 0.7 * 0.5 / 2)


@pytest.mark.parametrize(
    ("column", "value", "reason"),
    [
        ("age", None, "missing"),
        ("age", float("nan"), "missing"),
        ("age", "N/A", "missing"),
        ("age", "old", "not a number"),
        ("age", [42], "not a number"),
        ("age", 420, "out of range"),
        ("age", -1, "out of range"),
        ("education", "phd", "unseen value"),
        ("fixed_residence", 9, "unseen value"),
    ],
)
def test_an_unusable_value_is_named_and_is_not_low_risk(column, value, reason):
    score = PAPER.score(WORKED_CASE | {column: value})
    assert score.unknown == {column: reason}
    assert score.probability >= PAPER.score(WORKED_CASE).probability


def test_two_violations_are_no_better_than_one():
    person = {"work": "none", "age": 40}
    twice = MODEL.score(person | {"violated": 2})
    assert twice.probability == MODEL.score(person | {"violated": 1}).probability
    assert twice.unknown == {"violated": "unseen value"}


@given(people)
def test_unknowns_never_lower_a_score_and_cannot_pass_the_ceiling(person):
    score = MODEL.score(person)
    assert all(score.effects[name] >= 0 for name in score.unknown)
    assert score.logit == pytest.approx(MODEL.typical_logit + sum(score.effects.values()))
    for values in itertools.product(*(KNOWN[name] for name in score.unknown)):
        filled = person | dict(zip(score.unknown, values, strict=True))
        assert MODEL.score(filled).probability <= score.at_most + 1e-12


@given(st.lists(people, min_size=1, max_size=8))
def test_a_table_scores_as_its_people_do(rows):
    scores = MODEL.score_table(table({name: [row[name] for row in rows] for name in KNOWN}), len(rows))
    assert scores.probability == pytest.approx([MODEL.score(row).probability for row in rows])
    assert scores.at_most == pytest.approx([MODEL.score(row).at_most for row in rows])


def test_json_round_trip():
    assert RiskModel.from_json(MODEL.to_json()) == MODEL


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m["terms"][0].update(column="Ethnicity"), "race or ethnicity"),
        (lambda m: m["terms"][0].update(levels={"Black": 1, "White": 0}), "race or ethnicity"),
        (lambda m: m["terms"][0].update(unknown=-1), "below a typical"),
        (lambda m: m["terms"][0].update(levels={"Yes": 1, "true": 2}), "two spellings"),
        (lambda m: m["terms"][0].update(column="AGE"), "two terms"),
        (lambda m: m["terms"][2].update(knots=[60, 20]), "rising order"),
        (lambda m: m["terms"][2].update(effects=[1]), "each knot"),
        (lambda m: m["terms"][2].update(effects=[1, 1e308]), "finite"),
        (lambda m: m["terms"].pop(), "no term"),
        (lambda m: m.update(format=2), "format"),
        (lambda m: m.update(intercep=1), "intercep"),
        (lambda m: m.update(reference={"mean": 0.3, "edges": [0.3], "shares": []}), "add up to 1"),
        (
            lambda m: m.update(
                rules={
                    "rules": [
                        {"antecedent": ["race=a"], "consequent": ["arrest=1"]}
                        | {"support": 0.1, "confidence": 0.5, "lift": 2}
                    ]
                }
            ),
            "race and ethnicity",
        ),
    ],
)
def test_a_faulty_model_is_refused(edit, message):
    content = json.loads(MODEL.to_json())
    edit(content)
    with pytest.raises(InputError, match=message):
        RiskModel.from_json(json.dumps(content))


def test_an_edit_changes_the_fingerprint():
    edited = RiskModel.from_json(MODEL.to_json().replace(b"0.7", b"0.8"))
    assert (edited.version, edited.fingerprint == MODEL.fingerprint) == (MODEL.version, False)


def test_names_of_race_and_ethnicity():
    names = (
        "Race RACE_CD PerpRace raceeth race1 Ethnicity ethnic_group Hispanic is_black Vict.Descent raza 民族"
    )
    assert [name for name in names.split() if not is_protected(name)] == []
    others = "grace_period ankle_bracelet trace_amount terrace white_collar meth_use method blacklisted age"
    assert [name for name in others.split() if is_protected(name)] == []


def test_drift_is_near_zero_for_the_same_population_and_large_for_another():
    random = np.random.default_rng(0)
    reference = Reference.of(random.beta(2, 5, 5000))
    assert reference.shares == pytest.approx([0.1] * 10)
    assert reference.stability_index(reference.count(random.beta(2, 5, 5000))) < 0.01
    assert reference.stability_index(reference.count(random.beta(3, 4, 5000))) > 0.25
    assert reference.stability_index(reference.count([0.2] * 5)) is None


def test_scoring_needs_no_heavy_library():
    code = "import sys, models.risk.paper; print({'sklearn', 'scipy', 'polars', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
