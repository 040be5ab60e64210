"""A table as the models see it: each column's distinct values, and which of them each row holds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.risk.values import name_key


class Column(NamedTuple):
    """Work is done once for each distinct value and spread over the rows by `codes`."""

    values: Sequence[Any]
    codes: NDArray[np.intp]

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Column":
        """
        >>> Column.of(["b", "a", "b"])
        Column(values=['b', 'a'], codes=array([0, 1, 0]))
        """
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
            values, codes = np.unique(cells, return_inverse=True)
            return cls(values.tolist(), codes)
        seen: dict[Any, int] = {}
        hashable = (tuple(cell) if isinstance(cell, list | set | np.ndarray) else cell for cell in cells)
        codes = np.array([seen.setdefault(cell, len(seen)) for cell in hashable], np.intp)
        return cls(list(seen), codes)

    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.values))

    def take(self, rows: NDArray[Any]) -> "Column":
        """Some of the rows. Values that none of them holds are left behind."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        return Column([self.values[i] for i in np.flatnonzero(used).tolist()], (np.cumsum(used) - 1)[codes])


Table = Mapping[str, Column]


def take(table: Table, rows: NDArray[Any]) -> dict[str, Column]:
    return {name: column.take(rows) for name, column in table.items()}


def find_columns(names: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """The table's own spelling of each wanted column."""
    names, wanted = list(names), list(wanted)
    spelling = {name_key(name): name for name in names}
    if absent := [name for name in wanted if name_key(name) not in spelling]:
        raise InputError(
            f"There is no column {', '.join(map(repr, absent))}. The columns are: {', '.join(names[:60])}."
        )
    for name in wanted:
        if name_key(f"{name} (2)") in spelling:  # as the file reader renames a repeated header
            raise InputError(f"Two columns are named {name!r}. Remove or rename one.")
    return [name if name in names else spelling[name_key(name)] for name in wanted]
