import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from models.analysis.ladder import Ladder, principal_axes
from models.analysis.summary import partition_summary
from models.analysis.sweep import sweep
from models.homogeneity.observations import Observations
from models.hotspots.batch import st_dbscan
from models.scale import Scale
from models.units import DAY
from nearwatch.simulator.city import City

small = st.integers(0, 7)


@given(
    st.lists(st.tuples(small, small, small), min_size=1, max_size=60), st.integers(1, 6), st.integers(1, 3)
)
def test_every_rung_is_a_separate_run_even_on_a_lattice_full_of_ties(points, min_points, steps):
    days, east, north = np.array(sorted(points, key=lambda point: point[0])).T
    xyz, time = np.column_stack([east, north, 0 * east]) * 100.0, days * DAY
    spans = [1, 2, 3, 6]
    rungs = Ladder(xyz, principal_axes(xyz), 100 * steps).climb(time, [s * DAY for s in spans], min_points)
    for span, rung in zip(spans, rungs, strict=True):
        separate = st_dbscan(xyz, time, Scale(100 * steps, span, min_points))
        assert rung.core.tolist() == separate.core.tolist()
        assert (rung.label == 0).tolist() == (separate.hotspot == 0).tolist()
        assert (
            len({*zip(rung.label, separate.hotspot, strict=True)})
            == len({*rung.label})
            == len({*separate.hotspot})
        )


def test_every_default_cell_is_a_separate_run_on_a_simulated_city():
    table = City(days=150, per_day=5, seed=3).table()
    observations, rows = Observations(table, ["age", "hometown"]), np.arange(len(table))
    for cell in sweep(observations, rows, shuffles=0):
        labels = st_dbscan(table.xyz, table.time, Scale(cell.radius, cell.span))
        expected = partition_summary(observations, rows, labels.hotspot)
        for name in ("hotspots", "noise", "ecs", "eon"):
            assert getattr(cell, name) == expected[name]
        assert cell.largest == np.bincount(labels.hotspot)[1:].max(initial=0)


def test_a_shuffle_is_a_run_on_the_moved_places():
    table = City(days=60, per_day=10).table()
    order = np.random.default_rng(0).permutation(len(table))
    (rung,) = Ladder(table.xyz, principal_axes(table.xyz), 300).climb(table.time, [5 * DAY], 3, order)
    assert (
        adjusted_rand_score(rung.label, st_dbscan(table.xyz[order], table.time, Scale(300, 5)).hotspot) == 1
    )


@pytest.mark.parametrize(("boost", "found"), [(0, range(3)), (0.3, [12])])
def test_near_repeats_stand_out_from_shuffles_and_chronic_places_do_not(boost, found):
    def any_beyond_chance(seed):
        table = City(days=120, per_day=6, seed=seed, boost=boost, solved=0).table()
        cells = sweep(Observations(table, []), np.arange(len(table)), [100, 250, 500], [1, 3, 7], seed=seed)
        return any(cell.beyond_chance for cell in cells)

    assert sum(map(any_beyond_chance, range(12))) in found
