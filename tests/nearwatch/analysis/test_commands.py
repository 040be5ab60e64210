import json
from contextlib import closing

import msgspec
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import nearwatch
from nearwatch.analysis.homogeneity import homogeneity
from nearwatch.cli import cli
from nearwatch.settings import Settings
from nearwatch.simulator.city import City
from streams.events import Batch
from streams.processor import Processor
from streams.stores.connect import open_store
from streams.stores.settings import RedisSettings

CITY = City(days=80, per_day=12, seed=2, solved=0.8)
OFFENDER = f"g{max(range(len(CITY.bases)), key=lambda group: (CITY.group == group).sum())}-1"
COMMANDS = [
    ["tune", "--radii", "250,500", "--spans", "3,7", "--grid"],
    ["homogeneity", "--category", "THEFT", "--from", "2024-11-01"],
    ["profile", "--offender", OFFENDER],
    ["impact", "--area", "-98.6,39.4,1000", "--start", "2024-12-01"],
]


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    path = tmp_path_factory.mktemp("city") / "incidents.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(CITY.events()))
    return path


@pytest.mark.parametrize("kind", ["--data-dir", "--redis"])
def test_a_live_store_gives_what_its_files_give(feed, tmp_path, request, kind):
    url = request.getfixturevalue("redis_url") if kind == "--redis" else None
    with closing(open_store(RedisSettings(url=url), tmp_path)) as store:
        Processor(store, Settings()).process([Batch(jurisdiction="default", incidents=CITY.events())])
    for command in COMMANDS:
        live, files = (
            json.loads(run(*command, *where, "--json").stdout) for where in ([kind, url or tmp_path], [feed])
        )
        assert live == files
    assert (
        run("report", kind, url or tmp_path, "--category", "robbery", "--out", tmp_path / "r.html").exit_code
        == 0
    )
    assert "Events received" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "shown"), list(zip(COMMANDS, ["at each EOC level", "Boost", "Start at", "WDD"], strict=True))
)
def test_people_get_tables(feed, command, shown):
    assert shown in run(*command, feed).stdout


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame])
def test_arrays_and_frames_give_what_the_command_gives(tmp_path, kind):
    columns = {
        "lon": CITY.lon,
        "lat": CITY.lat,
        "time": CITY.time.astype("M8[us]"),
        "age": CITY.time % 60 + 15,
    }
    pl.DataFrame(columns).write_parquet(path := tmp_path / "city.parquet")
    data, options = kind(columns), {"timezone": "UTC"}
    for command, result in {
        "tune --radii 250,500 --spans 3,7": nearwatch.tune(data, [250, 500], [3, 7], **options),
        "homogeneity": nearwatch.homogeneity(data, **options),
        "profile --cells 10": nearwatch.geographic_profile(data, cells=10, **options),
        " ".join(COMMANDS[3]): nearwatch.impact(data, (-98.6, 39.4, 1000), "2024-12-01", **options),
    }.items():
        assert json.loads(run(*command.split(), path, "--json").stdout) == json.loads(json.dumps(result))


def test_offender_ids_are_printed_only_on_request(feed):
    assert OFFENDER not in run("homogeneity", feed, "--json").stdout + run("homogeneity", feed).stdout
    assert OFFENDER in run("homogeneity", feed, "--json", "--offender-ids").stdout


def test_homogeneity_tables_match_the_hotspots_file(feed, tmp_path):
    run("hotspots", feed, "--out", tmp_path)
    features = json.loads((tmp_path / "hotspots.geojson").read_text())["features"]
    frame = pd.DataFrame([feature["properties"] for feature in features]).fillna({"level": "none"})
    result = homogeneity(feed)
    assert sum(row["hotspots"] for row in result["levels"]) == len(frame) == result["hotspots"]
    for row in result["levels"]:
        own = frame[frame.level == (row["level"] or "none")]
        assert (row["offences"], row["boost"]) == (own["size"].sum(), (own.reading == "boost").sum())
        assert row["duration_days"]["median"] == pytest.approx(own.duration_days.median())
    assert {row["hotspot"] for row in result["serial"]} == set(frame[frame.repeat_offenders > 0].id)


def test_every_combination_of_indicators_gets_a_row(feed):
    rows = homogeneity(feed, ["age", "hometown", "area", "absent"])["indicators"]
    assert (len(rows), rows[-1]["attributes"]) == (7, ["age", "hometown", "area"])


def test_a_profile_is_written_for_named_incidents(feed, tmp_path):
    run("profile", feed, *(f"--id={name}" for name in CITY.ids[:4]), "--out", tmp_path / "p.geojson")
    written = json.loads((tmp_path / "p.geojson").read_text())
    assert (written["type"], written["incidents"], len(written["features"])) == ("FeatureCollection", 4, 5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tune"], "give FILE"),
        (["tune", "FEED", "--data-dir", "x"], "give FILE"),
        (["tune", "--data-dir", "EMPTY"], "no store"),
        (["tune", "FEED", "--spans", "1,x"], "bad spans"),
        (["profile", "FEED", "--offender", "nobody"], "no incident names"),
        (["profile", "FEED", "--id", "nothing"], "no incident has the id"),
        (["profile", "FEED", "--buffer", "nan"], "buffer"),
        (["report", "FEED", "--out", "FEED"], "one of the input files"),
        (["profile", "FEED", "--out", "FEED"], "one of the input files"),
    ],
)
def test_mistakes_are_named(feed, tmp_path, arguments, cause):
    result = run(*({"FEED": feed, "EMPTY": tmp_path}.get(word, word) for word in arguments))
    assert result.exit_code != 0
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())
