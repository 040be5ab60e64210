"""Alerts on a Kafka topic: one JSON message for each notice, keyed by the alert's id."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack

import msgspec
from aiokafka import AIOKafkaProducer, errors

from alerts.delivery.channels.channel import Channel, Refused, Undelivered
from alerts.delivery.notice import Notice
from alerts.delivery.settings import Receiver
from models.errors import InputError
from streams.kafka.client import KafkaUnavailable, connected, ensure_topics, new_producer
from streams.kafka.settings import KafkaSettings


class Topic(Channel):
    """Runs an event loop of its own, in whichever one thread uses it."""

    bulk = 500

    def __init__(self, receiver: Receiver, kafka: KafkaSettings) -> None:
        topics = kafka.topics
        if not kafka.servers:
            raise InputError("Kafka is not configured; give --kafka or set kafka.servers")
        if not receiver.topic:
            raise InputError("`topic` is missing")
        if receiver.topic in (topics.incidents, topics.supervision, topics.batches, topics.dead_letter):
            raise InputError(f"the topic {receiver.topic} has another use")
        self._kafka, self._topic, self._timeout = kafka, receiver.topic, receiver.timeout
        self._runner = asyncio.Runner()
        self._connection = AsyncExitStack()
        self._producer: AIOKafkaProducer | None = None

    def prepare(self) -> None:
        self.send([], 0)

    def send(self, notices: Sequence[Notice], now: int) -> None:
        try:
            self._runner.run(asyncio.wait_for(self._send(notices), self._timeout))
        except (errors.KafkaError, KafkaUnavailable, InputError, OSError) as error:
            # A producer that has failed goes on retrying in the background until its loop is closed.
            self.close()
            self._runner, self._producer = asyncio.Runner(), None
            if isinstance(error, errors.MessageSizeTooLargeError):
                raise Refused("the alert is too large for the topic") from None
            raise Undelivered(str(error) if isinstance(error, InputError) else type(error).__name__) from None

    async def _send(self, notices: Sequence[Notice]) -> None:
        producer = self._producer or await self._connect()
        acknowledgements = [
            await producer.send(self._topic, msgspec.json.encode(notice.alert), notice.alert.id.encode())
            for notice in notices
        ]
        await asyncio.gather(*acknowledgements)

    async def _connect(self) -> AIOKafkaProducer:
        await ensure_topics(self._kafka, self._topic)
        producer = await self._connection.enter_async_context(
            connected(new_producer(self._kafka), self._kafka)
        )
        await producer.partitions_for(self._topic)
        self._producer = producer
        return producer

    def close(self) -> None:
        with self._runner:
            self._runner.run(self._connection.aclose())
