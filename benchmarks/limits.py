"""Memory and time at the edges, with every feature on. Each simulated case has its own process."""

import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.timing import peak_megabytes, report, seconds
from models.units import DAY, SECOND, to_micros
from nearwatch.simulator.city import City
from streams.events import Batch, Incident, Tick
from streams.outbox import OUTBOX
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.sqlite import SqliteStore
from streams.stores.store import Commit
from streams.views import Views
from streams.warming import rehearse, spare_the_collector

START = datetime(2016, 1, 1, tzinfo=UTC)
SETTINGS = MonitorSettings()
BATCH = 25_000  # as the router makes them in a backlog


def feed(processor: Processor, incidents: list[Incident], name: str = "default") -> list[float]:
    """The seconds that each batch took."""
    batches = (incidents[start : start + BATCH] for start in range(0, len(incidents), BATCH))
    return [
        seconds(lambda own=own: processor.process([Batch(jurisdiction=name, incidents=own)]))
        for own in batches
    ]


def warm(store: SqliteStore) -> Processor:
    """A processor that is ready, as a worker's is."""
    rehearse()
    spare_the_collector()
    return Processor(store, SETTINGS)


def million(store: SqliteStore) -> None:
    """Made a day at a time, so that the feed itself takes no memory."""
    random, per_day, processor, taken = np.random.default_rng(0), 11_112, warm(store), []
    for day in range(90):
        places = random.normal((-98.6, 39.4), 0.2, (per_day, 2)).tolist()
        incidents = [
            Incident(f"{day}-{n}", START + timedelta(day + n / per_day), *place, f"category {n % 10}")
            for n, place in enumerate(places)
        ]
        taken += feed(processor, incidents)
    size = Views(store, SETTINGS).status("default")["incidents_in_window"]
    measured = f"{peak_megabytes():,.0f} MB, {size / sum(taken):,.0f}/s"
    del processor
    loading = seconds(lambda: Processor(store, SETTINGS).process([Batch(jurisdiction="default")]))
    report(f"A window of {size:,} incidents", f"{measured}; {loading:.1f} s to load after a restart", "1 GB")


def one_address(store: SqliteStore) -> None:
    for name, days in (("at one instant", 0), ("over 80 days", 80)):
        incidents = [
            Incident(str(n), START + timedelta(days * n / 50_000), -98.6, 39.4, "theft")
            for n in range(50_000)
        ]
        later = Incident("later", START + timedelta(200), -98.6, 39.4, "theft")  # at which all expire
        taken = feed(warm(store), [*incidents, later], name)
        measured = f"{peak_megabytes():,.0f} MB, {sum(taken):.1f} s; others wait {max(taken):.2f} s at most"
        report(f"50,000 incidents at one address, {name}", measured, "1 GB, no stall")


def five_years(store: SqliteStore) -> None:
    from tests.longevity import years  # only here, or its libraries would count in every case's memory

    sizes = [(stored / 1e6, peak_megabytes()) for stored in years(store, 5, per_day=100, people=400)]
    stored, memory = ([f"{size:,.0f}" for size in each] for each in zip(*sizes, strict=True))
    measured = f"stored {', '.join(stored)} MB; memory {', '.join(memory)} MB"
    report("Five years at 100 incidents a day: each year's peak", measured, "flat")


def many_jurisdictions(store: SqliteStore) -> None:
    count, incidents, processor = 50, City(450, 30).events(), warm(store)
    before = peak_megabytes()
    for n in range(count):
        feed(processor, incidents, str(n))
        empty_outbox(store)
    memory = (peak_megabytes() - before) / count
    stored = sum(len(write.value) for write in store.contents().writes) / count / 1e6
    wall = to_micros(START) + 5000 * DAY
    tick = min(seconds(lambda n=n: processor.process([Tick(wall + n * SECOND)])) for n in range(3)) / count
    last = incidents[-1]
    lone = [
        Incident(f"lone {n}", last.time, last.lon + n / 1000, last.lat, last.category) for n in range(count)
    ]
    alone = sum(feed(processor, [incident], str(n))[0] for n, incident in enumerate(lone)) / count
    loading = seconds(lambda: Processor(store, SETTINGS).process([Tick(wall)])) / count
    report(
        "One jurisdiction of 30 incidents a day, with full history",
        f"{memory:.1f} MB in a worker, {stored:.1f} MB stored; {loading * 1000:.0f} ms to load, "
        f"{tick * 1000:.2f} ms a tick, {alone * 1000:.1f} ms for a lone event",
    )


def empty_outbox(store: SqliteStore) -> None:
    """As a server would."""
    commit = Commit()
    commit.trim(OUTBOX, store.last(OUTBOX))
    store.commit(commit)


def on_disk(case) -> None:
    with tempfile.TemporaryDirectory() as folder:
        case(SqliteStore(Path(folder) / "nearwatch.db"))


if __name__ == "__main__":
    cases = (million, one_address, five_years, many_jurisdictions)
    for case in [case for case in cases if case.__name__ in sys.argv] or cases:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(on_disk, case).result()
