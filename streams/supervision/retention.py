"""How long a person's record is kept."""

from models.supervision.entry import Entry
from models.supervision.features import FOREVER, MONTH
from models.supervision.timeline import superseded, surplus
from streams.supervision.records import Person, Summary

MAX_ENTRIES = 2000
MAX_OVERRIDES = 100


def prune(person: Person, now: int, retention: int) -> list[Entry]:
    """Take out what is past retention, up to a month at a time. Gives the entries that went.

    Entries that still state a fact about the person stay, however old they are.
    """
    gone: list[Entry] = []
    if person.oldest is not None and person.oldest + retention + MONTH <= now:
        horizon = now - retention
        gone = superseded(entries := person.timeline.entries(), horizon)
        person.oldest = next((entry.time for entry in entries if entry.time > horizon), now)
        person.overrides = [override for override in person.overrides if override.until > horizon]
        person.forget_scores(horizon)
    elif person.timeline.size > MAX_ENTRIES:
        gone = surplus(person.timeline.entries())
    if gone:
        person.timeline = person.timeline.without({entry.id for entry in gone})
    return gone


def next_pruning(person: Person, retention: int) -> int:
    return FOREVER if person.oldest is None else person.oldest + retention + MONTH


def expiry(person: Person, summary: Summary, retention: int) -> int:
    """When the whole record goes. Nobody's does while they are under supervision."""
    return FOREVER if summary.enrolled and not summary.discharged else person.touched + retention
