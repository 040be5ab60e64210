"""A person's events in the order in which they happened, and which of them may be forgotten."""

from bisect import insort
from collections import Counter
from typing import Any

import msgspec

# Only these name a person's officer and community with authority. A colleague may cover a check-in.
ASSIGNING = frozenset({"enrolled", "updated", "transferred"})
MILESTONES = frozenset({"enrolled", "transferred", "discharged"})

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


def insert(entries: list[Entry], entry: Entry) -> None:
    if not entries or entries[-1].time < entry.time:
        entries.append(entry)
    else:
        insort(entries, entry, key=order)


def superseded(entries: list[Entry], through: int) -> list[Entry]:
    """The entries up to `through` that say nothing about the person from then on, except as counts."""
    found: list[Entry] = []
    stated: set[object] = set()
    for entry in reversed(entries):
        if entry.time <= through:
            states: set[object] = set(entry.facts or ())
            states.update((field, entry.type) for field in ("officer", "community") if getattr(entry, field))
            if states <= stated and entry.type not in MILESTONES:
                found.append(entry)
            stated |= states
    return found


def surplus(entries: list[Entry]) -> list[Entry]:
    """What to drop from a record that has grown too long: the older half of its commonest kind of entry."""
    [(kind, _)] = Counter((entry.type, entry.mark) for entry in entries).most_common(1)
    alike = [entry for entry in entries if (entry.type, entry.mark) == kind]
    return [
        entry
        for entry in superseded(entries, alike[len(alike) // 2].time)
        if (entry.type, entry.mark) == kind
    ]
