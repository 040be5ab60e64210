"""Kafka to Redis, beside a plain Faust agent that only decodes."""

import asyncio
import json
import multiprocessing
import os
import signal
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import msgspec

from alerts.flows.settings import FlowSettings
from benchmarks.data import philadelphia
from benchmarks.timing import report, seconds
from streams.events import Incident
from streams.kafka.app import plain_app
from streams.kafka.settings import KafkaSettings, Topics
from tests.deployment import Deployment, router_of
from tests.services import Broker, RedisServer, until

WARM_UP = 20_000


def fresh_settings(broker: Broker, tag: str, **more: float) -> KafkaSettings:
    topics = Topics(**{field: f"{tag}-{field}" for field in Topics.__struct_fields__})
    return KafkaSettings(servers=broker.address, group=tag, topics=topics, session_timeout=30, **more)


def plain_agent(kafka: KafkaSettings, count: int, answer: Connection) -> None:
    async def run() -> None:
        app = plain_app(kafka, f"{kafka.group}-plain")

        @app.agent(app.topic(kafka.topics.incidents, value_serializer="raw"))
        async def decode(stream):
            seen = 0
            async for value in stream:
                json.loads(value)
                seen += 1
                if seen == WARM_UP:
                    start = time.perf_counter()
                elif seen == count:
                    answer.send((count - WARM_UP) / (time.perf_counter() - start))
                    os._exit(0)

        await app.start()
        await asyncio.sleep(600)

    asyncio.run(run())


def plain_rate(kafka: KafkaSettings, count: int) -> float:
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    spawn.Process(target=plain_agent, args=(kafka, count, theirs), daemon=True).start()
    return ours.recv()


def backlog_rate(deployment: Deployment, events: list[Incident]) -> float:
    """Events a second through a running worker and its router, which is held while the topic is filled."""
    (worker,) = deployment.workers(1)
    deployment.send(events[:1])
    until(deployment.total)
    router = router_of(worker)
    os.kill(router, signal.SIGSTOP)
    try:
        deployment.send(events[1:])
    finally:
        os.kill(router, signal.SIGCONT)
    return len(events) / seconds(lambda: until(lambda: deployment.total() == len(events), every=0.1))


def main() -> None:
    year = philadelphia()
    cities = [msgspec.structs.replace(e, jurisdiction=f"city {n}") for e in year for n in range(4)]
    with tempfile.TemporaryDirectory() as scratch, Broker(Path(scratch)) as broker:
        for tag, flows, what in (("all", True, "every feature on"), ("less", False, "flows off")):
            kafka, folder = fresh_settings(broker, tag), Path(scratch) / tag
            folder.mkdir()
            with (
                RedisServer(folder) as redis,
                Deployment(kafka, redis.url, folder, flows=FlowSettings(enabled=flows)) as deployment,
            ):
                ours = backlog_rate(deployment, cities)
            theirs = plain_rate(kafka, len(year))
            measured = f"{ours:,.0f}/s, {ours / theirs:.1f}x a plain Faust agent ({theirs:,.0f}/s)"
            report(f"Kafka to Redis, {len(cities):,} incidents, one worker, {what}", measured, "5x")


if __name__ == "__main__":
    main()
