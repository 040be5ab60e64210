"""`nearwatch hotspots`."""

from pathlib import Path
from typing import Any

import click

from nearwatch.cli import inputs
from nearwatch.cli.results import check_folder, finish


@click.command()
@inputs.out
@inputs.file_options
@inputs.offender_ids
def hotspots(out: Path, as_json: bool, offender_ids: bool, **given: Any) -> None:
    """Find hotspots, taking the whole input as one window.

    Writes summary.json, incidents.csv, hotspots.geojson and rejected.jsonl.
    """
    check_folder(out, given["files"])
    loaded = inputs.load(**given)
    from nearwatch.clustering import hotspots_of

    finish(hotspots_of(loaded, offender_ids), loaded, out, as_json)
