import tomllib

import numpy as np
import pytest

from benchmarks.analysis import scipy_run
from models.analysis.recommend import crossing
from models.analysis.sweep import Cell
from models.errors import InputError
from models.incidents import IncidentTable
from models.units import DAY
from nearwatch.analysis.tuning import tune
from nearwatch.inputs import as_table
from nearwatch.settings import load_settings
from nearwatch.simulator.city import City


def renamed(table, name):
    return IncidentTable.of(table.lon, table.lat, table.time, name)


def test_settings_can_be_pasted_whatever_the_category_is_called(tmp_path):
    name = 'a "b"\\\n[server] é \U0001f697'
    result = tune(renamed(City(days=120, per_day=8, boost=0.4).table(), name))
    (choice,) = result["recommended"]
    (tmp_path / "s.toml").write_text(result["settings"], encoding="utf-8")
    assert load_settings(tmp_path / "s.toml").hotspots.scale(name) == (choice["radius"], choice["span"], 3)
    assert (choice["supported"], choice["warning"], choice["crossing"]) == (True, None, None)
    assert {cell["ecs"] for cell in result["grid"]} == {None}


def test_patternless_times_are_called_so_and_change_no_setting():
    random = np.random.default_rng(1)
    result = tune(IncidentTable.of(*random.normal(40, 0.03, (2, 800)), random.integers(0, 365 * DAY, 800)))
    assert "shuffled" in result["recommended"][0]["warning"]
    assert tomllib.loads(result["settings"]) == {}


def test_a_grid_that_is_all_too_coarse_is_called_so():
    (choice,) = tune(City(days=60).table(), [3000, 5000], [30], category="theft")["recommended"]
    assert (choice["radius"], choice["supported"], choice["problem"]) == (3000, False, "swallowed")


def test_the_crossing_is_the_best_cut_and_not_the_first_stray_cell():
    def cells(*ecs):
        return [Cell(1, 1, volume, 1, 1, 1, 1, bits, 2.0, [], False) for volume, bits in enumerate(ecs)]

    assert crossing(cells(0, 3, 1, 1, None, 2, 3, 3)) == 5
    assert crossing(cells(0, 1, 1)) is crossing(cells(None)) is None


@pytest.mark.parametrize("radii", [[], [0], [float("nan")], ["far"], [1e9], range(1, 500)])
def test_a_bad_grid_is_refused(radii):
    with pytest.raises(InputError, match="radii"):
        tune(City(days=5).table(), radii)


@pytest.mark.filterwarnings("ignore:.*rows rejected")
def test_philadelphia_matches_the_reference_and_scipy(shared_data):
    table = as_table(sorted(shared_data.glob("philadelphia/*.gz")), category="Burglary Residential")
    grid = tune(table, [100, 500, 1500], [1, 7, 30])["grid"]
    assert (grid[4]["hotspots"], grid[4]["noise"]) == (442, 3154)
    for cell in grid:
        assert (cell["hotspots"], cell["noise"]) == scipy_run(
            table.xyz, table.time, cell["radius"], cell["span"]
        )
