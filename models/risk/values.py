"""What a cell means: the one reading of names and values that training, scoring and rules share."""

import math
import re
from numbers import Real

BLANKS = frozenset(
    {
        "",
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "<na>",
        "nan",
        "nat",
        "null",
        "(null)",
        "<null>",
        "\\n",
        "?",
        "-",
        "--",
        ".",
    }
    | {"\N{EN DASH}", "\N{EM DASH}", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!"}
)
NOT_KNOWN = BLANKS | {"unknown", "not known", "missing"}

SYNONYMS = {
    **dict.fromkeys(("true", "yes", "y"), "1"),
    **dict.fromkeys(("false", "no", "n"), "0"),
    **dict.fromkeys(("male", "man"), "m"),
    **dict.fromkeys(("female", "woman"), "f"),
}

# Stricter than float(), which also takes "1_000", "infinity" and "nan".
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")


def name_key(name: str) -> str:
    """A column's name without the differences that people do not mean.

    >>> name_key(" Drug Use") == name_key("drug_use")
    True
    """
    return _tidy(name).replace(" ", "").replace("-", "")


def _tidy(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").split())


def level_key(value: object) -> str | None:
    """The same text for every spelling of one value, or None when the value is not known.

    >>> [level_key(v) for v in ("Junior_High ", "Yes", True, "1.0", "N/A", float("nan"))]
    ['junior high', '1', '1', '1', None, None]
    """
    if value is None:
        return None
    text = _tidy(str(value)).replace("\N{MINUS SIGN}", "-")
    if text in NOT_KNOWN:
        return None
    if _NUMBER.fullmatch(text) and math.isfinite(number := float(text)):
        return str(int(number)) if number.is_integer() else repr(number)
    return SYNONYMS.get(text, text.replace("\N{EN DASH}", "-"))


def as_number(value: object) -> float | None:
    """A value as a finite number, or None. Yes and no are 1 and 0."""
    if isinstance(value, float | int | Real):
        try:
            number = float(value)
        except OverflowError:
            return None
    else:
        key = level_key(value)
        if key is None or not _NUMBER.fullmatch(key):
            return None
        number = float(key)
    return number if math.isfinite(number) else None
