"""Getting a long-running process ready, so that its first events are as quick as the rest."""

import gc
from datetime import UTC, datetime, timedelta
from functools import cache

from streams.events import Batch, Incident


def spare_the_collector() -> None:
    """Events are freed by reference counting; searching them for cycles would cost a third of the time."""
    gc.freeze()
    gc.set_threshold(100_000)


@cache
def rehearse() -> None:
    """Load the compiled loops, or compile them after an installation, by running a made-up feed."""
    from streams.processor import Processor
    from streams.settings import MonitorSettings
    from streams.stores.sqlite import SqliteStore

    start = datetime(2000, 1, 1, tzinfo=UTC)
    # Scattered for long enough to make a baseline, and then a burst that every rule has a word about.
    scattered = [(n / 2, 10 + n * 7 % 23 / 100) for n in range(260)]
    burst = [(130 + n / 5, 11 + n % 3 / 200) for n in range(40)]
    incidents = [
        Incident(str(n), start + timedelta(day), lon, 50.0, "made up", offenders=[{"id": n % 9, "age": n}])
        for n, (day, lon) in enumerate([*scattered, *burst, (146, 10), (150, 10)])
    ]
    store = SqliteStore()
    for part in (incidents[:-2], [Incident(incidents[-3].id, retracted=True), *incidents[-2:]]):
        Processor(store, MonitorSettings()).process([Batch(jurisdiction="none", incidents=part)])
