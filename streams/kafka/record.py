"""The order of record: the topic of checked batches, where each jurisdiction has one partition."""

import asyncio
import hashlib
from collections.abc import Iterable, Iterator

import msgspec
from aiokafka import AIOKafkaProducer

from models.errors import InputError
from streams.events import Batch, Tick
from streams.kafka.client import ensure_topics
from streams.kafka.settings import KafkaSettings
from streams.stores.connect import fix_once
from streams.stores.store import Store

BATCH_BYTES = 900_000  # under Kafka's default limit, in case someone else made the topic


class Routed(msgspec.Struct, omit_defaults=True):
    """One message. With neither a batch nor a tick it only shows that the router is alive."""

    sent: int  # wall time
    batch: Batch | None = None
    tick: Tick | None = None
    lost: int = 0  # input messages that Kafka deleted before the router read them


decode_routed = msgspec.json.Decoder(Routed).decode


def partition_of(jurisdiction: str, partitions: int) -> int:
    return int.from_bytes(hashlib.blake2b(jurisdiction.encode(), digest_size=4).digest()) % partitions


async def prepare(settings: KafkaSettings, store: Store) -> int:
    """Create missing topics, and return over how many partitions jurisdictions are spread.

    That number is fixed when the topic is first used: if it changed, a jurisdiction's unread batches and
    its new ones would be in two partitions. Partitions that are added later stay empty.
    """
    topic = settings.topics.batches
    present = (await ensure_topics(settings))[topic]
    partitions = int(await asyncio.to_thread(fix_once, store, f"partitions/{topic}", str(present)))
    if present < partitions:
        raise InputError(
            f"the topic {topic} has {present} partitions, but the store was filled from {partitions}: "
            "add partitions, or name a new topic in `kafka.topics.batches`"
        )
    return partitions


class Recorder:
    """Appends to the order of record."""

    def __init__(self, producer: AIOKafkaProducer, settings: KafkaSettings, partitions: int) -> None:
        self._producer, self._topics, self._partitions = producer, settings.topics, partitions

    async def record(self, batches: Iterable[Batch]) -> None:
        """Return once Kafka has the batches, and a note of each rejection on the dead-letter topic."""
        send, sent = self._producer.send, []
        for batch in batches:
            key, partition = batch.jurisdiction.encode(), partition_of(batch.jurisdiction, self._partitions)
            for message in _messages(batch):
                sent.append(await send(self._topics.batches, message, key, partition))
            for rejection in batch.rejections:
                note = {
                    "stream": rejection.stream,
                    "reason": rejection.reason,
                    "position": rejection.position,
                }
                sent.append(await send(self._topics.dead_letter, msgspec.json.encode(note), key))
        await asyncio.gather(*sent)

    async def announce(self, message: Routed, everywhere: bool = True) -> None:
        packed = msgspec.json.encode(message)
        partitions = range(self._partitions if everywhere else 1)
        await asyncio.gather(
            *[await self._producer.send(self._topics.batches, packed, None, p) for p in partitions]
        )


def _messages(batch: Batch) -> Iterator[bytes]:
    """The batch as messages of a size that Kafka takes, in order."""
    message = msgspec.json.encode(Routed(batch.received or 0, batch))
    parts = {name: getattr(batch, name) for name in ("incidents", "supervision", "commands", "rejections")}
    count = sum(map(len, parts.values()))
    if len(message) <= BATCH_BYTES or count < 2:
        yield message
        return
    size = max(1, count * BATCH_BYTES * 4 // (len(message) * 5))
    empty = msgspec.structs.replace(batch, **{name: [] for name in parts})
    for name, items in parts.items():
        for start in range(0, len(items), size):
            yield from _messages(msgspec.structs.replace(empty, **{name: items[start : start + size]}))
