import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.linear_model import LogisticRegression

from models.risk.logistic import Fit, fit_logistic
from models.risk.model import RiskModel
from models.risk.options import PLAIN
from models.risk.threshold import choose_threshold
from models.risk.tuning import assign_folds
from tests.models.risk.people import fit, predict, simulate


def figures(model, name):
    return [row[name] for row in model.training["coefficients"]]


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 5), st.floats(-3, 3))
def test_a_plain_fit_equals_statsmodels_at_any_scale(seed, width, power):
    random = np.random.default_rng(seed)
    x = random.normal(size=(300, width))
    y = random.random(300) < 1 / (1 + np.exp(-x[:, 0]))
    x = (x + 5) * 10**power
    model = fit({f"x{i}": column for i, column in enumerate(x.T)}, y, **PLAIN)
    expected = sm.Logit(y, sm.add_constant(x)).fit(disp=0)
    assert figures(model, "beta") == pytest.approx(expected.params, rel=1e-6)
    assert figures(model, "se") == pytest.approx(expected.bse, rel=1e-6)
    assert figures(model, "p") == pytest.approx(expected.pvalues, rel=1e-4)
    assert figures(model, "odds_ratio_low")[0] == pytest.approx(np.exp(expected.conf_int()[0, 0]), rel=1e-5)


def test_categories_and_repeated_people_equal_statsmodels():
    columns, y, _ = simulate(900)
    columns, people = {name: columns[name] for name in ("work", "age")}, np.arange(900) // 3
    model = fit(columns, y, people, **PLAIN)
    expected = smf.logit("y ~ work + age", pd.DataFrame(columns | {"y": y})).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": people, "use_correction": False}
    )
    assert figures(model, "term")[1:] == ["work: student vs employed", "work: unemployed vs employed", "age"]
    assert figures(model, "beta") == pytest.approx(expected.params.tolist(), abs=1e-7)
    assert figures(model, "se") == pytest.approx(expected.bse.tolist(), abs=1e-7)
    assert predict(model, columns) == pytest.approx(expected.predict())


def test_the_penalised_optimum_is_scikit_learns_even_from_a_start_where_newton_diverges():
    random = np.random.default_rng(1)
    x = np.column_stack([np.ones(400), random.normal(size=(400, 3))])
    y = (random.random(400) < 1 / (1 + np.exp(-x[:, 1]))).astype(float)
    expected = LogisticRegression(C=1 / 7, tol=1e-10).fit(x[:, 1:], y)
    far = Fit(np.array([9.0, -8, 6, 5]), np.eye(4) * 1e-3)
    found = fit_logistic(x, y, np.array([0, 7.0, 7, 7]), start=far)
    assert found.beta == pytest.approx([*expected.intercept_, *expected.coef_[0]], abs=1e-5)


@pytest.mark.parametrize(("shift", "share"), [(-4, None), (-1.5, None), (1, 1 / 3)])
def test_the_threshold_flags_as_many_as_have_the_outcome_whatever_its_rate(shift, share):
    random = np.random.default_rng(0)
    columns = {"x": random.normal(size=4000)}
    y = random.random(4000) < 1 / (1 + np.exp(-columns["x"] - shift))
    model = fit(columns, y, **PLAIN)
    assert np.mean(predict(model, columns) >= model.threshold) == pytest.approx(share or y.mean(), rel=0.1)
    assert fit(columns, y, threshold=0.123, **PLAIN).threshold == 0.123


def test_the_threshold_parts_people_who_share_two_scores():
    assert 0.05 < choose_threshold(np.repeat([0.05, 0.15], [30, 70]), rate=0.12) < 0.15


def test_a_fit_ends_with_as_many_coefficients_as_rows():
    for seed in (88, 89, 117, 132):  # rounding hides these fits' last gains
        random = np.random.default_rng(seed)
        columns = {f"x{i}": random.lognormal(0, 2.5, 17) for i in range(3)}
        assert np.isfinite(figures(fit(columns, np.arange(17) % 2, penalty=0), "se")).all()


def test_separation_gives_firths_estimates():
    # In a two-by-two table they are the log-odds with a half added to each cell.
    model = fit({"old": [0] * 100 + [1] * 12}, [1] * 40 + [0] * 72, **PLAIN)
    assert model.training["separated"]
    assert "separation" in model.notes[0]
    young = np.log(40.5 / 60.5)
    assert figures(model, "beta") == pytest.approx([young, np.log(0.5 / 12.5) - young], abs=1e-5)


@pytest.mark.parametrize("options", [PLAIN, {}, {"penalty": 0.0}, {"penalty": 1e-9}])
def test_complete_separation_stays_finite(options):
    x = np.linspace(0, 1, 60)
    p = predict(fit({"x": x}, x > 0.5, keep=("x",), **options), {"x": x})
    assert ((p > 0.5) == (x > 0.5)).all()


