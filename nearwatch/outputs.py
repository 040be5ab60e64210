"""Writing results for spreadsheets and other programs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

import msgspec
import polars as pl

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def write_csv(table: pl.DataFrame | Mapping[str, Any], target: str | Path | IO[Any]) -> None:
    """Write columns as CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it.

    >>> import sys
    >>> write_csv({"id": ["=1+1", "a"], "lon": [-75.5, None]}, sys.stdout)
    id,lon
    '=1+1,-75.5
    a,
    """
    frame = pl.DataFrame(table, strict=False).with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
    frame = frame.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
    frame.columns = pl.Series(frame.columns, dtype=pl.String).str.replace(_FORMULA, "'$1").to_list()
    if isinstance(target, str | Path):
        with open(target, "wb") as file:
            frame.write_csv(file)
    else:
        target.write(frame.write_csv())


def write_json(value: Any, path: Path) -> None:
    path.write_bytes(msgspec.json.encode(value) + b"\n")


def write_json_lines(values: Iterable[Any], path: Path) -> None:
    path.write_bytes(msgspec.json.Encoder().encode_lines(values))
