"""One bit for each row and item, so that a cell of the data cube is counted by AND and a popcount."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.risk.columns import Column, Table
from models.risk.values import tidy
from models.rules.items import Recipe

LARGEST_BITMAPS = 1 << 30  # bytes


class Attribute(NamedTuple):
    """An attribute's values, and for each distinct cell the values that it holds."""

    values: list[str]
    held: list[list[int]]
    column: Column

    @classmethod
    def read(cls, column: Column, recipe: Recipe) -> "Attribute":
        """Spellings that differ only in case or spacing are one value, shown as it is most often written."""
        cells = [recipe.values(cell) for cell in column.values]
        spellings: Counter[str] = Counter()
        for values, count in zip(cells, column.counts().tolist(), strict=True):
            for value in values:
                spellings[value] += count
        rarest_first = sorted(spellings, key=lambda value: (spellings[value], value))
        shown = {tidy(value): value for value in rarest_first}
        place = {key: i for i, key in enumerate(sorted(shown))}
        held = [sorted({place[tidy(value)] for value in values}) for values in cells]
        return cls([shown[key] for key in place], held, column)

    def codes(self) -> NDArray[np.intp]:
        """A number for each row, equal for rows that hold the same values."""
        return Column.of(self.held).codes[self.column.codes]

    def frequent(self, least: int) -> dict[int, list[int]]:
        """For each value that at least `least` rows hold, the distinct cells that hold it."""
        cells: dict[int, list[int]] = {}
        for cell, values in enumerate(self.held):
            for value in values:
                cells.setdefault(value, []).append(cell)
        counts = self.column.counts().tolist()
        return {v: cells[v] for v in sorted(cells) if sum(counts[cell] for cell in cells[v]) >= least}


class Bitmaps(NamedTuple):
    items: list[tuple[str, str]]  # attribute and value, in the table's order
    bits: NDArray[np.uint64]  # one row of words for each item
    rows: int


def read_attributes(table: Table, recipes: Mapping[str, Recipe]) -> dict[str, Attribute]:
    return {name: Attribute.read(column, recipes.get(name, Recipe())) for name, column in table.items()}


def frequent_items(attributes: Mapping[str, Attribute], rows: int, least: int) -> Bitmaps:
    """Bitmaps of the items that at least `least` rows hold."""
    found = [
        (name, value, cells)
        for name, own in attributes.items()
        for value, cells in own.frequent(least).items()
    ]
    words = (rows + 63) // 64
    if len(found) * words * 8 > LARGEST_BITMAPS:
        raise InputError(f"{len(found):,} items are frequent, which is too many. Raise --min-support.")
    bits = np.zeros((len(found), words), np.uint64)
    for bitmap, (name, _, cells) in zip(bits, found, strict=True):
        codes = attributes[name].column.codes
        packed = np.packbits(codes == cells[0] if len(cells) == 1 else np.isin(codes, cells))
        bitmap.view(np.uint8)[: len(packed)] = packed
    return Bitmaps([(name, attributes[name].values[value]) for name, value, _ in found], bits, rows)
