"""The router: checks the input topics' messages and records them as batches, keyed by jurisdiction.

Producers cannot be trusted to key by jurisdiction, and one split over two workers would get wrong hotspots.
After a crash some messages are routed twice, which changes nothing: the processor knows them as duplicates.
"""

import asyncio
import ctypes
import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition, errors

from streams.batching import by_jurisdiction
from streams.checks import Gate, wall_clock
from streams.events import Batch, Stream, Tick
from streams.kafka.client import MAX_MESSAGE_BYTES, connected, connection, new_producer, paced
from streams.kafka.record import Recorder, Routed
from streams.kafka.sending import BACKFILL_HEADER
from streams.kafka.settings import KafkaSettings
from streams.liveness import TICK_SECONDS
from streams.settings import Zones

log = logging.getLogger(__name__)

RECORDS_AT_ONCE = 25_000
COMMIT_SECONDS = 0.5


class RouterGauges(ctypes.Structure):
    """What the router's process shares with its worker."""

    _fields_ = (("lag", ctypes.c_int64), ("alive_at", ctypes.c_double))


class Router(ConsumerRebalanceListener):
    def __init__(self, settings: KafkaSettings, zones: Zones, partitions: int, gauges: RouterGauges) -> None:
        self._settings, self._zones, self._partitions, self._gauges = settings, zones, partitions, gauges
        topics = settings.topics
        self._streams: dict[str, Stream] = {topics.incidents: "incidents", topics.supervision: "supervision"}
        self._routed: dict[TopicPartition, int] = {}  # offsets not yet committed

    async def run(self) -> None:
        """Route until cancelled. On an error it stops; its successor resumes from the committed offsets."""
        settings = self._settings
        session_ms = int(settings.session_timeout * 1000)
        consumer = self._consumer = AIOKafkaConsumer(
            **connection(settings),
            group_id=f"{settings.group}-router",
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=session_ms // 10,
            max_partition_fetch_bytes=MAX_MESSAGE_BYTES,
            metadata_max_age_ms=30_000,
        )
        consumer.subscribe(list(self._streams), listener=self)
        async with connected(new_producer(settings), settings) as producer:
            self._recorder = Recorder(producer, settings, self._partitions)
            async with connected(consumer, settings), asyncio.TaskGroup() as tasks:
                tasks.create_task(self._route())
                tasks.create_task(self._keep_time())

    async def _route(self) -> None:
        async for fetched in paced(self._consumer, self._settings.linger, RECORDS_AT_ONCE):
            wall = wall_clock()
            await self._recorder.record(
                batch for source, records in fetched.items() for batch in self._batches(source, records, wall)
            )
            self._routed.update((source, records[-1].offset + 1) for source, records in fetched.items())
            self._gauges.alive_at = time.monotonic()

    def _batches(self, source: TopicPartition, records: list[ConsumerRecord], wall: int) -> Iterator[Batch]:
        gate = Gate(self._streams[source.topic], self._zones, wall)
        for backfill, run in groupby(records, _is_backfill):
            own = list(run)
            events, rejections = gate.read(
                [record.value for record in own],
                lambda index: f"{source.topic}/{source.partition}/{own[index].offset}",  # noqa: B023
            )
            yield from by_jurisdiction(gate.stream, events, rejections, wall, backfill)

    async def _keep_time(self) -> None:
        """Commit offsets; and, in the one router that holds the first partition, send the ticks."""
        ticked, caught_up = time.monotonic(), False
        while True:
            await asyncio.sleep(COMMIT_SECONDS)
            await self._commit()
            self._gauges.lag = await self._lag()
            caught_up |= self._gauges.lag < RECORDS_AT_ONCE
            if time.monotonic() - ticked >= TICK_SECONDS:
                if TopicPartition(self._settings.topics.incidents, 0) in self._consumer.assignment():
                    # A feed whose events are waiting in the backlog is not quiet, so time does not run on.
                    wall = wall_clock()
                    await self._recorder.announce(Routed(wall, tick=Tick(wall) if caught_up else None))
                ticked, caught_up = time.monotonic(), False

    async def _lag(self) -> int:
        lag = 0
        with suppress(errors.IllegalStateError, AssertionError):  # aiokafka's two words for "just revoked"
            for source in self._consumer.assignment():
                lag += max(0, (self._consumer.highwater(source) or 0) - await self._consumer.position(source))
        return lag

    async def _commit(self) -> None:
        assigned = self._consumer.assignment()
        routed, self._routed = self._routed, {}
        if offsets := {source: offset for source, offset in routed.items() if source in assigned}:
            with suppress(errors.CommitFailedError, errors.IllegalStateError):  # the group moved on
                await self._consumer.commit(offsets)

    async def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        await self._commit()

    async def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        """Kafka's clients skip deleted messages in silence, so look for any."""
        earliest = await self._consumer.beginning_offsets(list(assigned)) if assigned else {}
        for source, first in earliest.items():
            committed = await self._consumer.committed(source)
            if committed is not None and committed < first:
                log.critical(
                    "DATA LOST: Kafka deleted %d unread messages of %s/%d", first - committed, *source
                )
                await self._recorder.announce(Routed(wall_clock(), lost=first - committed), everywhere=False)
                self._routed[source] = first


def _is_backfill(record: ConsumerRecord) -> bool:
    return bool(record.headers) and (BACKFILL_HEADER, b"true") in record.headers
