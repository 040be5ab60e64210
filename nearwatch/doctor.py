"""Checks of a deployment's connections and safety settings."""

import asyncio
from collections.abc import Iterator
from typing import Literal, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient

from models.errors import InputError
from models.units import SECOND
from nearwatch.settings import Settings
from streams.checks import wall_clock
from streams.kafka.client import connected, connection
from streams.kafka.settings import KafkaSettings
from streams.liveness import STALL_SECONDS
from streams.positions import Position, position_key, positions
from streams.stores.connect import META, open_store
from streams.stores.redis import RedisStore
from streams.stores.store import Store, StoreUnavailable

NEARLY_FULL = 0.8


class Finding(NamedTuple):
    check: str
    result: Literal["ok", "warning", "failed"]
    detail: str


def examine(settings: Settings) -> list[Finding]:
    findings, store = [Finding("settings", "ok", "every key is known and in range")], None
    try:
        store = open_store(settings.redis, settings.data_dir, create=False)
        findings += _store(store)
    except (InputError, StoreUnavailable) as error:
        findings.append(Finding("store", "failed", str(error)))
    if settings.kafka.servers:
        try:
            findings += asyncio.run(_kafka(settings.kafka, store))
        except (InputError, StoreUnavailable) as error:
            findings.append(Finding("kafka", "failed", str(error)))
    return findings


def _store(store: Store) -> Iterator[Finding]:
    if not isinstance(store, RedisStore):
        yield Finding("store", "ok", "the embedded store opens, and is in a format that this version reads")
        return
    yield Finding("store", "ok", "Redis answers, keeps an append-only file and never evicts keys")
    if store.syncs_at_once:
        yield Finding("persistence", "ok", "every commit is forced to disk")
    else:
        slow = (
            "HTTP replies and alerts wait over a second for Redis to reach the disk: set `appendfsync always`"
        )
        yield Finding("persistence", "warning", slow)
    used, limit = store.memory()
    detail = f"Redis uses {used / 1e6:,.0f} MB" + (
        f" of {limit / 1e6:,.0f} MB" if limit else ", with no limit set"
    )
    yield Finding("memory", "warning" if 0 < limit * NEARLY_FULL < used else "ok", detail)


async def _kafka(kafka: KafkaSettings, store: Store | None) -> list[Finding]:
    wanted = {getattr(kafka.topics, field) for field in kafka.topics.__struct_fields__}
    async with connected(AIOKafkaAdminClient(**connection(kafka)), kafka) as admin:
        brokers = len((await admin.describe_cluster())["brokers"])
        topics = {t["topic"]: t["partitions"] for t in await admin.describe_topics() if t["topic"] in wanted}
    findings = [Finding("kafka", "ok", f"{brokers} broker{'s answer' if brokers > 1 else ' answers'}")]
    for name in sorted(wanted):
        if name not in topics:
            findings.append(
                Finding(f"topic {name}", "warning", "missing; it is created when a worker starts")
            )
        elif any(partition["leader"] < 0 for partition in topics[name]):
            findings.append(Finding(f"topic {name}", "failed", "a partition has no leader"))
        else:
            copies = min(len(partition["isr"]) for partition in topics[name])
            detail = f"{len(topics[name])} partitions, each held in full by {copies} of the brokers"
            findings.append(
                Finding(f"topic {name}", "ok" if copies >= min(2, brokers) else "warning", detail)
            )
    if store and kafka.topics.batches in topics:
        findings += await _progress(kafka, store, len(topics[kafka.topics.batches]))
    return findings


async def _progress(kafka: KafkaSettings, store: Store, present: int) -> list[Finding]:
    topic, known = kafka.topics.batches, positions(store)
    count = int(store.get(META, f"partitions/{topic}") or present)
    if count > present:
        return [
            Finding("partitions", "failed", f"{topic} has {present}, but the store was filled from {count}")
        ]
    async with connected(AIOKafkaConsumer(**connection(kafka)), kafka) as consumer:
        earliest = await consumer.beginning_offsets([TopicPartition(topic, n) for n in range(count)])
    pairs = [(known.get(position_key(*source), Position()), first) for source, first in earliest.items()]
    lost = sum(p.lost + (0 if p.offset is None else max(0, first - p.offset)) for p, first in pairs)
    idle = sum(wall_clock() - position.committed > STALL_SECONDS * SECOND for position, _ in pairs)
    return [
        Finding(
            "retention",
            "failed",
            f"DATA LOST: Kafka deleted {lost:,} messages unread; send that period again",
        )
        if lost
        else Finding("retention", "ok", "Kafka has deleted nothing unread"),
        Finding(
            "workers", "failed" if idle else "ok", f"{count - idle} of {count} partitions are being processed"
        ),
    ]
