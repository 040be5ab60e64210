"""Workers on a real Kafka and Redis, and ways to see what they did."""

import asyncio
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
from aiokafka import AIOKafkaConsumer, TopicPartition

from streams.kafka.client import connected, connection, ensure_topics, new_producer
from streams.kafka.sending import send_events
from streams.settings import MonitorSettings
from streams.stores.connect import open_store
from streams.stores.settings import RedisSettings
from streams.views import Views
from tests.services import NEARWATCH, Server, environment, free_port, until


class Deployment(ExitStack):
    """Whatever it starts is killed when its `with` block ends."""

    def __init__(self, kafka, redis_url, folder, **settings):
        super().__init__()
        self.kafka, self.folder = kafka, folder
        self.environment = environment(kafka=kafka, redis=RedisSettings(url=redis_url), **settings)
        self.store = open_store(RedisSettings(url=redis_url), folder)
        self.views = Views(self.store, MonitorSettings(**settings))

    def start(self, command, *arguments):
        port = free_port()
        argv = [*NEARWATCH, command, "--port", port, *arguments]
        return self.enter_context(
            Server(argv, port, self.folder / f"{command}-{port}.log", env=self.environment)
        )

    def workers(self, count):
        """Start workers, and wait until they have shared out the partitions."""
        started = [self.start("worker") for _ in range(count)]

        def shared():
            held = [metric(worker, "nearwatch_worker_partitions") for worker in started]
            return all(held) and sum(held) == self.kafka.partitions

        until(shared, every=0.2)
        return started

    def send(self, events, stream="incidents", **options):
        asyncio.run(send_events(self.kafka, stream, events, **options))

    def produce(self, messages, stream="incidents"):
        """Send raw messages with no key, in turn to each partition."""

        async def run():
            topic = getattr(self.kafka.topics, stream)
            count = (await ensure_topics(self.kafka, topic))[topic]
            async with connected(new_producer(self.kafka), self.kafka) as producer:
                # Kafka wants a key on a message that has no value.
                sent = [
                    await producer.send(topic, value, None if value else b"key", partition=n % count)
                    for n, value in enumerate(messages)
                ]
                await asyncio.gather(*sent)

        asyncio.run(run())

    def topic(self, name):
        """Every record now on one of the topics, in order within each partition."""

        async def run():
            topic, records = getattr(self.kafka.topics, name), []
            sources = [
                TopicPartition(topic, n) for n in range((await ensure_topics(self.kafka, topic))[topic])
            ]
            async with connected(AIOKafkaConsumer(**connection(self.kafka)), self.kafka) as consumer:
                consumer.assign(sources)
                await consumer.seek_to_beginning()
                for source, end in (await consumer.end_offsets(sources)).items():
                    while await consumer.position(source) < end:
                        records += (await consumer.getmany(source, timeout_ms=500)).get(source, [])
            return records

        return asyncio.run(run())

    def total(self, outcome="accepted", stream="incidents"):
        return sum(status[stream][outcome] for status in self.views.statuses().values())


def router_of(worker):
    """The process id of a worker's router, once it has one."""

    def routers():
        with suppress(OSError):
            children = (
                Path(f"/proc/{worker.process.pid}/task/{worker.process.pid}/children").read_text().split()
            )
            return [int(c) for c in children if b"spawn_main" in Path(f"/proc/{c}/cmdline").read_bytes()]

    return until(routers)[0]


def metric(server, name):
    lines = httpx.get(f"http://127.0.0.1:{server.port}/metrics", timeout=30).text.splitlines()
    return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith((f"{name} ", f"{name}{{")))
