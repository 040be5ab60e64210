"""`nearwatch impact`."""

from datetime import datetime
from typing import Any

import click

from nearwatch.cli import sources
from nearwatch.cli.inputs import reading_options
from nearwatch.cli.output import print_json, print_table

_ROWS = {
    "Area": "area",
    "Surroundings": "surroundings",
    "Together (WDD)": "total",
    "Area, against its usual level": "against_usual",
}


@sources.or_store
@click.command()
@reading_options
@click.option(
    "--area", required=True, metavar="AREA", help="LON,LAT,METRES, a GeoJSON file or an area's name."
)
@click.option(
    "--start",
    "began",
    required=True,
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="The intervention's first day.",
)
@click.option("--control", metavar="AREA", help="A similar area left alone.  [default: everywhere else]")
@click.option("--days", type=int, help="The length of each period.  [default: 90, or as the data allow]")
@click.option(
    "--buffer", default=400.0, show_default=True, metavar="METRES", help="How far the surroundings reach."
)
def impact(
    as_json: bool,
    area: str,
    began: datetime,
    control: str | None,
    days: int | None,
    buffer: float,
    **given: Any,
) -> None:
    """Judge whether an intervention worked: before and after, against a control, with displacement."""
    from nearwatch.analysis import intervention

    source = sources.open_source(**given)
    result = intervention.impact(source, area, began, control=control, days=days, buffer=buffer)
    if as_json:
        print_json(result)
        return
    rows = [
        [
            *(name, None if key == "against_usual" else change["before"], change["after"]),
            *(round(change["expected"]), round(change["effect"])),
            f"{change['low']:+,.0f} to {change['high']:+,.0f}",
        ]
        for name, key in _ROWS.items()
        if (change := result[key])
    ]
    rows.append(["Control", *result["control"].values(), None, None, None])
    title = f"{result['days']} days before and from {result['began']}"
    print_table(["", "Before", "After", "Expected", "Effect", "95% interval"], rows, title)
    click.echo(click.wrap_text(result["finding"]))
