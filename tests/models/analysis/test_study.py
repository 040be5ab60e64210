import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.analysis_quality import read_city
from models.analysis.ranks import kruskal_wallis
from models.homogeneity.reading import BOOST, FLAG
from models.scale import HotspotSettings
from nearwatch.simulator.city import City


@given(st.lists(st.tuples(st.integers(0, 6), st.sampled_from([0, 2, 3, 5])), min_size=10, max_size=60))
def test_one_stratum_is_scipys_kruskal_wallis(pairs):
    values, groups = np.array(pairs).T
    assume(len(set(values)) > 1 and len(set(groups)) > 1)
    expected = stats.kruskal(*(values[groups == group] for group in set(groups)))
    found = kruskal_wallis(values, groups)
    assert (found.h, found.p) == pytest.approx((expected.statistic, expected.pvalue), abs=1e-7)
    assert found.rho == pytest.approx(stats.spearmanr(values, groups).statistic, abs=1e-9)


def test_strata_of_one_value_per_group_are_friedmans_test():
    values = np.random.default_rng(0).integers(0, 9, (20, 3))
    found = kruskal_wallis(values.ravel(), np.tile([0, 1, 2], 20), np.repeat(np.arange(20), 3))
    assert found.h == pytest.approx(stats.friedmanchisquare(*values.T).statistic)


def test_a_trend_that_size_alone_drives_vanishes_within_sizes():
    random, raw, fair = np.random.default_rng(0), [], []
    for _ in range(200):
        size = random.integers(3, 12, 150)
        level, days = random.binomial(4, size / 12), random.gamma(size, 2)
        raw.append(kruskal_wallis(days, level).p)
        fair.append(kruskal_wallis(days, level, size).p)
    assert max(raw) < 0.01
    assert 0.01 <= np.mean(np.array(fair) <= 0.05) <= 0.09


def test_nothing_to_compare_gives_no_test():
    assert kruskal_wallis(np.arange(20.0), np.zeros(20, int)) is None
    assert kruskal_wallis(np.zeros(20), np.arange(20) % 2) is None
    assert kruskal_wallis(np.arange(20.0), np.arange(20) % 2, np.arange(20)) is None


def test_readings_find_the_true_cause_and_seldom_a_boost_in_shuffled_offenders():
    city = City(days=730, seed=7)
    real, null = (read_city(city, HotspotSettings(), shuffled) for shuffled in (False, True))
    assert real["boost", BOOST] + real["flag", FLAG] > 9 * (real["boost", FLAG] + real["flag", BOOST])
    assert 0 < sum(n for (_, reading), n in null.items() if reading == BOOST) <= 0.05 * null.total()
