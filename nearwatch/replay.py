"""Files through the live processor, with a store that lasts only as long as the run."""

import gc
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, Unpack

from alerts.alert import Alert
from nearwatch.inputs import Inputs, ReadOptions, as_inputs
from nearwatch.results import Results, Window
from streams.batching import by_jurisdiction
from streams.events import Batch
from streams.files.reader import STREAMS, Reading
from streams.ledger import Tally
from streams.processor import Processor
from streams.stores.sqlite import SqliteStore
from streams.views import Views

BATCH_EVENTS = 25_000  # results do not depend on it: it only sets how often progress is shown


def run_replay(
    data: Any,
    *,
    window: int | None = None,
    arrival_order: bool = False,
    offender_ids: bool = False,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Results:
    """The alerts that a deployment would have raised on the data, and its window at the end."""
    inputs = as_inputs(data, {"hotspots.window": window}, seed=seed, arrival_order=arrival_order, **options)
    return replay_of(inputs, offender_ids)


def replay_of(
    inputs: Inputs, offender_ids: bool = False, advance: Callable[[int], None] = lambda done: None
) -> Results:
    settings = inputs.settings
    tally = Tally()
    first_raised: dict[str, Alert] = {}
    windows = []
    with closing(SqliteStore()) as store, _manual_collection():
        processor, views = Processor(store, settings), Views(store, settings)
        for batch in _batches(inputs.reading):
            outcome = processor.process([batch])
            tally.add(outcome.tally)
            for alert in outcome.alerts:
                first_raised.setdefault(alert.id, alert)
            gc.collect()
            advance(len(batch.incidents) + len(batch.supervision))
        for name in sorted(views.jurisdictions()):
            with views.open(name) as view:
                windows.append(
                    Window(name, view.table, view.labels, settings.hotspots, view.now, view.lineage)
                )
    alerts = list(first_raised.values())
    return Results(inputs.account(tally), inputs.rejections, windows, alerts, offender_ids, inputs.seed)


@contextmanager
def _manual_collection() -> Iterator[None]:
    """Left to itself, the garbage collector spends a fifth of a replay walking events and kept alerts."""
    automatic = gc.isenabled()
    gc.disable()
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        if automatic:
            gc.enable()


def _batches(reading: Reading) -> Iterator[Batch]:
    for stream in STREAMS:
        events = getattr(reading, stream)
        for start in range(0, len(events), BATCH_EVENTS):
            yield from by_jurisdiction(stream, events[start : start + BATCH_EVENTS])
