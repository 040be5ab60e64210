"""Labels such as "18-22" and "3 or more", placed on the number line so that their order is used."""

import re
from collections.abc import Iterable
from statistics import median

from models.risk.values import as_number

_N = r"(\d+(?:\.\d+)?)"
_MORE = r"(?:more than|greater than|over|above|older than|>)"
_RANGE = re.compile(rf"(?:{_MORE}|from|between)? ?{_N} ?(?:-|to under|to less than|to|and|through) ?{_N}")
_FROM = re.compile(
    rf"{_N} ?(?:\+|plus|(?:or|and|&) (?:more|older|over|above|higher|up))|(?:>=|≥|at least) ?{_N}"
)
_ABOVE = re.compile(rf"{_MORE} ?{_N}")
_UP_TO = re.compile(rf"{_N} (?:or|and|&) (?:less|fewer|younger|under|below)|(?:<=|≤|up to|at most) ?{_N}")
_BELOW = re.compile(rf"(?:less than|fewer than|under|below|younger than|<) ?{_N}")
_UNIT = re.compile(r" ?(?<![a-z])(day|week|month|year|yr|time)s?\b( old)?")
_DAYS = {"day": 1.0, "week": 7.0, "month": 365.25 / 12, "year": 365.25, "yr": 365.25, "time": 1.0}


def place_bands(keys: Iterable[str]) -> dict[str, float]:
    """A place for each label (as `level_key` gives it) that is a band or a number with a unit.

    A range lies at its middle, and an open end half a usual band beyond its bound.

    >>> place_bands(["less than 1 year", "1-2 years", "more than 2 years", "life"])
    {'less than 1 year': 0.5, '1-2 years': 1.5, 'more than 2 years': 2.5}
    >>> place_bands(["none", "1", "2", "3 or more"])
    {'none': 0.0, '3 or more': 3.0}
    """
    labels = {key: {unit for unit, _ in _UNIT.findall(key)} for key in keys if as_number(key) is None}
    longest = max((_DAYS[unit] for units in labels.values() for unit in units), default=1.0)
    # "6 months to 2 years" has two units, and is left for the caller to treat as a category.
    read = {
        key: (_UNIT.sub("", key).strip(), _DAYS[min(units)] / longest if units else 1.0)
        for key, units in labels.items()
        if len(units) <= 1
    }
    ranges = [(_RANGE.fullmatch(text), scale) for text, scale in read.values()]
    widths = [(float(found[2]) - float(found[1])) * scale for found, scale in ranges if found]
    half = median(widths) / 2 if widths else 0.0
    places = {key: _place(text, scale, half) for key, (text, scale) in read.items()}
    return {key: place for key, place in places.items() if place is not None}


def _place(text: str, scale: float, half: float) -> float | None:
    if text == "none":
        return 0.0
    if re.fullmatch(_N, text):
        return float(text) * scale
    if found := _RANGE.fullmatch(text):
        low, high = float(found[1]), float(found[2])
        return (low + high) / 2 * scale if low < high else None
    for pattern, shift in (
        (_FROM, half),
        (_ABOVE, half or scale),
        (_UP_TO, -half),
        (_BELOW, -(half or scale)),
    ):
        if found := pattern.fullmatch(text):
            bound = float(found[found.lastindex or 1]) * scale
            return max(bound + shift, bound / 2)
    return None
