"""Offenders and attributes, from a column for each key and from a column of JSON."""

from collections.abc import Mapping
from typing import Any

import msgspec
import polars as pl

from streams.checks import Refused
from streams.files.cells import typed

_UNKNOWN = {"unknown", "unk", "u"}
_DECODERS = {
    "offenders": msgspec.json.Decoder(list[dict[str, Any]]).decode,
    "attributes": msgspec.json.Decoder(dict[str, Any]).decode,
}


def from_keys(field: str, columns: Mapping[str, pl.Series]) -> list[Any]:
    """Each row's attributes, or its one offender; None where nothing is known."""
    values = [cells.to_list() if key == "id" else typed(cells) for key, cells in columns.items()]
    details: list[Any] = []
    for row in zip(*values, strict=True):
        known = {key: value for key, value in zip(columns, row, strict=True) if value is not None}
        if field == "offenders":
            known = {key: value for key, value in known.items() if str(value).lower() not in _UNKNOWN}
        details.append(None if not known else [known] if field == "offenders" else known)
    return details


def holds_json(cells: pl.Series) -> bool:
    """A column named `offenders` may just as well hold their number."""
    return cells.str.contains(r"^[\[{]").any()


def add_json(field: str, cells: pl.Series, details: list[Any]) -> dict[int, Refused]:
    """Add each cell's JSON to its row's details, in place. Gives the rows whose JSON is bad."""
    problems = {}
    for row, text in enumerate(cells):
        try:
            value: Any = _DECODERS[field](text) if text else None
        except (msgspec.DecodeError, RecursionError) as error:
            problems[row] = Refused("wrong_type", f"`{field}`: {error}")
            continue
        if value and field == "offenders":
            details[row] = [*map(_without_nulls, value), *(details[row] or ())]
        elif value:
            details[row] = _without_nulls(value) | (details[row] or {})
    return problems


def _without_nulls(record: dict[str, Any]) -> dict[str, Any]:
    """Parquet gives every record the keys of all the others."""
    return {key: value for key, value in record.items() if value is not None}
