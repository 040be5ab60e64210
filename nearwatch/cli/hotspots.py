"""`nearwatch hotspots`."""

from pathlib import Path
from typing import Any

import click

from nearwatch.cli import inputs
from nearwatch.cli.results import check_folder, finish


@click.command()
@inputs.out
@inputs.file_options
@click.option("--adaptive", is_flag=True, help="Let the scale follow the local density.")
@click.option(
    "--noise", type=click.Choice(["less", "normal", "more"]), help="How much --adaptive leaves as noise."
)
@inputs.offender_ids
def hotspots(out: Path, as_json: bool, offender_ids: bool, adaptive: bool, noise: Any, **given: Any) -> None:
    """Find hotspots, taking the whole input as one window.

    Writes summary.json, incidents.csv, hotspots.geojson and rejected.jsonl.
    """
    if noise and not adaptive:
        raise click.UsageError("--noise goes with --adaptive")
    check_folder(out, given["files"])
    loaded = inputs.load(**given)
    from nearwatch.clustering import hotspots_of

    finish(hotspots_of(loaded, offender_ids, (noise or "normal") if adaptive else None), loaded, out, as_json)
