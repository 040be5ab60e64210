"""`nearwatch knox`."""

from typing import TYPE_CHECKING, Any

import click

from nearwatch.cli import inputs
from nearwatch.cli.output import print_json, print_table, progress

if TYPE_CHECKING:
    from models.nearrepeat.knox import KnoxTable

# Backgrounds of the heat map, by the ratio at which each starts.
HEAT = (
    (2.0, "white on #b30000"),
    (1.5, "black on #fc8d59"),
    (1.2, "black on #fdcc8a"),
    (1.0, "black on #fef0d9"),
)


def _numbers(_context: click.Context, _option: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.replace(",", " ").split()]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a list of numbers, such as 0,7,14") from None


def _bands(name: str, default: str, unit: str) -> Any:
    text = f"Where each band starts, in {unit}; the last has no end.  [default: {default}]"
    return click.option(name, callback=_numbers, metavar="N,N", help=text)


@click.command()
@inputs.file_options
@_bands("--distance-bands", "0, 1 and fifths of the radius", "metres")
@_bands("--time-bands", "0 and four spans", "days")
@click.option(
    "--metric", type=click.Choice(["euclidean", "manhattan"]), default="euclidean", show_default=True
)
@click.option("--runs", type=int, default=999, show_default=True, help="Permutations of the times.")
def knox(as_json: bool, distance_bands: Any, time_bands: Any, metric: Any, runs: int, **given: Any) -> None:
    """Test how far and how long risk is raised after an incident.

    Pairs are counted within each category, by bands that hold their start and not their end.
    """
    loaded = inputs.load(**given)
    from nearwatch.nearrepeat.knox import bands_for, table_knox

    bands = bands_for(loaded, distance_bands, time_bands)
    with progress("Permuting", len(loaded.table) * runs) as advance:
        result = table_knox(loaded.table, *bands, metric, runs, loaded.seed, advance)
    if as_json:
        print_json(result)
        return
    columns = ["metres \\ days", *result.time_labels]
    counts = (
        [label, *(f"{seen:,} ({mean:,.1f})" for seen, mean in zip(observed, expected, strict=True))]
        for label, observed, expected in zip(
            result.distance_labels, result.observed, result.expected, strict=True
        )
    )
    print_table(columns, counts, "Pairs observed (expected)")
    _print_heat_map(columns, result)
    if len(result.categories) > 1:
        rows = ((name, table.incidents, table.summary) for name, table in result.categories.items())
        print_table(("category", "incidents", "finding"), sorted(rows, key=lambda row: -row[1]))
        click.echo("All categories together: ", nl=False)
    click.echo(result.summary)


def _print_heat_map(columns: list[str], table: "KnoxTable") -> None:
    from rich.text import Text

    def cell(ratio: float | None, p: float, raised: bool) -> Text | None:
        if ratio is None:
            return None
        style = next(style for least, style in HEAT if ratio >= least) if raised else ""
        return Text(f"{ratio:.2f} ({p:.3f}){' *' if raised else '  '}", style=style)

    rows = (
        [label, *map(cell, ratios, ps, raised)]
        for label, ratios, ps, raised in zip(
            table.distance_labels, table.ratio, table.p, table.raised, strict=True
        )
    )
    print_table(columns, rows, "Ratio (p); * raised, after correction")
