import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.incidents import IncidentTable
from models.nearrepeat.cells import CellGrid
from models.nearrepeat.network import KINDS, Network, Reach
from models.units import DAY
from tests.models.nearrepeat.cases import GEOD, distances, flat_table, follows, recount

REACH = {"a": Reach(500, 7, (500, 200)), "b": Reach(250, 2, (100,))}


def check(network, inside):
    table = network.table
    assert network.rows().tolist() == sorted(inside)
    routes = 0
    for group, reach in enumerate(network.reaches):
        rows = np.array(sorted(row for row in inside if table.group[row] == group), int)
        xyz, time = table.xyz[rows], table.time[rows]
        pairs, apart = follows(xyz, time, reach.radius, reach.span), distances(xyz)
        tied = np.triu((apart <= reach.radius + 1e-6) & (time == time[:, None]), 1)
        assert network.totals(group)[:2] == (pairs.sum(), tied.sum())
        for level, side in enumerate(reach.sides):
            expected = recount(CellGrid(table, side).keys(xyz), pairs)
            assert {(a, b): n for a, b, n in network.counts(group, level).tolist()} == expected
            routes += sum(a != b for a, b in expected)
        classes = [(pairs & (apart < 1)).any(axis=0), pairs.any(axis=0), pairs.any(axis=1)]
        kinds = np.select(classes, ["repeat", "near_repeat", "originator"], "isolated")
        assert [KINDS[kind] for kind in network.kinds(rows)] == kinds.tolist()
    assert network.totals().routes == routes


@settings(max_examples=60)
@given(
    seed=st.integers(0, 2**32),
    size=st.integers(1, 300),
    places=st.sampled_from([1, 3, 40, 1000]),
    ticks=st.sampled_from([1, 24, 86_400]),  # in a day: 1 gives dates without times
    centre=st.sampled_from([None, (-75.16, 39.95), (180, -17), (0, 0), (20, 89.999)]),
)
def test_counts_equal_a_recount_through_any_entries_and_exits(seed, size, places, ticks, centre):
    rng = np.random.default_rng(seed)
    # On a 50 m lattice many pairs lie exactly at the radius, and many places on the edge of a cell.
    x, y = (rng.integers(-15, 15, (places, 2)) * 50.0)[rng.integers(places, size=size)].T
    days, category = rng.integers(20 * ticks, size=size) / ticks, rng.choice(["a", "a", "b"], size).tolist()
    table = flat_table(x, y, days, category)
    if centre:
        bearing = np.degrees(np.arctan2(x, y))
        lon, lat, _ = GEOD.fwd(np.full(size, centre[0]), np.full(size, centre[1]), bearing, np.hypot(x, y))
        table = IncidentTable.of(lon, lat, table.time, category)
    network, inside = Network(table, REACH.get, grids=2), set()
    for batch in np.array_split(np.append(rng.permutation(size), rng.integers(size, size=2 * size)), 6):
        moves = []
        for row in batch.tolist():
            moves.append(~row if row in inside else row)
            inside ^= {row}
        network.move(np.array(moves, int))
        check(network, inside)


def filled(table):
    network = Network(table, lambda name: Reach(500, 7, (500,)))
    network.move(np.arange(len(table)))
    return network


def test_five_mutual_neighbours_are_ten_pairs_and_four_near_repeats():
    network = filled(flat_table([0, 10, 20, 30, 40], [0] * 5, range(5)))
    assert network.totals().pairs == 10
    assert [KINDS[kind] for kind in network.kinds(range(5))] == ["originator"] + ["near_repeat"] * 4


def test_simultaneous_neighbours_are_counted_once_and_join_no_flow():
    network = filled(flat_table([400, 600, 700], [0] * 3, [1] * 3))
    assert network.totals() == (0, 3, 0)
    assert not len(network.counts(0))


@pytest.mark.parametrize(
    ("metres", "micros", "pairs"), [(500, 7 * DAY, 1), (500.01, 1, 0), (0, 7 * DAY + 1, 0)]
)
def test_the_radius_and_the_span_are_inclusive(metres, micros, pairs):
    lon, lat, _ = GEOD.fwd(-75.16, 39.95, 33, metres)
    assert filled(IncidentTable.of([-75.16, lon], [39.95, lat], [0, micros])).totals().pairs == pairs


def test_fifty_thousand_at_one_address_come_and_go():
    size = 50_000
    network = filled(flat_table(np.zeros(size), np.zeros(size), np.arange(size) / size))
    assert network.totals().pairs == size * (size - 1) // 2
    network.move(~np.arange(size - 3))
    assert network.totals() == (3, 0, 0)
