"""Options of the analyst's commands, which read files or a live store."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearwatch.cli import options
from nearwatch.cli.inputs import load

if TYPE_CHECKING:
    from nearwatch.analysis.source import Source

attributes = click.option(
    "--attribute",
    "attributes",
    metavar="NAME",
    multiple=True,
    help="An offender or incident attribute for the EOC; repeatable.  [default: age, hometown]",
)


def or_store(command: click.Command) -> click.Command:
    """Let a command that takes FILE... take --data-dir or --redis in their place."""
    files = next(parameter for parameter in command.params if parameter.name == "files")
    files.required, files.metavar = False, "[FILE]..."
    return options.data_dir(options.redis(command))


def make_room(out: Path, files: Sequence[str]) -> None:
    """Make the folder of a result file, and refuse a name that would overwrite the input."""
    if any(Path(name).resolve() == out.resolve() for name in files):
        raise click.UsageError("--out is one of the input files")
    out.parent.mkdir(parents=True, exist_ok=True)


def open_source(
    files: Sequence[str],
    data_dir: str | None,
    redis: str | None,
    attributes: Sequence[str] = (),
    **given: Any,
) -> "Source":
    from nearwatch.analysis.source import Source, as_source

    if bool(files) + bool(data_dir) + bool(redis) != 1:
        raise click.UsageError("give FILE..., or --data-dir, or --redis")
    if files:
        return Source.of(load(files, {"hotspots.attributes": attributes or None}, **given))
    return as_source(None, attributes, data_dir=data_dir, redis=redis, **given)
