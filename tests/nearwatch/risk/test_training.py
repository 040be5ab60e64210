import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from models.errors import InputError
from nearwatch.risk.card import model_card
from nearwatch.risk.estimator import RiskClassifier
from nearwatch.risk.evaluating import evaluate_risk
from nearwatch.risk.scoring import score_risk
from nearwatch.risk.tables import as_rows
from nearwatch.risk.training import train_risk
from tests.models.risk.people import simulate

COLUMNS, Y, _ = simulate(1000)
TABLE = COLUMNS | {"arrest": Y.astype(int)}


def test_rossi_equals_statsmodels(shared_data):
    frame = pd.read_csv(shared_data / "recidivism" / "rossi.csv")
    expected = smf.logit("arrest ~ fin + age + wexp + mar + paro + prio", frame).fit(disp=0)
    fitted = RiskClassifier(penalty=0, numbers="linear").fit(frame.drop(columns="arrest"), frame["arrest"])
    assert set(fitted.left_out_) == {"week", "race"}
    assert [*fitted.intercept_, *fitted.coef_[0]] == pytest.approx(expected.params.tolist(), abs=1e-7)
    assert fitted.coefficients_["se"].to_list() == pytest.approx(expected.bse.tolist(), abs=1e-7)
    assert fitted.predict_proba(frame.drop(columns="arrest"))[:, 1] == pytest.approx(expected.predict())


def test_nij_brier_scores_with_default_settings(shared_data):
    rows, outcome = as_rows(shared_data / "recidivism" / "nij_release.csv.gz"), "Recidivism_Arrest_Year1"
    model = train_risk(rows, outcome, where={"Training_Sample": 1}, exclude="Residence_PUMA")
    later = {"Recidivism_Within_3years", "Recidivism_Arrest_Year2", "Recidivism_Arrest_Year3"}
    assert set(model.training["left_out"]) == {"Race", *later}
    found = evaluate_risk(model, rows, outcome, where={"Training_Sample": 0})
    brier = {group.value: group.quality.brier.value for group in found.groups}
    assert brier["M"] <= 0.1925
    assert brier["F"] <= 0.1570
    assert found.calibration_slope.low < 1 < found.calibration_slope.high


def test_changing_race_changes_no_score():
    table = TABLE | {"Race": np.where(np.arange(1000) % 5 < 2 + 2 * Y, "A", "B").tolist()}
    model = train_risk(table, "arrest")
    assert model.version == train_risk(TABLE, "arrest").version
    assert score_risk(model, table).equals(score_risk(model, table | {"Race": ["B"] * 1000}))


def test_every_kind_of_table_gives_the_same_model(tmp_path):
    frame = pd.DataFrame(TABLE).astype({"age": "Int64", "colour": "category", "arrest": bool})
    frame.loc[:20, ["age", "height", "work"]] = None
    frame.to_csv(tmp_path / "a.csv", index=False)
    polars = pl.read_csv(tmp_path / "a.csv", infer_schema_length=None)
    polars.write_parquet(tmp_path / "a.parquet")
    sources = [frame, polars, polars.lazy(), polars.to_dicts(), tmp_path / "a.csv", tmp_path / "a.parquet"]
    assert len({train_risk(source, "arrest").version for source in sources}) == 1


def test_outcomes_as_people_write_them():
    version = train_risk(TABLE, "arrest").version
    for yes, no in (("Yes", "no"), ("T", "F"), ("1.0", "0")):
        assert train_risk(TABLE | {"arrest": np.where(Y, yes, no).tolist()}, "Arrest").version == version
    words = TABLE | {"arrest": np.where(Y, "rearrested", "completed").tolist()}
    model = train_risk(words, "arrest", positive="Rearrested")
    assert evaluate_risk(model, words, "Arrest").events == Y.sum()
    blanks = train_risk(TABLE | {"arrest": [None] * 100 + Y[100:].tolist()}, "arrest")
    assert (blanks.training["rows"], blanks.notes[0]) == (
        900,
        "Rows left out because 'arrest' is blank: 100.",
    )


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (COLUMNS, {}, "no column 'arrest'"),
        (TABLE | {"arrest": Y + 1}, {}, "--positive"),
        (TABLE | {"arrest": Y * 0}, {}, "Too little data"),
        ({"copy": Y, "arrest": Y}, {}, "(?s)No column is left.*copy: may leak"),
        ({"arrest": []}, {}, "no rows"),
        (TABLE | {"AGE": Y}, {}, "same name"),
        (TABLE, {"exclude": "agee"}, "no column 'agee'"),
        (TABLE, {"where": {"work": "retired"}}, "No row is left"),
        (TABLE, {"penalty": -1}, "penalty"),
        (TABLE, {"penalty": "strong"}, "penalty"),
        (TABLE, {"name": "my model"}, "version"),
    ],
)
def test_bad_input_names_its_cause(table, options, message):
    with pytest.raises(InputError, match=message):
        train_risk(table, "arrest", **options)


@parametrize_with_checks([RiskClassifier(), RiskClassifier(penalty=0, numbers="linear")])
def test_scikit_learns_own_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    check(estimator)


def test_cross_validation_on_a_frame_of_text():
    assert cross_val_score(RiskClassifier(), pd.DataFrame(COLUMNS), Y, scoring="roc_auc", cv=3).mean() > 0.62


def test_the_audit_finds_a_group_that_is_scored_too_high():
    model = train_risk(TABLE, "arrest")
    columns, y, _ = simulate(4000, seed=1)
    second = np.arange(4000) % 2 == 1
    y[np.arange(4000) % 4 == 1] = 0
    fresh = columns | {"arrest": y, "ethnicity": np.where(second, "<b>B", "A").tolist()}
    found = evaluate_risk(model, fresh, "arrest", threshold=0.42)
    assert any(note.startswith("Scores run high for ethnicity = <b>B") for note in found.notes)
    flagged = (score_risk(model, fresh)["probability"] >= 0.42).to_numpy()
    rate = found.groups[0].quality.at_threshold.false_positive_rate
    assert rate.low < rate.value == flagged[second & (y == 0)].mean() < rate.high

    card = model_card(model, found)
    assert "&lt;b&gt;B" in card
    assert "<b>" not in card
    assert card.count("<circle") == 30


def test_evaluating_on_the_training_rows_is_pointed_out():
    notes = evaluate_risk(train_risk(TABLE, "arrest"), TABLE, "arrest").notes
    assert any("trained on" in note for note in notes)


def test_evaluating_on_another_outcome_is_pointed_out():
    notes = evaluate_risk(train_risk(TABLE, "arrest"), TABLE | {"jailed": Y}, "jailed").notes
    assert notes[0] == "The model predicts arrest, and is judged here on 'jailed'."
