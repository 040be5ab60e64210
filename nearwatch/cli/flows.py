"""`nearwatch flows`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearwatch.cli import inputs
from nearwatch.cli.output import print_json, print_table, progress, remark

if TYPE_CHECKING:
    from nearwatch.nearrepeat.network import Flows

FILE: dict[str, Any] = {"type": click.Path(dir_okay=False, path_type=Path), "metavar": "FILE"}


@click.command()
@inputs.file_options
@click.option(
    "--cell",
    type=float,
    multiple=True,
    metavar="METRES",
    help="A cell's side; repeatable.  [default: the radius]",
)
@click.option("--runs", type=int, default=999, show_default=True, help="The fewest permutations of a route.")
@click.option("--top", type=click.IntRange(min=0), default=20, show_default=True, help="Rows of each table.")
@click.option("--geojson", help="Write routes and cells as GeoJSON.", **FILE)
@click.option("--incidents", help="Write each incident's class as CSV.", **FILE)
@click.option("--zones", help="Write the next day's watch zones as GeoJSON.", **FILE)
@click.option("--share", type=float, help="The share of the area that watch zones cover.  [default: 0.02]")
@click.option("--area", type=float, metavar="KM2", help="The jurisdiction's area.  [default: estimated]")
def flows(
    as_json: bool,
    cell: tuple[float, ...],
    runs: int,
    top: int,
    geojson: Path | None,
    incidents: Path | None,
    zones: Path | None,
    share: float | None,
    area: float | None,
    **given: Any,
) -> None:
    """Find the routes along which near repeats move, and their sources, sinks and thoroughfares."""
    if (share, area) != (None, None) and not zones:
        raise click.UsageError("--share and --area go with --zones")
    taken = {Path(name).resolve() for name in given["files"]}
    for path in filter(None, (geojson, incidents, zones)):
        if path.resolve() in taken:
            raise click.UsageError(f"{path} is an input or another output; choose a new name")
        if not path.parent.is_dir():
            raise click.UsageError(f"there is no folder {path.parent}")
        taken.add(path.resolve())
    changed = {"flows.cells": cell or None, "flows.zones.share": share, "flows.zones.area": area}
    loaded = inputs.load(overrides=changed, **given)
    from nearwatch.nearrepeat.flows import table_flows, table_kinds
    from nearwatch.nearrepeat.zones import table_zones
    from nearwatch.outputs import write_csv, write_json

    table, settings = loaded.table, loaded.settings
    with progress("Permuting", len(table)) as advance:
        result = table_flows(table, settings, loaded.seed, runs, loaded.jurisdiction, advance)
    notes = result.notes.copy()
    if geojson:
        write_json(result.geojson(), geojson)
    if incidents:
        kinds = table_kinds(table, settings)
        write_csv({"id": list(kinds), "kind": list(kinds.values())}, incidents)
    if zones:
        watched = table_zones(table, settings.flows.zones, loaded.zone, loaded.jurisdiction)
        write_json(watched, zones)
        notes += (f"No zones for {c['category']!r}: {c['note']}." for c in watched["categories"] if c["note"])
    for note in notes:
        remark(note)
    if as_json:
        print_json(result)
    else:
        _print(result, top, settings.flows.alpha)


def _print(result: "Flows", top: int, alpha: float) -> None:
    def place(point: list[float]) -> str:
        return f"{point[0]:.4f}, {point[1]:.4f}"

    print_table(
        ("category", "incidents", "pairs", "simultaneous", "originators", "repeats", "near repeats"),
        (
            (s.category, s.incidents, s.pairs, s.simultaneous, s.originators, s.repeats, s.near_repeats)
            for s in result.categories
        ),
    )
    if not result.routes:
        return
    routes = sorted(result.routes, key=lambda route: (not route.significant, route.q, route.p))[:top]
    print_table(
        ("category", "cell", "from", "to", "count", "expected", "confidence", "p", "q"),
        (
            (r.category, r.side, place(r.start), place(r.end), r.count, r.expected, r.confidence, r.p, r.q)
            for r in routes
        ),
        "Routes, strongest first (longitude, latitude)",
    )
    cells = [cell for cell in result.cells if cell.role]
    if cells:
        print_table(
            ("category", "cell", "centre", "role", "out", "in", "stable", "q out", "q in"),
            (
                (
                    c.category,
                    c.side,
                    place(c.centre),
                    c.role,
                    c.outgoing,
                    c.incoming,
                    c.stable,
                    c.q_out,
                    c.q_in,
                )
                for c in cells[:top]
            ),
            "Sources, sinks and thoroughfares",
        )
    raw = sum(route.p < alpha for route in result.routes)
    significant = sum(route.significant for route in result.routes)
    click.echo(
        f"Routes: {len(result.routes):,} with a pair, {raw:,} with p < {alpha:g}, {significant:,} "
        f"significant after correction. Sources, sinks and thoroughfares: {len(cells):,}."
    )
