"""The server's intake when workers do the processing: batches go straight into the order of record."""

import asyncio
from collections.abc import Sequence

from aiokafka import errors

from models.units import SECOND
from streams.checks import wall_clock
from streams.events import Batch
from streams.kafka.client import KafkaUnavailable, connected, new_producer
from streams.kafka.record import Recorder, prepare
from streams.kafka.settings import KafkaSettings
from streams.liveness import STALL_SECONDS
from streams.positions import position_key, positions
from streams.stores.store import Store, StoreUnavailable

PATIENCE = 30  # seconds for Kafka to acknowledge


class KafkaIntake:
    def __init__(self, store: Store, settings: KafkaSettings) -> None:
        self._store, self._settings = store, settings
        self._started = wall_clock()
        self._partitions = 0
        self._connected, self._broken = asyncio.Event(), asyncio.Event()

    async def submit(self, batches: Sequence[Batch]) -> None:
        try:
            async with asyncio.timeout(PATIENCE):
                await self._connected.wait()
                await self._recorder.record(batches)
        except (TimeoutError, errors.KafkaError) as error:
            self._broken.set()
            raise KafkaUnavailable("Kafka did not acknowledge the events") from error

    async def run(self) -> None:
        """Hold a producer, and replace it after a failure, which can leave one unusable.

        Raises if Kafka cannot be reached at the start; later outages are waited out.
        """
        self._partitions = await prepare(self._settings, self._store)
        while True:
            try:
                async with connected(new_producer(self._settings), self._settings) as producer:
                    self._recorder = Recorder(producer, self._settings, self._partitions)
                    self._broken.clear()
                    self._connected.set()
                    await self._broken.wait()
                    self._connected.clear()
            except KafkaUnavailable:
                await asyncio.sleep(1)

    def problem(self) -> str | None:
        """Ticks reach every partition, so one that has not moved lately has no working router or worker."""
        try:
            known = positions(self._store)
        except StoreUnavailable:
            return "the store is out of reach"
        keys = [position_key(self._settings.topics.batches, number) for number in range(self._partitions)]
        moved = [known[key].committed if key in known else self._started for key in keys]
        if stalled := sum(wall_clock() - moment > STALL_SECONDS * SECOND for moment in moved):
            return f"{stalled} of {len(keys)} partitions have not been processed for over {STALL_SECONDS} s"
        return None
