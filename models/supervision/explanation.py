"""Scores and events as an officer is shown them."""

from typing import Any

from models.risk.model import Score
from models.supervision.entry import Entry
from models.supervision.features import counted
from models.units import to_datetime


def label(column: str) -> str:
    """A feature's name in words.

    >>> label("missed_appointments_30d"), label("Prior_Arrests")
    ('Missed appointments in the last 30 days', 'Prior arrests')
    """
    found = counted(column)
    words = f"{found[0]} in the last {found[1]} days" if found else column
    return words.replace("_", " ").capitalize()


def reasons(score: Score, count: int = 5) -> dict[str, Any]:
    """The largest contributions, in log-odds from a typical person's, and what is not known."""
    return {
        "contributions": [
            {"feature": column, "label": label(column), "value": value, "effect": round(effect, 4)}
            for column, value, effect in score.largest(count)
        ],
        "unknown": [
            {"feature": column, "label": label(column), "why": why} for column, why in score.unknown.items()
        ],
        "at_most": round(score.at_most, 6),
    }


def shown(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "time": to_datetime(entry.time).isoformat(),
        "type": entry.type,
        "counts_as": entry.mark,
        "officer": entry.officer,
        "attributes": entry.details or entry.facts or {},
    }
