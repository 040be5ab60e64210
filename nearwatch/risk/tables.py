"""Files, data frames and dicts of lists as the tables that risk models and rules work on."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from models.errors import InputError
from models.risk.columns import Column, find_columns, take
from models.risk.values import level_key, name_key
from streams.files.tables import read_table

Names = str | Iterable[str]


class Rows(NamedTuple):
    table: dict[str, Column]
    size: int

    def name(self, wanted: str) -> str:
        return find_columns(self.table, [wanted])[0]

    def take(self, rows: NDArray[np.intp]) -> "Rows":
        return self if len(rows) == self.size else Rows(take(self.table, rows), len(rows))

    def without(self, names: Names) -> "Rows":
        gone = find_columns(self.table, listed(names))
        return Rows({name: column for name, column in self.table.items() if name not in gone}, self.size)

    def where(self, conditions: Mapping[str, object] | None) -> "Rows":
        """The rows that have the given value in each given column."""
        wanted = np.ones(self.size, bool)
        for name, value in (conditions or {}).items():
            values, codes = self.table[self.name(name)]
            wanted &= np.array([level_key(own) == level_key(value) for own in values])[codes]
            if not wanted.any():
                raise InputError(f"No row is left with {name} = {value}.")
        return self.take(np.flatnonzero(wanted))

    def people(self, name: str) -> NDArray[np.intp] | None:
        """Each row's person, numbered from 0, or None if nobody has two rows."""
        values, codes = self.table[self.name(name)]
        if any(value is None or value != value for value in values):
            raise InputError(f"Column {name!r} must name a person in every row.")
        return codes if len(values) < self.size else None


def listed(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def as_rows(data: Any, encoding: str = "utf-8-sig") -> Rows:
    """Read a path, a pandas or Polars frame, a dict of columns, or a list of dicts."""
    if isinstance(data, Rows):
        return data
    if isinstance(data, str | PathLike):
        data = read_table(fspath(data), encoding=encoding)
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(name for row in data for name in row)
        data = {name: [row.get(name) for row in data] for name in names}
    if isinstance(data, pl.DataFrame):
        data = data.to_dict()
    if not hasattr(data, "items"):
        raise InputError(f"Expected a file or a data frame, not {type(data).__name__}.")

    table: dict[str, Column] = {}
    spellings: dict[str, str] = {}
    for name, cells in data.items():
        if (key := name_key(str(name))) in spellings:
            raise InputError(f"Two columns have the same name: {spellings[key]!r} and {name!r}. Rename one.")
        spellings[key], table[str(name)] = name, as_column(cells)
    sizes = {len(column.codes) for column in table.values()}
    if len(sizes) > 1:
        raise InputError("The columns are not all of the same length.")
    if not any(sizes):
        raise InputError("The table has no rows.")
    return Rows(table, sizes.pop())


def as_column(cells: Any) -> Column:
    """A column's distinct values, found by the frame's own library where it can."""
    if isinstance(cells, pl.Series):
        if cells.dtype.is_nested() or cells.dtype == pl.Object:
            return Column.of(cells.to_list())
        if cells.dtype.is_float() or (cells.dtype.is_integer() and not cells.has_nulls()):
            return Column.of(cells.to_numpy())
        texts = cells.cast(pl.String)
        known = texts.drop_nulls().unique(maintain_order=True)
        places = texts.cast(pl.Enum(known)).to_physical().cast(pl.Int64).fill_null(len(known))
        return Column(known.to_list() + [None] * texts.has_nulls(), places.to_numpy())
    if hasattr(cells, "factorize"):  # pandas
        try:
            codes, values = cells.factorize()
        except TypeError:  # lists in cells
            return Column.of(cells.tolist())
        blank = codes < 0
        return Column(values.tolist() + [None] * bool(blank.any()), np.where(blank, len(values), codes))
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        raise InputError("Each column must be a list of values. For one person, use model.score(features).")
    return Column.of(cells)
