"""What a column holds: categories, or numbers (ordered bands included)."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.risk.bands import place_bands
from models.risk.columns import Column
from models.risk.protected import words
from models.risk.values import as_number, level_key

# A number in a column whose name ends so is a label: district 20 is not twice district 10.
_CODE_NAMES = re.compile(
    r"\b(code|zip|zipcode|postcode|puma|district|county|tract|precinct|region|ward|type)$"
)
_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[a-z]{3,9})[-/. ]\d{2,4})([t ]\d.*)?")


class Variable(NamedTuple):
    """A column's distinct known values, in order, and each row's place among them (-1 when unknown)."""

    name: str
    labels: list[str]  # as first written; empty for numbers
    numbers: NDArray[np.float64] | None
    codes: NDArray[np.intp]
    bands: dict[str, float]
    unread: list[str]  # words in a column of numbers, which count as unknown

    @property
    def size(self) -> int:
        return len(self.labels if self.numbers is None else self.numbers)

    def counts(self, weights: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
        """Rows (or the sum of their weights) for each value, and last for the unknown."""
        return np.roll(np.bincount(self.codes + 1, weights, self.size + 1), -1).astype(float)

    def holds_dates(self) -> bool:
        return 2 * sum(bool(_DATE.fullmatch(label.casefold())) for label in self.labels) > len(self.labels)

    def require_readable(self) -> None:
        """Refuse to treat as unknown what is probably a number written another way."""
        if odd := [text for text in self.unread if re.search(r"\d", text)]:
            raise InputError(
                f"Column {self.name!r} holds numbers, but {odd[0]!r} is not a plain number. Write it as "
                "1234.5 is, or name the column with --categorical or --exclude."
            )


def read_variable(name: str, column: Column, categorical: bool = False) -> Variable:
    """
    >>> read_variable("priors", Column.of(["3 or more", "0", "", "1"]))[2:5]
    (array([0., 1., 3.]), array([ 2,  0, -1,  1]), {'3 or more': 3.0})
    """
    numbers = np.array([as_number(value) for value in column.values], float)
    others = np.flatnonzero(np.isnan(numbers)).tolist()
    texts = {i: key for i in others if (key := level_key(column.values[i]))}
    if categorical or _CODE_NAMES.search(words(name)):
        return _categories(name, column)
    places = place_bands(texts.values())
    bands: dict[str, float] = {}
    for i, key in texts.items():
        if key in places:
            numbers[i] = bands.setdefault(key, places[key])
    unread = {key: str(column.values[i]) for i, key in texts.items() if key not in places}
    known = ~np.isnan(numbers)
    distinct = np.unique(numbers[known])
    if unread and 4 * len(unread) > len(distinct):
        _refuse_formatted_numbers(name, list(unread.values()))
        return _categories(name, column)
    if not bands and not unread and set(distinct) == {0, 1}:
        return _categories(name, column)  # yes or no: a later 2 is reported as unseen
    if (largest := np.abs(distinct).max(initial=0)) > 1e100:
        raise InputError(f"Column {name!r} holds {largest:g}, which is too large to be a measurement.")
    codes = np.where(known, np.searchsorted(distinct, numbers), -1)[column.codes]
    ordered = dict(sorted(bands.items(), key=lambda band: band[1]))
    return Variable(name, [], distinct, codes, ordered, list(unread.values()))


def _categories(name: str, column: Column) -> Variable:
    keys = [level_key(value) for value in column.values]
    spelling: dict[str, str] = {}
    for key, value in zip(keys, column.values, strict=True):
        if key is not None:
            is_word = isinstance(value, str) and not key.lstrip("-").replace(".", "").isdigit()
            spelling[key] = min(spelling.get(key, "\uffff"), value.strip() if is_word else key)
    place = {key: i for i, key in enumerate(sorted(spelling, key=lambda key: (as_number(key) or 0, key)))}
    codes = np.array([-1 if key is None else place[key] for key in keys], np.intp)[column.codes]
    return Variable(name, [spelling[key] for key in place], None, codes, {}, [])


def _refuse_formatted_numbers(name: str, texts: list[str]) -> None:
    """Amounts such as "$1,200" or "12,5" would otherwise become hundreds of categories, or an id."""
    if all(re.fullmatch(r"[-+(]?[$€£¥]? ?-?\d[\d,.' ]* ?[%$€£)]?", text.strip()) for text in texts):
        amounts = [text for text in texts if re.search(r"[,%$€£¥]", text)]
        Variable(name, [], None, np.empty(0, np.intp), {}, amounts).require_readable()
