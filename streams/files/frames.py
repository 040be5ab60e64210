"""Tables that are already in memory: a Polars or pandas frame, a dict of columns, or a list of records."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import polars as pl

from models.errors import InputError
from streams.files.records import read_records
from streams.files.sheets import Sheet, from_frame

NAME = "data"


def as_sheet(data: Any) -> Sheet:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return from_frame(NAME, data.lazy().collect())
    if isinstance(data, list | tuple):
        return read_records(NAME, _encode(data))
    if not hasattr(data, "items"):
        raise InputError(
            f"cannot read a {type(data).__name__}; give paths, a data frame or a dict of columns"
        )
    if any(getattr(getattr(data, "index", None), "names", ())):
        data = data.reset_index(allow_duplicates=True)  # a named index of pandas is often the id or the time
    columns = [_column(str(name), values) for name, values in data.items()]
    if len({len(column) for column in columns}) > 1:
        raise InputError("the columns differ in length: " + ", ".join(f"{c.name} {len(c)}" for c in columns))
    return from_frame(NAME, pl.DataFrame(columns))


def _column(name: str, values: Any) -> pl.Series:
    """By way of NumPy, since Polars needs PyArrow to take pandas's own types."""
    if isinstance(values, pl.Series):
        return values.alias(name)
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise InputError(f"`{name}` must be a column of values")
    if getattr(getattr(values, "dtype", None), "kind", "O") in "biufM" and not getattr(
        values.dtype, "tz", None
    ):
        array = np.asarray(values)
        if array.dtype.kind != "O":
            return pl.Series(name, array.astype("datetime64[us]") if array.dtype.kind == "M" else array)
    return pl.Series(
        name,
        [_text(value) for value in (values.tolist() if hasattr(values, "tolist") else values)],
        pl.String,
    )


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Mapping | list | tuple | np.ndarray):
        return _encode(value).decode()
    text = str(value)
    return None if text in ("nan", "NaT", "<NA>") else text.removesuffix(".0")


def _encode(value: Any) -> bytes:
    return msgspec.json.encode(
        value, enc_hook=lambda other: other.tolist() if hasattr(other, "tolist") else _text(other)
    )
