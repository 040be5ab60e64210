"""`nearwatch report`."""

from pathlib import Path
from typing import Any

import click

from nearwatch.cli import sources
from nearwatch.cli.inputs import file_options
from nearwatch.cli.output import print_json, progress, remark


@sources.or_store
@click.command()
@file_options
@sources.attributes
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The HTML file.")
@click.option("--title", metavar="TEXT", help="The report's heading.")
def report(as_json: bool, out: Path, title: str | None, **given: Any) -> None:
    """Write the analyst's report as one HTML file, which opens with no network."""
    from nearwatch.report.page import write_report

    sources.make_room(out, given["files"])
    source = sources.open_source(**given)
    with progress("Analysing", len(source.table)) as advance:
        write_report(source, out, title=title, advance=advance)
    remark(f"Wrote {out}")
    if as_json:
        print_json({"report": str(out), "incidents": len(source.table), **source.counts})