def test_a_repeated_column_changes_no_plain_score():
    columns, y, _ = simulate(500)
    doubled = columns | {"months": columns["age"] * 12}
    assert predict(fit(doubled, y, **PLAIN), doubled) == pytest.approx(
        predict(fit(columns, y, **PLAIN), columns)
    )


@pytest.mark.parametrize("numbers", ["spline", "bins"])
def test_curves_come_closer_to_the_truth_than_lines(numbers):
    columns, y, _ = simulate(8000)
    fresh, _, truth = simulate(4000, seed=1)
    model = fit(columns, y, numbers=numbers)
    error = np.abs(predict(model, fresh) - truth).mean()
    assert error < min(0.03, np.abs(predict(fit(columns, y, **PLAIN), fresh) - truth).mean())
    assert model.reference.mean == pytest.approx(y.mean(), abs=1e-4)
    assert model.interactions == ()
    assert RiskModel.from_json(model.to_json()) == model


def test_ordered_bands_are_one_curve_that_also_takes_numbers():
    columns, y, _ = simulate(4000)
    priors = next(term for term in fit(columns, y).terms if term.column == "priors")
    assert priors.knots == (0, 1, 2, 3, 4)
    assert list(priors.effects) == sorted(priors.effects)
    assert priors.effect("4 OR MORE") == priors.effect(17) == (priors.effects[-1], None)


def test_noise_is_shrunk_away_and_called_so():
    columns, y, _ = simulate(600)
    model = fit(columns, np.random.default_rng(3).permutation(y))
    assert predict(model, columns).std() < 0.02
    assert any("no better than chance" in note for note in model.notes)


def test_an_interaction_is_found_where_there_is_one():
    random = np.random.default_rng(0)
    a, b, c = random.integers(0, 2, (3, 8000))
    truth = 1 / (1 + np.exp(2 - 2 * a - 2 * b + 1.5 * a * b))
    columns, y = {"a": a, "b": b, "c": c}, random.random(8000) < truth
    model = fit(columns, y)
    assert (model.interactions[0].first, model.interactions[0].second) == ("a", "b")
    additive = np.abs(predict(fit(columns, y, interactions=False), columns) - truth).mean()
    assert np.abs(predict(model, columns) - truth).mean() < additive / 3


@pytest.mark.parametrize("options", [{}, PLAIN])
@pytest.mark.parametrize("rate", [0.05, 0.8])
def test_being_blank_may_raise_a_score_but_never_lowers_it(rate, options):
    columns, y, _ = simulate(3000)
    y[:400] = np.random.default_rng(0).random(400) < rate
    columns["work"][:400] = [None] * 400
    model = fit(columns, y, **options)
    work = next(term for term in model.terms if term.column == "work")
    assert work.unknown > 1 if rate > 0.5 else work.unknown == 0
    assert any("blank" in note for note in model.notes) == (rate < 0.5)


def test_screening_is_pearsons_test():
    columns, y, _ = simulate()
    model = fit(columns, y, screen=0.05)
    for name in ("work", "colour", "priors"):
        expected = chi2_contingency(pd.crosstab(np.array(columns[name]), y), correction=False)
        assert list(model.training["screening"][name].values()) == pytest.approx(
            [expected.statistic, expected.dof, expected.pvalue]
        )
    assert model.columns == ["age", "priors", "work"]


@pytest.mark.parametrize("options", [{}, PLAIN])
def test_backward_elimination_keeps_the_real_effects(options):
    columns, y, _ = simulate()
    model = fit(columns, y, eliminate=0.01, **options)
    assert model.columns == ["age", "priors", "work"]
    assert "backward elimination" in model.training["left_out"]["height"]


@given(st.lists(st.integers(0, 30), min_size=1, max_size=100), st.integers(0, 99))
def test_a_persons_rows_share_a_fold(names, seed):
    people = np.unique(names, return_inverse=True)[1]
    folds = assign_folds(np.arange(len(people)) % 3 == 0, people, seed)
    assert len(set(zip(people, folds, strict=True))) == len(set(people))


@settings(max_examples=60)
@given(st.data(), st.sampled_from([{}, PLAIN, {"numbers": "bins"}, {"penalty": 0.0}, {"eliminate": 0.3}]))
def test_any_small_table_gives_a_model_that_loads_and_scores(data, options):
    rows = data.draw(st.integers(4, 40))
    cell = st.sampled_from(
        [st.integers(-2, 3), st.floats(-1e12, 1e12), st.sampled_from("abc"), st.booleans()]
    )
    columns = {
        name: data.draw(st.lists(data.draw(cell) | st.none(), min_size=rows, max_size=rows)) for name in "uvw"
    }
    y = [0, 1, *data.draw(st.lists(st.booleans(), min_size=rows - 2, max_size=rows - 2))]
    p = predict(RiskModel.from_json(fit(columns, y, **options).to_json()), columns)
    assert ((p >= 0) & (p <= 1)).all()
