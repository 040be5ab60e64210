"""`nearwatch tune`."""

from typing import Any

import click

from nearwatch.analysis.tables import PROBLEMS
from nearwatch.cli import sources
from nearwatch.cli.inputs import file_options
from nearwatch.cli.output import print_json, print_table, progress

_GRID = {
    "Radius": "radius",
    "Span": "span",
    "Volume": "volume",
    "Hotspots": "hotspots",
    "Shuffled": "chance_hotspots",
    "Noise": "noise",
    "Largest": "largest",
    "ECs": "ecs",
    "EON": "eon",
}


@sources.or_store
@click.command()
@file_options
@click.option("--radii", metavar="M,M,...", help="Radii to try.  [default: 100, 250, 500 to 5000 by 500]")
@click.option("--spans", metavar="D,D,...", help="Spans to try.  [default: 1, 3, 5, 7, 10 to 60 by 5]")
@click.option("--shuffles", default=19, show_default=True, help="Runs on shuffled times.")
@click.option("--grid", "show_grid", is_flag=True, help="Print every cell of the sweep.")
@sources.attributes
def tune(
    as_json: bool, radii: str | None, spans: str | None, shuffles: int, show_grid: bool, **given: Any
) -> None:
    """Choose a radius and a span for each category, and print them as settings."""
    from nearwatch.analysis import tuning

    metres = tuning.steps(radii.split(",") if radii else tuning.RADII, "radii", tuning.Metres)
    days = tuning.steps(spans.split(",") if spans else tuning.SPANS, "spans", tuning.Days)
    source = sources.open_source(**given)
    with progress("Sweeping", len(source.table) * len(metres)) as advance:
        result = tuning.tune(source, metres, days, shuffles=shuffles, advance=advance)
    if as_json:
        return print_json(result)
    for choice in result["recommended"] if show_grid else ():
        cells = [cell for cell in result["grid"] if cell["category"] == choice["category"]]
        rows = ([*(cell[key] for key in _GRID.values()), _standing(cell)] for cell in cells)
        print_table([*_GRID, "Result"], rows, choice["category"])
    _print_recommended(result)
    click.echo(f"\nFor the settings file:\n\n{result['settings']}", nl=False)
    return None


def _standing(cell: dict[str, Any]) -> str:
    return PROBLEMS["swallowed" if cell["swallows"] else None if cell["beyond_chance"] else "chance"]


def _print_recommended(result: dict[str, Any]) -> None:
    from models.homogeneity.entropy import LEVELS

    cells = {(cell["category"], cell["radius"], cell["span"]): cell for cell in result["grid"]}
    rows, levels = [], []
    for choice in result["recommended"]:
        cell = cells[choice["category"], choice["radius"], choice["span"]]
        if any(cell["levels"]):
            levels.append([choice["category"], *cell["levels"]])
        rows.append(
            {
                "Category": choice["category"],
                "Incidents": choice["incidents"],
                "Radius": f"{choice['radius']:g} m",
                "Span": f"{choice['span']:g} d",
                "Hotspots": cell["hotspots"],
                "Shuffled": cell["chance_hotspots"],
                "Noise": cell["noise"],
                "ECs": cell["ecs"],
                "EON": cell["eon"],
                "Crossing": choice["crossing"],
                "Coverage": f"{choice['coverage']:.0%}",
                "Result": PROBLEMS[choice["problem"]],
            }
        )
    known = any(choice["coverage"] for choice in result["recommended"])
    columns = [name for name in rows[0] if known or name not in ("ECs", "EON", "Crossing", "Coverage")]
    print_table(columns, ([row[name] for name in columns] for row in rows), "Recommended scales")
    if levels:
        print_table(["Category", *LEVELS], levels, "Their hotspots at each EOC level")
    warnings = {PROBLEMS[c["problem"]]: c["warning"] for c in result["recommended"] if c["warning"]}
    notes = [f"Rule: {result['rule']}", *(f"{name.capitalize()}: {text}" for name, text in warnings.items())]
    if not known:
        notes.append("No offender attributes are known, so there is no ECs or EON.")
    click.echo("\n\n".join(map(click.wrap_text, notes)))
