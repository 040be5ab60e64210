"""Reading files, simulating, and the whole `hotspots` and `replay` commands.

python -m benchmarks.files [--quick]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import polars as pl
from msgspec.structs import replace

from benchmarks.data import PHILADELPHIA, philadelphia
from benchmarks.hotspots import incdbscan_rate
from benchmarks.timing import best_of, report, seconds
from nearwatch.inputs import read_inputs
from nearwatch.outputs import write_json_lines
from nearwatch.simulator.city import City


def with_pandas(paths: list[Path]) -> None:
    """What an analyst would write: load, parse the times, drop what is unplaced or repeated, and sort."""
    frame = (
        pd.concat(map(pd.read_csv, paths)).dropna(subset=["point_x", "point_y"]).drop_duplicates("objectid")
    )
    frame["time"] = pd.to_datetime(frame["dispatch_date_time"], format="ISO8601")
    frame.sort_values(["time", "objectid"])


def portal_files() -> None:
    ours = best_of(lambda: read_inputs(PHILADELPHIA))
    peer = best_of(lambda: with_pandas(PHILADELPHIA))
    bare = best_of(lambda: [pl.read_csv(path, infer_schema=False) for path in PHILADELPHIA])
    measured = (
        f"{ours:.2f} s; {peer / ours:.1f}x pandas; bare unzipping and parsing take {bare / ours:.0%} of it"
    )
    report("Twelve Philadelphia files to checked, sorted events", measured, "about 1 s")


def formats(folder: Path, days: int) -> None:
    incidents = City(days, 41).incidents()
    fields = ("id", "time", "lon", "lat", "category", "area")
    frame = pl.DataFrame({field: [getattr(incident, field) for incident in incidents] for field in fields})
    write_json_lines(incidents, folder / "events.jsonl")
    frame.write_parquet(folder / "typed.parquet")
    frame.write_csv(folder / "iso.csv")
    frame.drop("id").write_csv(folder / "us-dates-no-ids.csv", datetime_format="%m/%d/%Y %I:%M:%S %p")
    frame.write_csv(
        folder / "european.csv", separator=";", decimal_comma=True, datetime_format="%d.%m.%Y %H:%M"
    )
    for name in ("events.jsonl", "typed.parquet", "iso.csv", "us-dates-no-ids.csv", "european.csv"):
        taken = best_of(lambda name=name: read_inputs(folder / name), 1)
        report(f"{name}, {len(frame):,} simulated rows", f"{len(frame) / taken:,.0f} rows/s")


def command(*arguments: object) -> float:
    """Wall time of a whole command, start-up and output included."""
    argv = [sys.executable, "-m", "nearwatch", *map(str, arguments)]
    return seconds(lambda: subprocess.run(argv, check=True, capture_output=True))


def replay(what: str, count: int, *arguments: object) -> None:
    taken, peer = command("replay", *arguments), incdbscan_rate()
    report(
        f"`replay`, {what}", f"{taken:.1f} s, {count / taken / peer:.0f}x incdbscan ({peer:.0f}/s)", "100x"
    )


def start_up() -> None:
    ours = min(command("--help") for _ in range(20))
    bare = best_of(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True), 20)
    report("`--help`", f"{ours * 1000:.0f} ms, {ours / bare:.1f}x a bare interpreter", "5x at most")


def commands(folder: Path, days: int) -> None:
    feed, out = folder / "incidents.jsonl", ("--out", folder / "out")
    command("simulate", "--days", 200, "--out", folder)
    command("replay", feed, *out)  # compiles what is not yet cached
    size = f"{days / 365:.0f} simulated years, {days * 41:,} incidents"
    report(
        f"`simulate`, {size}",
        f"{command('simulate', '--days', days, '--per-day', 41, '--out', folder):.1f} s",
    )
    report(f"`hotspots`, {size}", f"{command('hotspots', feed, *out):.1f} s")
    replay(f"{size}, a fifth in series", days * 41, feed, *out)
    year = philadelphia()
    stretched = [replace(each, time=year[-1].time - 10 * (year[-1].time - each.time)) for each in year]
    write_json_lines(stretched, feed)
    replay(f"Philadelphia's {len(year):,} incidents stretched over ten years", len(year), feed, *out)
    for name in ("hotspots", "replay"):
        report(f"`{name}`, twelve Philadelphia files", f"{command(name, *PHILADELPHIA, *out):.1f} s")


def main() -> None:
    days = 730 if "--quick" in sys.argv else 3650
    start_up()
    portal_files()
    report("Simulating a million incidents", f"{seconds(lambda: City(1000, 1000)):.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        formats(Path(folder), days // 10)
        formats(Path(folder), days)
        commands(Path(folder), days)


if __name__ == "__main__":
    main()
