"""The command-line options of every command that reads a table of people."""

from typing import TYPE_CHECKING, Any

import click

from nearwatch.cli import options
from nearwatch.cli.inputs import encoding

if TYPE_CHECKING:
    from nearwatch.risk.tables import Rows


def by_column(*names: str, metavar: str, help: str) -> Any:
    """A repeatable option of the form COL=TEXT, which the command gets as a dict."""

    def parse(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
        pairs = [text.partition("=") for text in texts]
        if not all(name and value for name, _, value in pairs):
            raise click.BadParameter(f"write it as {metavar}")
        if len({name for name, _, _ in pairs}) < len(pairs):
            raise click.BadParameter("it names the same column twice")
        return {name: value for name, _, value in pairs}

    return click.option(*names, metavar=metavar, multiple=True, callback=parse, help=f"{help} Repeatable.")


table_file = options.together(
    click.argument("file"),
    by_column("--where", metavar="COL=VALUE", help="Use only the rows with this value."),
    encoding,
)
exclude = click.option("--exclude", metavar="COL", multiple=True, help="Leave a column out. Repeatable.")


def read_rows(file: str, encoding: str | None) -> "Rows":
    from nearwatch.risk.tables import as_rows

    return as_rows(file, encoding) if encoding else as_rows(file)
