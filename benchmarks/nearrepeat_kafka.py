"""Whether a long Monte Carlo run disturbs a real worker, from an event's sending to its commit in Redis.

To make a refresh last, Philadelphia is taken as one category and watched on eight grids. Events are timed one
by one, in turns: on a Monday morning while the snapshot is being tested, and after it has taken effect.
"""

import asyncio
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import quantiles

import msgspec

from alerts.flows.settings import FlowSettings
from benchmarks.data import philadelphia
from benchmarks.pipeline import fresh_settings
from benchmarks.timing import report
from streams.events import Incident
from streams.kafka.client import connected, new_producer
from tests.deployment import Deployment
from tests.services import Broker, RedisServer, until

MONDAY = datetime(2016, 3, 28, tzinfo=UTC)  # on which a period of 28 days begins
FLOWS = FlowSettings(cells=(200, 250, 300, 350, 400, 500, 700, 1000), refresh=28)
TURNS, PROBES = 5, 70


def delays(deployment: Deployment, events: list[Incident], moment: datetime) -> list[float]:
    """Seconds to the commit of each event, sent as of `moment` once the one before is committed."""

    async def run() -> list[float]:
        taken, done, kafka = [], deployment.total(), deployment.kafka
        async with connected(new_producer(kafka), kafka) as producer:
            for n, event in enumerate(events, 1):
                value = msgspec.json.encode(
                    msgspec.structs.replace(event, time=moment + timedelta(seconds=n), category="probe")
                )
                start = time.perf_counter()
                await producer.send_and_wait(kafka.topics.incidents, value, b"default")
                until(lambda: deployment.total() == done + n, every=0.001)  # noqa: B023
                taken.append(time.perf_counter() - start)
        return taken

    return asyncio.run(run())


def main() -> None:
    year = [msgspec.structs.replace(event, category="any") for event in philadelphia()]
    busy: list[float] = []
    calm: list[float] = []
    snapshots: list[float] = []
    waits: list[float] = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        Broker(Path(scratch)) as broker,
        RedisServer(Path(scratch)) as redis,
        Deployment(
            fresh_settings(broker, "flows", linger=0), redis.url, Path(scratch), flows=FLOWS
        ) as deployment,
    ):
        (worker,), sent = deployment.workers(1), 0
        for turn in range(TURNS):
            monday = MONDAY + turn * timedelta(FLOWS.refresh)
            stop = next(n for n, event in enumerate(year) if event.time and event.time >= monday)
            deployment.send(year[sent:stop], backfill=True)
            until(lambda: deployment.total() == stop, timeout=300)  # noqa: B023
            sent = stop + 2 * PROBES + 1
            first, *rest = delays(deployment, year[stop : stop + PROBES], monday)
            snapshots.append(first)
            busy += rest
            wait, *rest = delays(deployment, year[stop + PROBES : sent], monday + timedelta(FLOWS.delay))
            waits.append(wait)  # if this event had to wait for the result, the test was not over
            calm += rest
        rebalances = worker.output().count("holding partitions") - 1
    during, after = (quantiles(times, n=100)[-1] * 1000 for times in (busy, calm))
    report(
        "p99 from Kafka to Redis during Monte Carlo",
        f"{during:.0f} ms against {after:.0f} ms, {during / after:.2f}x; {rebalances} rebalances; "
        f"each run lasted at least {min(waits):.1f} s longer",
        "at most 2x; no rebalance",
    )
    report("The one event whose commit holds that snapshot", f"{max(snapshots) * 1000:.0f} ms at most")


if __name__ == "__main__":
    main()
