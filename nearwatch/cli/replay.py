"""`nearwatch replay`."""

from pathlib import Path
from typing import Any

import click

from models.units import to_datetime
from nearwatch.cli import inputs
from nearwatch.cli.output import progress, remark
from nearwatch.cli.results import check_folder, finish


@click.command()
@inputs.out
@click.option("--window", type=int, metavar="DAYS", help="The rolling window.  [default: 90]")
@inputs.arrival_order
@inputs.file_options
@inputs.offender_ids
def replay(out: Path, window: int | None, as_json: bool, offender_ids: bool, **given: Any) -> None:
    """Run files through the live processor, notifying no one.

    Writes alerts.jsonl, and the final window as summary.json, incidents.csv and hotspots.geojson, with
    rejected.jsonl.
    """
    check_folder(out, given["files"])
    loaded = inputs.load(**given, overrides={"hotspots.window": window})
    from nearwatch.replay import replay_of

    reading = loaded.reading
    with progress("Replaying", len(reading.incidents) + len(reading.supervision)) as advance:
        results = replay_of(loaded, offender_ids, advance)
    for final in results.windows:
        times = final.table.time[final.table.alive]
        inside = int((final.labels.hotspot >= 0).sum())
        if 0 < inside <= 3 and reading.read > 100 * inside:
            newest = to_datetime(times.max()).date()
            remark(f"The last window holds only {inside} incident(s). If {newest} is mistyped, use --to.")
    finish(results, loaded, out, as_json)
