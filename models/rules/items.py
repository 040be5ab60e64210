"""How a cell becomes items: several values in a cell, bands of numbers and groups of codes."""

from bisect import bisect_right
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

import msgspec

from models.errors import InputError
from models.risk.values import BLANKS, as_number, level_key, tidy


class Recipe(msgspec.Struct, kw_only=True, dict=True, omit_defaults=True, forbid_unknown_fields=True):
    """How one attribute is read. With nothing set, values are taken as written.

    >>> Recipe(cuts=(25, 35)).values(25)
    ['25 to under 35']
    >>> Recipe(separator=";", groups={"theft": ("4002*",)}).values("400201; 3001; 4002")
    ['theft', '3001']
    """

    separator: str | None = None
    cuts: tuple[float, ...] = ()
    groups: dict[str, tuple[str, ...]] = {}  # name: its codes; "4002*" is every code that starts so

    def __post_init__(self) -> None:
        if any(as_number(cut) is None for cut in self.cuts) or any(a >= b for a, b in pairwise(self.cuts)):
            raise InputError("cut points must be numbers in rising order")
        if self.separator == "":
            raise InputError("a separator cannot be empty")

    def values(self, cell: object) -> list[str]:
        """The distinct values that a cell holds. A blank holds none."""
        if isinstance(cell, str) and cell.startswith("["):  # a list from a JSON or Parquet file
            with suppress(msgspec.DecodeError, RecursionError):
                cell = msgspec.json.decode(cell)
        if isinstance(cell, list | tuple | set):
            parts = list(cell)
        else:
            parts = cell.split(self.separator) if self.separator and isinstance(cell, str) else [cell]
        texts = (_written(part) for part in parts if part is not None)
        return list(dict.fromkeys(self._recode(text) for text in texts if tidy(text) not in BLANKS))

    def _recode(self, text: str) -> str:
        for name, (codes, prefixes) in self._patterns.items():
            if item_key(text) in codes or text.casefold().startswith(prefixes):
                return name
        if self.cuts and (number := as_number(text)) is not None:
            return self._bands[bisect_right(self.cuts, number)]
        return text

    @cached_property
    def _patterns(self) -> dict[str, tuple[set[str], tuple[str, ...]]]:
        return {
            name: (set(map(item_key, codes)), tuple(c[:-1].casefold() for c in codes if c.endswith("*")))
            for name, codes in self.groups.items()
        }

    @cached_property
    def _bands(self) -> list[str]:
        cuts = [_written(float(cut)) for cut in self.cuts]
        return [f"under {cuts[0]}", *(f"{a} to under {b}" for a, b in pairwise(cuts)), f"{cuts[-1]} or more"]


def item_key(value: str) -> str:
    """Equal for the spellings of one value that a file and a live event may use, such as "Yes" and true."""
    is_code = len(value) > 1 and value[0] == "0" and value.isdigit()  # 0401 is not 401
    return value if is_code else level_key(value) or tidy(value)


def _written(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    # A column of whole numbers turns into floats as soon as it has a blank.
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()
