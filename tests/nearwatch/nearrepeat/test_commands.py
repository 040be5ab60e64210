"""`knox` and `flows`, from the command line and from Python."""

import json

import msgspec
import pytest
from click.testing import CliRunner

from nearwatch.cli import cli
from nearwatch.nearrepeat.flows import flows, near_repeat_kinds
from nearwatch.nearrepeat.knox import knox
from nearwatch.nearrepeat.zones import watch_zones
from tests.alerts.flows.town import EAST, HERE, city, incident


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def write(tmp_path):
    def written(events):
        (path := tmp_path / "incidents.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(events))
        return path

    return written


@pytest.mark.parametrize("zone", [[], ["--timezone", "America/Chicago"]])
def test_knox_on_the_chicago_file(shared_data, zone):
    design = ["--distance-bands", "0,1,100,200,300", "--time-bands", "0,7,14,21", "--metric", "manhattan"]
    arguments = ["knox", shared_data / "knox" / "chicago_burglary.csv", "--crs", "EPSG:26971", *design, *zone]
    table = json.loads(run(*arguments, "--json").stdout)
    assert table["observed"][1::3] == [[44, 13, 8, 4], [182194, 146149, 95237, 45879]]
    assert all(len(table[name]) == 5 for name in ("expected", "ratio", "p"))
    assert "risk is raised within 200 m for 7 days" in run(*arguments).stdout


def test_knox_pairs_incidents_only_within_a_category(write):
    events = [incident(str(i), i, HERE, category=name) for i, name in enumerate("aabbbc")]
    result = knox(write(events), [0, 1], [0, 7])
    assert result.observed == [[4, 0], [0, 0]]
    assert {name: table.observed[0][0] for name, table in result.categories.items()} == {"a": 1, "b": 3}


def test_dates_a_week_apart_stay_so_across_summer_time():
    data = {"date": ["2024-03-05", "2024-03-12"], "lon": [-75.1] * 2, "lat": [40.0] * 2}
    assert knox(data, [0, 1], [0, 7], timezone="America/New_York").observed[0] == [0, 1]


def test_support_confidence_and_cell_counts(write):
    path = write(
        [incident("a", 0, HERE), incident("b", 1, HERE), incident("c", 2, EAST), incident("d", 30, EAST)]
    )
    result = json.loads(run("flows", path, "--json").stdout)
    (route,) = result["routes"]
    assert (route["count"], route["support"], route["confidence"]) == (2, 500_000, pytest.approx(2 / 3))
    assert route["p"] == pytest.approx(8 / 24, abs=0.04) and not route["significant"]
    assert [(cell["out"], cell["in"], cell["stable"]) for cell in result["cells"]] == [(2, 0, 1), (0, 2, 0)]
    assert near_repeat_kinds(path) == {"a": "originator", "b": "repeat", "c": "near_repeat", "d": "isolated"}


def test_flows_shows_a_route_and_writes_its_files(write, tmp_path):
    path, files = write(city()), {name: tmp_path / name for name in ("geojson", "incidents", "zones")}
    shown = run("flows", path, "--span", 0.5, *(f"--{name}={file}" for name, file in files.items())).stdout
    assert "1 significant after correction" in shown and "source" in shown
    assert json.loads(files["geojson"].read_text()) == flows(path, span=0.5).geojson()
    assert json.loads(files["zones"].read_text()) == watch_zones(path)
    assert "b3,near_repeat" in files["incidents"].read_text().splitlines()


def test_several_cell_sides_each_hold_every_pair(write):
    result = flows(write(city()), cell=[200, 1000])
    for side in (200, 1000):
        held = sum(cell.outgoing + cell.stable for cell in result.cells if cell.side == side)
        assert held == result.categories[0].pairs > 0


def test_a_route_over_the_date_line_is_drawn_the_short_way(write):
    result = flows(write([incident("a", 0, (179.999, -16.8)), incident("b", 1, (-179.999, -16.8))]))
    west, east = result.geojson()["features"][-1]["geometry"]["coordinates"]
    assert (west[1][0], east[0][0]) == (180, -180)


def test_one_incident_gives_messages(write):
    path = write([incident("a", 0, HERE)])
    assert "at least two incidents" in run("knox", path).stderr
    result = run("flows", path, "--json")
    assert (json.loads(result.stdout)["routes"], "no routes" in result.stderr) == ([], True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("knox --time-bands 7,x", "list of numbers"),
        ("knox --time-bands 14,7", "time bands must rise"),
        ("knox --runs 0", "number of runs"),
        ("flows --cell 0", "flows.cells"),
        ("flows --cell nan", "flows.cells"),
        ("flows --runs 99", "between 999"),
        ("flows --geojson {path}", "is an input"),
    ],
)
def test_bad_options_name_their_cause(write, arguments, cause):
    path = write(city(days=5, route=()))
    result = run(*arguments.format(path=path).split(), path)
    assert result.exit_code and cause in result.stderr


def test_default_bands_follow_the_radius_and_the_span(write):
    table = json.loads(run("knox", write(city(days=9)), "--radius", 1000, "--span", 2, "--json").stdout)
    assert table["distance_bands"] == [0, 1, 200, 400, 600, 800, 1000]
    assert table["time_bands"] == [0, 2, 4, 6, 8]
