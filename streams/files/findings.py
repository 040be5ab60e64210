"""What reading one file or sheet found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from streams.events import Event, Rejection, Stream


@dataclass
class Findings:
    """Each row is one of `events`, one of `refused`, or counted in `joined`."""

    name: str
    stream: Stream
    events: list[Any] = field(default_factory=list)  # checked, in the file's order
    refused: list[tuple[Rejection, Event | None]] = field(default_factory=list)  # with as much as was read
    joined: Counter[tuple[str, str]] = field(default_factory=Counter)  # further rows of a (jurisdiction, id)
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
