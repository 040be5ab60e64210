"""What a cell means: the one reading of names and values that training, scoring and rules share."""

import math
import re
import unicodedata

BLANKS = frozenset(
    {"", "na", "n/a", "n.a", "#n/a", "<na>", "nan", "nat", "null", "(null)", "<null>", "\\n", "?", "-", "--"}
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
    return tidy(name).replace(" ", "").replace("-", "")


def tidy(text: str) -> str:
    """Text without its case, full-width letters, extra spaces or a closing full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split()).removesuffix(
        "."
    )


def level_key(value: object) -> str | None:
    """The same text for every spelling of one value, or None when the value is not known.

    >>> [level_key(v) for v in ("Junior_High ", "Yes", True, "1.0", "N/A", float("nan"))]
    ['junior high', '1', '1', '1', None, None]
    """
    if value is None:
        return None
    text = tidy(str(value)).replace("\N{MINUS SIGN}", "-")
    if text in NOT_KNOWN:
        return None
    if _NUMBER.fullmatch(text) and math.isfinite(number := float(text)):
        return str(int(number)) if number.is_integer() else repr(number)
    return SYNONYMS.get(text, text.replace("\N{EN DASH}", "-"))


def as_number(value: object) -> float | None:
    """A value as a finite number, or None. Yes and no are 1 and 0."""
    try:
        # float() would read "1_2", which as a label means "1 2", as twelve.
        number = math.nan if isinstance(value, str) and "_" in value else float(value)  # type: ignore[arg-type]
    except (ValueError, TypeError, OverflowError):
        key = level_key(value)
        number = float(key) if key and _NUMBER.fullmatch(key) else math.nan
    return number if math.isfinite(number) else None
