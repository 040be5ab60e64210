"""The arguments and options of every command that reads incident files."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearwatch.cli import options
from nearwatch.cli.output import remark

if TYPE_CHECKING:
    from nearwatch.inputs import Inputs


def _pairs(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if bad := next((value for value in values if "=" not in value), None):
        raise click.BadParameter(f"{bad!r} is not FIELD=NAME, as in lon=point_x")
    return {field.strip(): name.strip() for field, _, name in (value.partition("=") for value in values)}


_DAY: dict[str, Any] = {"type": click.DateTime(["%Y-%m-%d"]), "metavar": "YYYY-MM-DD"}

encoding = click.option("--encoding", metavar="NAME", help="Of text files, such as cp1252.  [default: UTF-8]")

reading_options = options.together(
    click.argument("files", metavar="FILE...", nargs=-1, required=True),
    click.option(
        "--column",
        "columns",
        metavar="FIELD=NAME",
        multiple=True,
        callback=_pairs,
        help="Read a field from this column; repeatable.",
    ),
    click.option("--crs", metavar="CODE", help="The coordinate system, such as EPSG:26971."),
    click.option("--timezone", metavar="ZONE", help="Where local time is, such as America/New_York."),
    click.option(
        "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read dates like 01/02/2024."
    ),
    encoding,
    click.option("--category", metavar="NAME", multiple=True, help="Only this category; repeatable."),
    click.option("--jurisdiction", metavar="NAME", help="Only this jurisdiction."),
    click.option("--from", "start", help="The first local date to include.", **_DAY),
    click.option("--to", "end", help="The last local date to include.", **_DAY),
    options.config,
    options.as_json,
)

file_options = options.together(
    reading_options,
    click.option("--radius", type=float, metavar="METRES", help="How near neighbours are.  [default: 500]"),
    click.option("--span", type=float, metavar="DAYS", help="How close in time they are.  [default: 7]"),
    click.option(
        "--min-points",
        type=int,
        metavar="N",
        help="Neighbours that make a core, itself included.  [default: 3]",
    ),
    options.seed,
)


out = click.option("--out", metavar="DIR", type=Path, required=True, help="The folder for the results.")
arrival_order = click.option("--arrival-order", is_flag=True, help="Keep the order of the rows; do not sort.")
offender_ids = click.option("--offender-ids", is_flag=True, help="Name repeat offenders in hotspots.geojson.")


def load(
    files: Any, overrides: Mapping[str, Any] | None = None, live: bool = False, **given: Any
) -> "Inputs":
    """Read a command's files, and tell the person what was chosen, assumed and rejected.

    Write a command as `@file_options` over `def knox(as_json, metric, **given)`, and call `load(**given)`.
    """
    from nearwatch.inputs import read_inputs

    inputs = read_inputs(list(files), overrides, **given)
    notes = [*inputs.reading.notes, inputs.rejection_note()]
    if inputs.reading.as_written and not live:
        notes.append("Times have no offset, so they are taken as written and shown as UTC; see --timezone.")
    for note in filter(None, notes):
        remark("".join(letter if letter.isprintable() else " " for letter in note))
    if not live:
        from nearwatch.cli.compiling import announce_compiling

        announce_compiling()
    return inputs
