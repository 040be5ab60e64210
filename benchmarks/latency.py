"""From an event's sending to its alert's arrival at a webhook, under 1,000 events a second.

The load is Philadelphia's year, sped up. Among it are simulated offender series, whose third incidents are
timed. The peer is the same feed read straight back from Kafka. Both batch over `kafka.linger`.
"""

import asyncio
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path
from statistics import median, quantiles

import msgspec
from aiokafka import AIOKafkaConsumer

from benchmarks.data import philadelphia
from benchmarks.pipeline import fresh_settings
from benchmarks.timing import report
from streams.events import Incident
from streams.kafka.client import connected, connection, ensure_topics, new_producer, paced
from streams.kafka.settings import KafkaSettings
from tests.alerts.delivery.receivers import webhook
from tests.deployment import Deployment
from tests.services import Broker, RedisServer, environment, until

RATE, SECONDS, WARM_SECONDS = 1000, 20, 8
HISTORY = 100_000
PROBE_EVERY = 50

Message = tuple[str | None, bytes]  # the probe that it completes, if any, and its value


def with_probes(events: list[Incident]) -> list[Message]:
    messages: list[Message] = []
    for n, event in enumerate(events):
        probe, place = divmod(n, PROBE_EVERY)
        if place < 3:
            where = {"lon": -74 + probe / 20, "lat": 41.0, "category": "probe"}
            event = msgspec.structs.replace(event, id=f"{probe}.{place}", offenders=[{"id": probe}], **where)
        messages.append((event.id if place == 2 else None, msgspec.json.encode(event)))
    return messages


def send(kafka: KafkaSettings, messages: list[Message]) -> dict[str, float]:
    """Returns when each probe was sent, the warm-up's aside."""

    async def run() -> dict[str, float]:
        sent = {}
        async with connected(new_producer(kafka), kafka) as producer:
            start = time.monotonic()
            for n, (probe, value) in enumerate(messages):
                await asyncio.sleep(start + n / RATE - time.monotonic())
                if probe and n > WARM_SECONDS * RATE:
                    sent[probe] = time.monotonic()
                await producer.send(kafka.topics.incidents, value, b"default")
        return sent

    return asyncio.run(run())


def bare(kafka: KafkaSettings, messages: list[Message], sender: ProcessPoolExecutor) -> list[float]:
    async def run() -> list[float]:
        await ensure_topics(kafka)
        consumer = AIOKafkaConsumer(kafka.topics.incidents, **connection(kafka), auto_offset_reset="earliest")
        sending, arrived = sender.submit(send, kafka, messages), {}
        async with connected(consumer, kafka):
            async for fetched in paced(consumer, kafka.linger, RATE):
                for record in chain(*fetched.values()):
                    arrived[record.value] = time.monotonic()
                if len(arrived) == len(messages):
                    break
        values = dict(messages)
        return [arrived[values[probe]] - sent for probe, sent in sending.result().items()]

    return asyncio.run(run())


def ours(
    deployment: Deployment, history: list[Incident], messages: list[Message], sender: ProcessPoolExecutor
) -> list[float]:
    hook = deployment.enter_context(webhook())
    receiver = {"type": "webhook", "url": hook.url, "secret": "simulated"}
    deployment.environment |= environment(alerting={"receivers": {"hook": receiver}})
    deployment.start("serve")
    deployment.workers(1)
    deployment.send(history, backfill=True)
    until(lambda: deployment.total() == len(history))
    sending, arrived, seen = sender.submit(send, deployment.kafka, messages), {}, 0
    while hook.arrived.acquire(timeout=5):
        now, alert = time.monotonic(), hook.requests[seen].json["data"]
        seen += 1
        if alert["kind"] == "offender_series":
            for incident in alert["evidence"]["incidents"]:
                arrived.setdefault(incident["id"], now)
    return [arrived[probe] - sent for probe, sent in sending.result().items()]


def p99(delays: list[float]) -> float:
    return quantiles(delays, n=100)[-1]


def main() -> None:
    year = philadelphia()
    messages = with_probes(year[HISTORY : HISTORY + RATE * (SECONDS + WARM_SECONDS)])
    with (
        tempfile.TemporaryDirectory() as scratch,
        Broker(Path(scratch)) as broker,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as sender,
    ):
        theirs = bare(fresh_settings(broker, "bare"), messages, sender)
        (folder := Path(scratch) / "redis").mkdir()
        with (
            RedisServer(folder) as redis,
            Deployment(fresh_settings(broker, "ours"), redis.url, folder) as deployment,
        ):
            delays = ours(deployment, year[:HISTORY], messages, sender)
    measured = (
        f"p99 {p99(delays) * 1000:.0f} ms, {p99(delays) / p99(theirs):.1f}x a bare round trip "
        f"({p99(theirs) * 1000:.1f} ms); "
        f"medians {median(delays) * 1000:.1f} and {median(theirs) * 1000:.1f} ms"
    )
    report(f"Event to webhook through Kafka, at {RATE:,} events/s", measured, "5x")


if __name__ == "__main__":
    main()
