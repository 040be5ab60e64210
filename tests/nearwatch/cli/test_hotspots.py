import re
from collections import Counter

import pytest

import nearwatch
from tests.nearwatch.cli.files import membership, run, written
from tests.streams.files.samples import HEADER, event, json_lines, saved

HALF_YEAR = ["--timezone", "America/New_York", "--from", "2016-01-01", "--to", "2016-06-30"]


@pytest.mark.parametrize(
    ("options", "located", "core", "noise", "clusters"),
    [
        (["--category", "Robbery No Firearm", *HALF_YEAR], 1_660, 427, 1_097, 108),
        (["--category", "burglary residential"], 5_601, 1_813, 3_154, 442),
    ],
)
def test_philadelphias_reference_counts(shared_data, tmp_path, options, located, core, noise, clusters):
    found = written("hotspots", tmp_path, *sorted(shared_data.glob("philadelphia/*")), *options)
    roles = Counter(row["role"] for row in found.incidents)
    assert (found.summary["accepted"], roles["core"], roles["noise"], len(found.features)) == (
        located,
        core,
        noise,
        clusters,
    )
    sizes = Counter(row["hotspot"] for row in found.incidents if row["hotspot"])
    assert {f["properties"]["id"]: f["properties"]["size"] for f in found.features} == sizes
    assert "time=dispatch_date_time" in found.remarks


def test_the_plane_is_measured_exactly(tmp_path):
    rows = [
        f"{name},2024-03-01,{x},578000"
        for name, x in zip("abcd", (350_000, 350_500, 351_000, 351_500.001), strict=True)
    ]
    path = saved(tmp_path, "\n".join(["id,date,x,y", *rows]))
    found = written("hotspots", tmp_path / "out", path, "--crs", "EPSG:26971")
    assert [row["role"] for row in found.incidents] == ["border", "core", "border", "noise"]
    assert "taken as written" in found.remarks


def test_formulas_stay_text_and_coordinates_stay_numbers(tmp_path):
    names = ["+1", "-2", "=cmd()", "@x"]
    path = saved(
        tmp_path, json_lines(*(event(name, "2024-03-01T10:00:00.5-03:30", category="=A1") for name in names))
    )
    found = written("hotspots", tmp_path / "out", path)
    assert [row["id"] for row in found.incidents] == [f"'{name}" for name in names]
    assert found.incidents[0] == {
        "id": "'+1",
        "time": "2024-03-01T10:00:00.500-03:30",
        "lon": "-75.16",
        "lat": "39.95",
        "category": "'=A1",
        "hotspot": "default-1",
        "role": "core",
        "jurisdiction": "default",
    }


@pytest.mark.parametrize("command", ["hotspots", "replay"])
def test_jurisdictions_never_mix_and_a_file_twice_adds_nothing(tmp_path, command):
    events = [event(name, jurisdiction="north") for name in "abc"] + [
        event(name, jurisdiction="south") for name in "ad"
    ]
    path = saved(tmp_path, json_lines(*events))
    found = written(command, tmp_path / "out", path, path)
    assert (found.summary["accepted"], found.summary["duplicates"]) == (5, 5)
    assert [row["hotspot"] for row in found.incidents] == ["north-1"] * 3 + [""] * 2


@pytest.mark.parametrize("command", ["hotspots", "replay"])
@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_few_incidents_give_no_hotspots(tmp_path, command, count):
    path = saved(
        tmp_path, HEADER + "\n" + "".join(f"{n},2024-03-01,-75.1,39.9,theft\n" for n in range(count))
    )
    found = written(command, tmp_path / "out", path)
    assert (len(found.incidents), found.features) == (count, [])


def test_offenders_are_named_only_on_request(tmp_path):
    path = saved(tmp_path, json_lines(*(event(name, offenders=[{"id": "o17", "age": 23}]) for name in "abc")))
    assert "o17" not in str(written("hotspots", tmp_path / "out", path).features)
    assert "o17" in str(written("hotspots", tmp_path / "out", path, "--offender-ids").features)


def test_adaptive_finds_a_dense_and_a_sparse_hotspot(tmp_path):
    dense = [event(f"d{n}", lon=-75.16 + n * 1e-4) for n in range(12)]
    sparse = [event(f"s{n}", lon=-74.5 + n * 0.01) for n in range(12)]
    path = saved(tmp_path, json_lines(*dense, *sparse))
    assert len(written("hotspots", tmp_path / "out", path).features) == 1
    found = membership(written("hotspots", tmp_path / "out", path, "--adaptive").incidents)
    assert sorted("".join({name[0] for name in ids}) for ids in found) == ["d", "s"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (f"{HEADER}\n1,2024-03-01,,,theft\n", [], "no row can be used.*`lon` is missing"),
        ("id,time,person,type\n1,2024-03-01,p,check_in\n", [], "supervision events"),
        (HEADER, ["--timezone", "Mars"], "unknown timezone"),
        (HEADER, ["--radius", "-1"], "radius"),
        (HEADER, ["--from", "2024-03-02", "--to", "2024-03-01"], "after the last"),
        (HEADER, ["--column", "lon"], "FIELD=NAME"),
    ],
)
def test_bad_input_ends_with_its_cause(tmp_path, content, options, cause):
    result = run("hotspots", saved(tmp_path, content), "--out", tmp_path / "out", *options)
    assert result.exit_code != 0
    assert re.search(cause, result.stderr)


def test_an_input_is_never_overwritten(tmp_path):
    path = saved(tmp_path, HEADER, "incidents.csv")
    assert "would overwrite" in run("hotspots", path, "--out", tmp_path).stderr
    assert path.read_text() == HEADER


def test_python_gives_what_the_command_writes(tmp_path):
    run("simulate", "--days", 30, "--out", tmp_path)
    command = written("hotspots", tmp_path / "out", tmp_path / "incidents.jsonl", "--radius", 300)
    found = nearwatch.find_hotspots(tmp_path / "incidents.jsonl", radius=300)
    assert found.summary == command.summary
    assert membership(found.incidents.to_dicts()) == membership(command.incidents) != set()
