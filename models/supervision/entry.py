"""One event in a person's timeline."""

from typing import Any

import msgspec

# Files often give only a date. On one date an enrolment comes first and a discharge last.
_RANK = {"enrolled": 0, "transferred": 2, "discharged": 3}


class Entry(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """One event, with its attributes already interpreted."""

    time: int
    id: str
    type: str
    serial: int = 0  # the record's count of changes once this had arrived
    mark: str | None = None  # the count to which it adds
    officer: str | None = None
    community: str | None = None
    facts: dict[str, Any] | None = None
    details: dict[str, Any] | None = None  # other attributes, which are only shown


def order(entry: Entry) -> tuple[int, int, str]:
    return entry.time, _RANK.get(entry.type, 1), entry.id
