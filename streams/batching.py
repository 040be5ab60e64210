"""Sorting checked events into batches, one for each jurisdiction."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from streams.events import Batch, Event, Rejection, Stream, Tick


def by_jurisdiction(
    stream: Stream,
    events: Sequence[Event],
    rejections: Sequence[Rejection] = (),
    received: int | None = None,
    backfill: bool = False,
) -> list[Batch]:
    """Within each jurisdiction, the order of the events is kept."""
    batches: dict[str, Batch] = {}
    for field, items in ((stream, events), ("rejections", rejections)):
        for name, own in groupby(items, attrgetter("jurisdiction")):
            if name not in batches:
                batches[name] = Batch(jurisdiction=name, received=received, backfill=backfill)
            getattr(batches[name], field).extend(own)
    return list(batches.values())


def rejoined(inputs: Iterable[Batch | Tick]) -> Iterator[Batch | Tick]:
    """The inputs, with each batch of incidents that was cut up for Kafka in one piece again.

    >>> parts = [Batch(jurisdiction="a", received=at, incidents=[n]) for n, at in enumerate([1, 1, 2])]
    >>> [batch.incidents for batch in rejoined(parts)]
    [[0, 1], [2]]
    """

    def origin(item: Batch | Tick) -> object:
        if isinstance(item, Tick) or item.supervision or item.commands or item.rejections:
            return object()  # equal to nothing else
        return item.jurisdiction, item.received, item.backfill

    for _, group in groupby(inputs, origin):
        parts: list[Any] = list(group)
        if len(parts) > 1:
            parts[0] = replace(parts[0], incidents=[each for part in parts for each in part.incidents])
        yield parts[0]
