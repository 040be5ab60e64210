"""`nearwatch homogeneity`."""

from typing import Any

import click

from nearwatch.cli import sources
from nearwatch.cli.inputs import file_options
from nearwatch.cli.output import print_json, print_table


@sources.or_store
@click.command()
@file_options
@sources.attributes
@click.option("--offender-ids", "personal", is_flag=True, help="Name the serial offenders.")
def homogeneity(as_json: bool, personal: bool, **given: Any) -> None:
    """Relate offender homogeneity to how long hotspots last."""
    from nearwatch.analysis import homogeneity as analysis
    from nearwatch.analysis.tables import homogeneity_headline, homogeneity_tables

    result = analysis.homogeneity(sources.open_source(**given), personal=personal)
    if as_json:
        print_json(result)
        return
    click.echo(click.wrap_text(homogeneity_headline(result)) + "\n")
    for table in homogeneity_tables(result):
        print_table(table.columns, table.rows, table.title)
        click.echo(click.wrap_text(table.caption) + "\n")
    click.echo(click.wrap_text(result["finding"]))
