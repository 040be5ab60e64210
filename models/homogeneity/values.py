"""Attribute values as they are compared: tidy text, or None when unknown."""

import math
import re
from bisect import bisect_right
from typing import Any

import msgspec

from models.incidents import fold

AGE_BANDS = ("under 18", "18-39", "40-59", "60 and over")
AGE_LIMITS = (18, 40, 60)
OLDEST = 120

UNKNOWN = frozenset(
    {"unknown", "unk", "unkn", "not known", "not recorded", "not stated", "not available", "unspecified"}
    | {"unidentified", "undetermined", "missing", "n/a", "na", "nan", "null", "(null)", "<null>", "(blank)"}
)
# "None" is a real answer for a weapon, and "U" for a grade, but neither describes a person.
UNKNOWN_OF_A_PERSON = frozenset({"none", "u"})
_PERSONAL = re.compile(r"^(id|age|hometown)$|sex|gender", re.IGNORECASE)
_YEARS = re.compile(r"([-+]?\d+(?:\.\d*)?) ?(?:y|yo|yrs?|years?)?(?: old)?")


def known_value(attribute: str, value: Any) -> str | None:
    """The form in which a value is counted. Case and spacing do not matter, and ages fall in bands.

    >>> [known_value("age", age) for age in (17, "18", 60.0, "25 - 44", "UNKNOWN", 224, 0)]
    ['under 18', '18-39', '60 and over', '25-44', None, None, None]
    >>> known_value("hometown", " New  York."), known_value("weapon", "None"), known_value("sex", "U")
    ('new york', 'none', None)
    """
    if attribute == "id" and type(value) is str and value[:1].isalnum() and value[-1].isdigit():
        return value  # the commonest case by far, and no placeholder has a digit
    text = _text(value)
    folded = " ".join(fold(text).removesuffix(".").split())
    # Spreadsheet errors such as #N/A are junk; "#12" is a name.
    junk = not any(map(str.isalnum, folded)) or (folded[0] == "#" and (folded[-1] in "!?" or "/" in folded))
    if junk or folded in UNKNOWN or (folded in UNKNOWN_OF_A_PERSON and _PERSONAL.search(attribute)):
        return None
    if attribute == "age":
        return None if isinstance(value, bool) else _age_band(folded)
    return text.strip() if attribute == "id" else folded


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and math.isfinite(value) and value.is_integer():
        return str(int(value))
    return msgspec.json.encode(value, order="sorted").decode()


def _age_band(text: str) -> str | None:
    if number := _YEARS.fullmatch(text):
        years = float(number[1])
        return AGE_BANDS[bisect_right(AGE_LIMITS, years)] if 0 < years <= OLDEST else None
    return re.sub(r" ?([-+<>=]) ?", r"\1", text.replace("\N{EN DASH}", "-"))
