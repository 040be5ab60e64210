"""`nearwatch profile`."""

from pathlib import Path
from typing import Any

import click

from nearwatch.cli import sources
from nearwatch.cli.inputs import reading_options
from nearwatch.cli.output import print_json, print_table, remark


@sources.or_store
@click.command()
@reading_options
@click.option("--offender", metavar="ID", help="The series is the incidents that name this offender.")
@click.option("--id", "ids", metavar="ID", multiple=True, help="An incident of the series; repeatable.")
@click.option("--buffer", type=float, metavar="METRES", help="The buffer zone.  [default: from the series]")
@click.option("--cells", default=100, show_default=True, help="Cells on each side of the grid.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the areas as GeoJSON.")
def profile(
    as_json: bool,
    offender: str | None,
    ids: tuple[str, ...],
    buffer: float | None,
    cells: int,
    out: Path | None,
    **given: Any,
) -> None:
    """Rank where to search for the base of a series: by default, of all the incidents given."""
    from nearwatch.analysis.profiling import geographic_profile
    from nearwatch.outputs import write_json

    if out:
        sources.make_room(out, given["files"])
    source = sources.open_source(**given)
    result = geographic_profile(source, offender=offender, ids=ids, buffer=buffer, cells=cells)
    if result["warning"]:
        remark(result["warning"])
    if out:
        write_json(result, out)
        remark(f"Wrote {out}")
    if as_json:
        print_json(result)
        return
    areas = (feature["properties"] for feature in result["features"])
    click.echo("{incidents:,} incidents at {places:,} places; buffer zone {buffer:,} m.".format(**result))
    print_table(
        ["Rank", "Share of the profile", "Area, km²"],
        ([a["rank"], f"{a['share']:.0%}", a["area_km2"]] for a in areas),
    )
    click.echo("Start at longitude {}, latitude {}.".format(*result["peak"]))
    click.echo("A profile orders a search. It is no evidence against anyone who lives there.")
