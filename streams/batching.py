"""Sorting checked events into batches, one for each jurisdiction."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from streams.events import Batch, Event, Rejection, Stream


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
