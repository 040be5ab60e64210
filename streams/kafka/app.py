"""The Faust app that reads the order of record. It is told where to start, and commits no offsets."""

import tempfile
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import faust
from faust.transport.drivers import aiokafka as driver
from faust.types import TP

from streams.kafka.client import MAX_MESSAGE_BYTES, tls_context
from streams.kafka.settings import KafkaSettings

# Given each assigned partition's earliest and end offsets, says where to read from.
Claim = Callable[[dict[int, tuple[int, int]]], Awaitable[dict[int, int]]]
# Takes a message's partition, offset and value. It must not raise: Faust would pass over the message.
Deliver = Callable[[int, int, bytes], Awaitable[None]]


def plain_app(settings: KafkaSettings, name: str, **options: Any) -> faust.App:
    """A Faust app with no web server, leader topic or data folder."""
    context = tls_context(settings)
    credentials: Any = faust.SSLCredentials(context) if context else None
    if settings.sasl_mechanism:
        credentials = faust.SASLCredentials(
            username=settings.username,
            password=settings.password,
            ssl_context=context,
            mechanism=settings.sasl_mechanism,
        )
    return _App(
        name,
        broker=[f"kafka://{server.strip()}" for server in (settings.servers or "").split(",")],
        broker_credentials=credentials,
        broker_session_timeout=settings.session_timeout,
        broker_heartbeat_interval=settings.session_timeout / 10,
        broker_request_timeout=max(40.0, settings.session_timeout),
        consumer_auto_offset_reset="earliest",
        datadir=tempfile.gettempdir(),
        tabledir=tempfile.gettempdir(),
        table_standby_replicas=0,  # which selects Kafka's round-robin assignor
        topic_allow_declare=False,
        topic_disable_leader=True,
        stream_recovery_delay=0.0,
        web_enabled=False,
        **options,
    )


class _App(faust.App):
    def _create_directories(self) -> None:
        """There are no tables to keep."""


def build_app(settings: KafkaSettings, claim: Claim, deliver: Deliver) -> faust.App:
    class Consumer(driver.Consumer):
        async def seek_to_committed(self) -> Mapping[TP, int]:
            """Faust calls this last in a rebalance, so a seek made anywhere else would be undone."""
            assigned = sorted(self.assignment())
            earliest, end = await self.earliest_offsets(*assigned), await self.highwaters(*assigned)
            starts = await claim({tp.partition: (earliest[tp], end[tp]) for tp in assigned})
            offsets = {tp: starts.get(tp.partition, end[tp]) for tp in assigned}
            await self.seek_wait(offsets)
            return offsets

    app = plain_app(
        settings,
        f"{settings.group}-workers",
        consumer_max_fetch_size=MAX_MESSAGE_BYTES,
        stream_buffer_maxsize=16,
        stream_wait_empty=False,
    )
    app.transport.Consumer = Consumer  # type: ignore[misc]

    @app.agent(app.topic(settings.topics.batches, value_serializer="raw", key_serializer="raw", acks=False))
    async def batches(stream: faust.StreamT[bytes]) -> None:
        async for event in stream.events():
            await deliver(event.message.partition, event.message.offset, event.message.value or b"")

    return app
