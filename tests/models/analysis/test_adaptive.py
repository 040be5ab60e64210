import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.analysis_data import many_clusters, mixed_densities
from models.analysis.adaptive import adaptive_labels
from models.analysis.estimator import AdaptiveDBSCAN
from models.errors import InputError
from models.geometry import LocalPlane
from models.incidents import IncidentTable
from models.scale import HotspotSettings
from models.units import DAY


def test_it_beats_the_best_single_radius():
    points, truth = mixed_densities(1500, seed=11)
    single = max(
        adjusted_rand_score(truth, DBSCAN(eps, min_samples=least).fit_predict(points))
        for eps in np.geomspace(0.2, 8, 10)
        for least in (5, 15)
    )
    assert adjusted_rand_score(truth, AdaptiveDBSCAN().fit_predict(points)) > max(single + 0.1, 0.85)


def test_the_peak_in_the_count_of_chance_clusters_is_not_taken_for_a_stable_run():
    points, _ = many_clusters(20_000, 400)
    assert AdaptiveDBSCAN().fit_predict(points).max() + 1 == pytest.approx(400, rel=0.15)


@pytest.mark.parametrize("seed", [1, 4, 7])
def test_a_count_that_creeps_up_is_stable_and_all_do_not_end_in_one_cluster(seed):
    points, truth = many_clusters(1500, 30, seed)
    assert adjusted_rand_score(truth, AdaptiveDBSCAN().fit_predict(points)) > 0.8


def test_the_first_round_is_plain_dbscan_with_its_parameters():
    points, _ = mixed_densities(800, dimensions=3)
    model = AdaptiveDBSCAN().fit(points)
    first = model.rounds_[0]
    plain = DBSCAN(first.eps, min_samples=first.min_samples).fit(points)
    cores = plain.core_sample_indices_
    assert first.clusters == plain.labels_.max() + 1
    assert adjusted_rand_score(plain.labels_[cores], model.labels_[cores]) == 1


def test_more_noise_means_a_smaller_first_radius():
    points, _ = mixed_densities(800)
    less, normal, more = (AdaptiveDBSCAN(n).fit(points).rounds_[0].eps for n in ("less", "normal", "more"))
    assert less > normal > more


def test_neither_row_order_nor_units_matter():
    points, _ = mixed_densities(800)
    order = np.random.default_rng(0).permutation(len(points))
    labels = AdaptiveDBSCAN().fit_predict(points)
    assert adjusted_rand_score(labels[order], AdaptiveDBSCAN().fit_predict(points[order] * 1e-7)) == 1


@pytest.mark.parametrize(("count", "label"), [(1, -1), (2, -1), (3, 0), (500, 0)])
def test_points_at_one_place(count, label):
    assert set(AdaptiveDBSCAN().fit_predict(np.ones((count, 2)))) == {label}


def test_it_keeps_the_estimator_conventions():
    assert check_estimator(AdaptiveDBSCAN(), on_skip=None)
    with pytest.raises(InputError, match="noise must be"):
        AdaptiveDBSCAN("some").fit(np.ones((5, 2)))


def test_incidents_are_clustered_by_place_time_and_type():
    points, truth = mixed_densities(1200, dimensions=3)
    lon, lat = LocalPlane(10, 60).to_lon_lat(points[:, 0] * 200, points[:, 1] * 200)
    time = points[:, 2] * 200 / 500 * 7 * DAY
    # The same again as another type, and again ten years on.
    names = ["a"] * len(lon) + ["b"] * 2 * len(lon)
    table = IncidentTable.of(np.tile(lon, 3), np.tile(lat, 3), [*time, *time, *time + 3650 * DAY], names)
    copies = adaptive_labels(table, HotspotSettings()).hotspot.reshape(3, -1)
    assert adjusted_rand_score(truth, copies[0]) > 0.8
    assert set(copies[0]) & set(copies[1]) | set(copies[1]) & set(copies[2]) <= {0}
