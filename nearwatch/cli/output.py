"""How commands talk: results on standard output, remarks and progress on standard error."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click


def remark(text: str) -> None:
    click.echo(text, err=True)


def print_json(value: Any) -> None:
    """Print JSON. NumPy values become plain ones, and NaN becomes null."""
    import msgspec

    click.echo(msgspec.json.encode(value, enc_hook=lambda array: array.tolist()))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None = None) -> None:
    """Print a table. Cells are shown as text, never as markup; None is shown as a dash."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: Any) -> Text:
        if isinstance(value, Text):
            return value
        if isinstance(value, int | float) and not isinstance(value, bool):
            rounded = isinstance(value, float) and abs(value) < 1000
            return Text(f"{value:.4g}" if rounded else f"{value:,.0f}", justify="right")
        return Text("-" if value is None else "".join(c if c.isprintable() else " " for c in str(value)))

    table = Table(box=box.SIMPLE_HEAD, title=cell(title) if title else None, title_justify="left")
    for column in columns:
        table.add_column(cell(column), overflow="fold")
    for row in rows:
        table.add_row(*map(cell, row))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A progress bar on a terminal. Gives a function to call with each amount of work done."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(escape(label), total=total)
        yield lambda done: bar.advance(task, done)
