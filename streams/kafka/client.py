"""Connections to Kafka, and its topics."""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.helpers import create_ssl_context
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from models.errors import InputError
from streams.kafka.settings import KafkaSettings
from streams.stores.store import StoreUnavailable

MAX_MESSAGE_BYTES = 4 * 1024 * 1024
WEEK_MS = 7 * 24 * 3600 * 1000
FEW_RECORDS = 1000

Fetched = dict[TopicPartition, list[ConsumerRecord]]


class KafkaUnavailable(StoreUnavailable):
    """Kafka is out of reach, or would not take a message."""


def tls_context(settings: KafkaSettings) -> ssl.SSLContext | None:
    if not settings.tls:
        return None
    try:
        return create_ssl_context(
            cafile=settings.ca_file, certfile=settings.cert_file, keyfile=settings.key_file
        )
    except OSError as error:
        raise InputError(f"cannot load Kafka's certificates: {error}") from None


def connection(settings: KafkaSettings) -> dict[str, Any]:
    """The keyword arguments that every aiokafka client takes."""
    transport = "SSL" if settings.tls else "PLAINTEXT"
    return {
        "bootstrap_servers": settings.servers,
        "client_id": "nearwatch",
        "security_protocol": f"SASL_{transport}" if settings.sasl_mechanism else transport,
        "ssl_context": tls_context(settings),
        "sasl_mechanism": settings.sasl_mechanism or "PLAIN",
        "sasl_plain_username": settings.username,
        "sasl_plain_password": settings.password,
    }


@asynccontextmanager
async def connected(client: Any, settings: KafkaSettings) -> AsyncIterator[Any]:
    """Start an aiokafka client for the length of a block. Kafka's errors become `KafkaUnavailable`."""
    try:
        await client.start()
        yield client
    except errors.KafkaError as error:
        raise KafkaUnavailable(f"Kafka at {settings.servers}: {error}") from error
    finally:
        # A producer that cannot reach its broker would wait for ever to flush.
        with suppress(TimeoutError, errors.KafkaError):
            await asyncio.wait_for(
                client.close() if isinstance(client, AIOKafkaAdminClient) else client.stop(), 5
            )


async def paced(consumer: AIOKafkaConsumer, linger: float, most: int) -> AsyncIterator[Fetched]:
    """Records as they come, but no more often than each `linger` seconds unless there is a backlog.

    Each batch costs every later stage about a millisecond, so a busy feed is quicker in fewer of them.
    """
    while True:
        fetched = await consumer.getmany(timeout_ms=1000, max_records=most)
        again = time.monotonic() + linger
        if 0 < sum(map(len, fetched.values())) < FEW_RECORDS:
            consumer.pause(*consumer.assignment())  # or it would fetch the very next record by itself
        yield fetched
        if consumer.paused():
            await asyncio.sleep(again - time.monotonic())
            consumer.resume(*consumer.paused())


def new_producer(settings: KafkaSettings) -> AIOKafkaProducer:
    """A producer whose messages are acknowledged by every in-sync replica, and stay in order when retried."""
    return AIOKafkaProducer(
        **connection(settings),
        acks="all",
        enable_idempotence=True,
        max_request_size=MAX_MESSAGE_BYTES,
        max_batch_size=512 * 1024,
    )


async def ensure_topics(settings: KafkaSettings, *names: str) -> dict[str, int]:
    """Create the topics that are missing; by default, all of nearwatch's. Returns their partition counts."""
    names = names or tuple(getattr(settings.topics, field) for field in settings.topics.__struct_fields__)
    async with connected(AIOKafkaAdminClient(**connection(settings)), settings) as admin:
        if missing := sorted(set(names) - set(await admin.list_topics())):
            replication = settings.replication or min(3, len((await admin.describe_cluster())["brokers"]))
            created = await admin.create_topics([_new_topic(settings, name, replication) for name in missing])
            for name, code, *_ in created.topic_errors:
                if code not in (0, errors.TopicAlreadyExistsError.errno):
                    raise InputError(f"cannot create the topic {name}: {errors.for_code(code).__name__}")
        return await _partition_counts(admin, names)


def _new_topic(settings: KafkaSettings, name: str, replication: int) -> NewTopic:
    config = {"min.insync.replicas": str(min(2, replication))}
    if name == settings.topics.batches:
        config |= {"max.message.bytes": str(MAX_MESSAGE_BYTES), "retention.ms": str(WEEK_MS)}
    return NewTopic(name, settings.partitions, replication, topic_configs=config)


@retry(
    retry=retry_if_exception_type(errors.KafkaError),
    wait=wait_fixed(0.1),
    stop=stop_after_delay(20),
    reraise=True,
)
async def _partition_counts(admin: AIOKafkaAdminClient, names: tuple[str, ...]) -> dict[str, int]:
    """A new topic takes a moment to reach every broker's metadata."""
    topics = await admin.describe_topics(list(names))
    for topic in topics:
        if topic["error_code"]:
            raise errors.for_code(topic["error_code"])(topic["topic"])
    return {topic["topic"]: len(topic["partitions"]) for topic in topics}
