"""What a demo loads at once, and what it plays afterwards."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from streams.batching import by_jurisdiction
from streams.checks import wall_clock
from streams.events import Event, Incident, Stream, SupervisionEvent
from streams.intake import Intake

if TYPE_CHECKING:
    from models.risk.model import RiskModel

PLAYED_DAYS = 30
SECONDS_A_DAY = 1.5
_PIECE = 20_000
_STREAMS: dict[Stream, type] = {"incidents": Incident, "supervision": SupervisionEvent}


class Cue(NamedTuple):
    second: float  # from the start of play
    events: Sequence[Event]


class Show(NamedTuple):
    history: Sequence[Event]  # notifies no one
    recent: Sequence[Event]  # also loaded before the start, but its alerts stand in the queue
    cues: Sequence[Cue]  # in order
    officer: str | None  # whose caseload is worth a look
    model: "RiskModel | None" = None


def show_of_files(events: Iterable[Event]) -> Show:
    """The last days that have events are played, one after another, and the rest is history."""
    history: list[Event] = []
    days: defaultdict[int, list[Event]] = defaultdict(list)
    officer = None
    for event in events:
        (days[event.time.toordinal()] if event.time else history).append(event)
        officer = officer or getattr(event, "officer", None)
    ordered = [days[day] for day in sorted(days)]
    history += [event for day in ordered[:-PLAYED_DAYS] for event in day]
    cues = [Cue(n * SECONDS_A_DAY, day) for n, day in enumerate(ordered[-PLAYED_DAYS:])]
    return Show(history, [], cues, officer)


async def send(intake: Intake, events: Sequence[Event], backfill: bool = False) -> None:
    for start in range(0, len(events), _PIECE):
        piece = events[start : start + _PIECE]
        batches = []
        for stream, kind in _STREAMS.items():
            own = [event for event in piece if isinstance(event, kind)]
            batches += by_jurisdiction(stream, own, received=wall_clock(), backfill=backfill)
        await intake.submit(batches)


async def play(intake: Intake, cues: Sequence[Cue]) -> None:
    start = time.monotonic()
    for cue in cues:
        await asyncio.sleep(start + cue.second - time.monotonic())
        await send(intake, cue.events)
