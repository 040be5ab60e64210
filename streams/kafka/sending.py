"""Putting events on the input topics, as a well-behaved producer would."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import groupby
from operator import attrgetter

import msgspec
from aiokafka.partitioner import DefaultPartitioner

from streams.events import Event, Stream
from streams.kafka.client import KafkaUnavailable, connected, ensure_topics, new_producer
from streams.kafka.settings import KafkaSettings

BACKFILL_HEADER = "backfill"
PATIENCE = 120  # seconds for the broker to take a batch


async def send_events(
    settings: KafkaSettings,
    stream: Stream,
    events: Iterable[Event],
    backfill: bool = False,
    progress: Callable[[int], None] = lambda sent: None,
) -> None:
    """Send one message for each event, in order and keyed by jurisdiction. Returns once Kafka has all."""
    topic = getattr(settings.topics, stream)
    partitions = list(range((await ensure_topics(settings, topic))[topic]))
    headers = [(BACKFILL_HEADER, b"true")] if backfill else []
    encode, choose = msgspec.json.Encoder().encode, DefaultPartitioner()
    async with connected(new_producer(settings), settings) as producer:
        # Filling whole batches is several times as fast as a `send` for each message.
        filling = {partition: producer.create_batch() for partition in partitions}

        async def flush(partition: int) -> None:
            batch, filling[partition] = filling[partition], producer.create_batch()
            try:
                async with asyncio.timeout(PATIENCE):
                    await (await producer.send_batch(batch, topic, partition=partition))
            except TimeoutError:
                raise KafkaUnavailable(f"Kafka at {settings.servers} has stopped answering") from None
            progress(batch.record_count())

        homes: dict[bytes, int] = {}
        for jurisdiction, own in groupby(events, attrgetter("jurisdiction")):
            key = jurisdiction.encode()
            if key not in homes:
                homes[key] = choose(key, partitions, partitions)
            partition = homes[key]
            for value in map(encode, own):
                while (
                    filling[partition].append(timestamp=None, key=key, value=value, headers=headers) is None
                ):
                    await flush(partition)
        for partition in partitions:
            if filling[partition].record_count():
                await flush(partition)
