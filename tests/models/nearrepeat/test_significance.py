import numpy as np
import pytest
from scipy.stats import false_discovery_control

from models.errors import InputError
from models.nearrepeat.cells import CellGrid
from models.nearrepeat.significance import QUICK, THOROUGH, significance
from models.nearrepeat.survey import IN, OUT
from models.units import DAY
from tests.models.nearrepeat.cases import (
    distances,
    findings_of,
    flat_table,
    follows,
    philadelphia,
    recount,
    with_route,
)

ROBBERY = "Robbery No Firearm"


def tally(cells, pairs):
    """Counts of routes, and of each cell's out and in."""
    counts = recount(cells, pairs & (cells != cells[:, None]))
    for (a, b), count in list(counts.items()):
        counts[a, OUT] += count
        counts[b, IN] += count
    return counts


def test_counts_expectations_and_p_agree_with_plain_shuffles():
    rng = np.random.default_rng(3)
    table = flat_table(*rng.uniform(0, 1500, (2, 60)), rng.integers(40, size=60))
    cells, near = CellGrid(table, 500).keys(table.xyz), distances(table.xyz) <= 500

    def counted(time):
        gap = time - time[:, None]
        return tally(cells, near & (gap > 0) & (gap <= 7 * DAY))

    observed, shuffles = counted(table.time), [counted(rng.permutation(table.time)) for _ in range(2000)]
    findings = findings_of(table, effort=THOROUGH._replace(floor=4000))
    assert {(found.cell, found.other): found.pairs for found in findings} == observed
    for found in findings:
        runs = np.array([counts[found.cell, found.other] for counts in shuffles])
        assert found.expected == pytest.approx(runs.mean(), abs=0.1 * runs.std())
        assert found.p == pytest.approx((runs >= found.pairs).mean(), abs=0.05)
        assert found.runs >= 4000


def test_the_newest_pair_and_the_separate_days_equal_a_recount():
    rng = np.random.default_rng(1)
    table = flat_table(*rng.uniform(0, 1500, (2, 150)), rng.uniform(0, 60, 150))
    cells, day = CellGrid(table, 500).keys(table.xyz), table.time // DAY
    a, b = np.nonzero(follows(table.xyz, table.time, 500, 7) & (cells != cells[:, None]))
    findings = findings_of(table)
    assert len({found.days for found in findings}) > 5
    for found in findings:
        own = cells[b if found.other == IN else a] == found.cell
        own &= (found.other < 0) | (cells[b] == found.other)
        assert found.latest == table.time[b[own]].max()
        assert found.days == min(len(set(day[a[own]])), len(set(day[b[own]])))


@pytest.mark.parametrize("effort", [THOROUGH, QUICK])
def test_a_route_planted_in_a_year_of_robberies_is_found_in_its_direction(shared_data, effort):
    table, start = with_route(philadelphia(shared_data, ROBBERY))
    found = {(f.cell, f.other) for f in findings_of(table, span=2, effort=effort) if f.q <= 0.05}
    assert {(start, start + 1), (start, OUT), (start + 1, IN)} <= found
    assert (start + 1, start) not in found


def test_q_is_benjamini_hochberg_over_every_route_that_could_have_had_a_pair(shared_data):
    table, _ = with_route(philadelphia(shared_data, ROBBERY))
    cells = CellGrid(table, 500).keys(table.xyz)
    result = significance(table.xyz, table.time, cells, 500, 500, 2)
    possible = len(recount(cells, (distances(table.xyz) <= 500) & (cells != cells[:, None])))
    routes = [found for found in result.findings if found.other >= 0]
    p = [found.p for found in routes] + [1] * (possible - len(routes))
    assert result.possible_routes == possible
    assert [found.q for found in routes] == pytest.approx(false_discovery_control(p)[: len(routes)])
    assert min(found.runs for found in routes) == 999
    assert all(found.runs >= possible / 0.05 for found in routes if found.q <= 0.05)


@pytest.mark.parametrize(("effort", "shuffles"), [(QUICK, 400), (THOROUGH, 60)])
def test_shuffled_robberies_seldom_flag_a_route(shared_data, effort, shuffles):
    table, rng = philadelphia(shared_data, ROBBERY, last="2016-06-30"), np.random.default_rng(0)
    runs = (
        findings_of(table, effort=effort, seed=seed, time=rng.permutation(table.time))
        for seed in range(shuffles)
    )
    flagged = sum(any(found.q <= 0.05 and found.other >= 0 for found in findings) for findings in runs)
    assert flagged <= 0.05 * shuffles


@pytest.mark.parametrize("category", ["Burglary Residential", "Prostitution and Commercialized Vice"])
def test_the_screen_keeps_what_a_thorough_test_finds(shared_data, category):
    table = philadelphia(shared_data, category)
    clear = {found[:2] for found in findings_of(table) if found.q <= 0.05}
    assert clear
    assert clear <= {found[:2] for found in findings_of(table, effort=QUICK)}


def test_a_seed_gives_one_result_whatever_the_order_of_the_rows():
    rng = np.random.default_rng(0)
    table = flat_table(*rng.integers(30, size=(2, 300)) * 50, rng.integers(40, size=300))
    assert findings_of(table) == findings_of(table.take(rng.permutation(300))) != findings_of(table, seed=1)


def test_many_strong_routes_get_the_runs_that_their_verdict_needs_and_no_more():
    site, side = np.divmod(np.arange(100).repeat(300), 2)  # 50 routes, each on days of its own
    findings = findings_of(flat_table(site * 5000 + side * 200 + 400, site * 0, site * 10 + side))
    routes = [found for found in findings if found.other >= 0]
    assert len(routes) == 50 and all(found.q <= 0.05 for found in routes)
    assert max(found.runs for found in routes) < 100 / 0.05


def test_crowded_addresses_are_counted_in_full_and_tested_on_a_sample():
    size = 8000
    table = flat_table(np.repeat([400, 600], size), np.zeros(2 * size), np.repeat([0, 1], size))
    (route,) = (found for found in findings_of(table, effort=QUICK) if found.other >= 0)
    assert (route.pairs, route.latest, route.q < 0.05) == (size**2, DAY, True)
    assert route.expected == pytest.approx(size**2 / 4, rel=1e-3)


@pytest.mark.parametrize("days", [[], [1], [1, 1], [1, 2], [1, 99]])
def test_next_to_no_data_finds_nothing(days):
    table = flat_table([400, 600][: len(days)], [0] * len(days), days)
    findings = findings_of(table)
    assert sum(found.pairs for found in findings) == 3 * follows(table.xyz, table.time, 500, 7).sum()
    assert all(found.q > 0.05 for found in findings)


def test_cells_far_too_small_for_the_radius_are_refused():
    table = flat_table(*np.random.default_rng(0).uniform(0, 2000, (3, 5000)))
    with pytest.raises(InputError, match="larger cells"):
        significance(table.xyz, table.time, CellGrid(table, 10).keys(table.xyz), 10, 5000, 7)
