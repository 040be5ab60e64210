import msgspec
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from models.risk.columns import Column
from models.risk.evaluation import Sample
from models.risk.measures import auc, share
from models.risk.variables import read_variable
from tests.models.risk.people import simulate

_, Y, P = simulate(3000)


def test_measures_equal_scikit_learns_and_statsmodels():
    found = Sample(P, Y).quality(0.4)
    assert found.auc.value == pytest.approx(metrics.roc_auc_score(Y, P))
    assert found.brier.value == pytest.approx(metrics.brier_score_loss(Y, P))
    assert found.log_loss == pytest.approx(metrics.log_loss(Y, P))
    (tn, fp), (fn, tp) = metrics.confusion_matrix(Y, P >= 0.4)
    at = found.at_threshold
    assert (at.flagged, at.precision.value) == (tp + fp, tp / (tp + fp))
    assert (at.false_positive_rate.value, at.false_negative_rate.value) == (fp / (fp + tn), fn / (fn + tp))
    line = sm.Logit(Y, sm.add_constant(np.log(P / (1 - P)))).fit(disp=0)
    assert msgspec.structs.astuple(found.calibration_slope) == pytest.approx(
        (line.params[1], *line.conf_int()[1])
    )
    assert sum(part.rows for part in found.calibration) == len(Y)
    assert all(abs(part.predicted - part.observed.value) < 0.08 for part in found.calibration)


@given(st.integers(0, 500), st.integers(1, 500))
def test_a_share_has_wilsons_interval(count, others):
    found = share(count, count + others)
    expected = proportion_confint(count, count + others, method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-12)


def test_the_auc_interval_is_as_wide_as_the_bootstraps():
    draws = np.random.default_rng(0).integers(0, 600, (400, 600))
    spread = np.std([auc(P[rows], Y[rows]).value for rows in draws])
    found = auc(P[:600], Y[:600])
    assert (found.high - found.low) / 3.92 == pytest.approx(spread, rel=0.1)


def test_repeating_a_persons_row_narrows_no_interval():
    rows = np.repeat(np.arange(len(Y)), 4)
    once, repeated = Sample(P, Y).quality(0.4), Sample(P[rows], Y[rows], rows).quality(0.4)
    for name in ("observed", "auc", "brier", "calibration_slope"):
        assert getattr(repeated, name).low == pytest.approx(getattr(once, name).low, abs=1e-4)


def test_a_small_group_is_listed_without_figures():
    labels = ["rare"] * 19 + [None] * 81 + ["usual"] * 2900
    rare, usual, unknown = Sample(P, Y).by_group(read_variable("g", Column.of(labels)), 0.4)
    assert (rare.value, rare.quality, unknown.value, unknown.quality.rows) == ("rare", None, "(unknown)", 81)
    assert usual.quality == Sample(P[100:], Y[100:]).quality(0.4)


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=1, max_size=60))
def test_no_sample_gives_nan(rows):
    p, y = np.array(rows, float).T
    assert "nan" not in repr(Sample(p, y).quality(0.5))
