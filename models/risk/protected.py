"""Race and ethnicity are for auditing a model, never its inputs. This is how they are recognised."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

_GROUPS = (
    r"black|white|non ?white|caucasian|african|asian|(non ?)?hispanic|hisp|latin[oax]|indigenous|aboriginal"
    r"|native (american|hawaiian)|american indian|alaskan? native|pacific islander|first nations?"
    r"|m[aā]ori|roma|bame|bipoc|aapi|aian"
)
_NAME = re.compile(
    # Also run together, as in "perprace" or "racecd", but not "trace", "grace", "bracelet" or "terrace".
    r"(?<![tgb])(?<!ter)race|(vict|suspect|client|defendant|subject|resident|participant|self ?report)race"
    r"|racial|ethni|[eé]tni[ac]|hispanic|ancestry|skin (colou?r|tone)|national origin|民族|种族|種族"
    rf"|\b(eth|ethn|raza|raça|rasse|minzu|minority|descent|tribe|tribal|nationality|{_GROUPS})\b(?! collar)"
)
_VALUE = re.compile(rf"\b({_GROUPS}|han|hui|uyghur|tibetan)\b(?! collar)")


def words(text: str) -> str:
    """The words of a name in lower case, however they were joined, without digits."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return " ".join(re.findall(r"[^\W\d_]+", spaced.casefold()))


def is_protected(name: str, values: Iterable[object] = ()) -> bool:
    """Whether a column holds race or ethnicity, judged by its name or else by its distinct values.

    >>> [is_protected(name) for name in ("PERP_RACE", "EthnicGroup", "is_black", "ankle_bracelet")]
    [True, True, True, False]
    >>> is_protected("group", ["White", "Black", "Other"])
    True
    """
    if _NAME.search(words(name)):
        return True
    texts = (value for value in islice(values, 500) if isinstance(value, str))
    labels = set(map(words, texts)) - {"", "other", "unknown", "na"}
    named = sum(bool(_VALUE.search(text)) for text in labels)
    return named > 0 and 2 * named >= len(labels)
