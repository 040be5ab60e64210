"""A worker: takes its partitions' batches from Faust, processes them and commits them to the store."""

import asyncio
import logging
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from faust.types import TP
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from models.units import SECOND
from streams.checks import wall_clock
from streams.kafka.app import build_app
from streams.kafka.partition import Partition
from streams.kafka.settings import KafkaSettings
from streams.liveness import STALL_SECONDS
from streams.settings import MonitorSettings
from streams.stores.store import Conflict, Store, StoreUnavailable

log = logging.getLogger(__name__)

QUEUED_MESSAGES = 512
QUEUED_BYTES = 16 * 1024 * 1024  # as much as goes into one commit
GAP_SECONDS = 5
SECONDS_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Derailed(Exception):
    """The worker no longer knows where it stands. A fresh start from the store puts that right."""


class Worker:
    """Processing has a thread of its own, so that however long it takes, Kafka's heartbeats go on."""

    def __init__(
        self,
        store: Store,
        settings: MonitorSettings,
        kafka: KafkaSettings,
        partitions: int,
        registry: CollectorRegistry,
    ) -> None:
        self._store, self._settings, self._kafka, self._count = store, settings, kafka, partitions
        self._partitions: dict[int, Partition] = {}
        self._thread = ThreadPoolExecutor(1, "processor")
        self._waiting: list[tuple[int, int, bytes]] = []
        self._waiting_bytes = 0
        self._arrived, self._room = asyncio.Event(), asyncio.Event()
        self._store_down = False
        self._settled_at = time.monotonic()  # when the group was last seen not to be rebalancing
        self.app = build_app(kafka, self._claim, self._deliver)
        self._events = Counter("nearwatch_worker_events", "Events processed", registry=registry)
        self._delay = Histogram(
            "nearwatch_worker_delay_seconds",
            "From routing to commit",
            buckets=SECONDS_BUCKETS,
            registry=registry,
        )
        self._lag = Gauge(
            "nearwatch_worker_lag_batches", "Batches waiting for this worker", registry=registry
        )
        self._held = Gauge("nearwatch_worker_partitions", "Partitions that it holds", registry=registry)

    async def run(self) -> None:
        """Work until cancelled or `Derailed`."""
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self.app.start())
                tasks.create_task(self._commit_waiting())
                tasks.create_task(self._watch())
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            # Leaving the group in good order saves the others a session's wait.
            with suppress(Exception):
                await asyncio.wait_for(self.app.stop(), 5)

    def problem(self) -> str | None:
        if self._store_down:
            return "the store is not taking writes"
        moments = [self._settled_at, *(partition.moved_at for partition in list(self._partitions.values()))]
        if time.monotonic() - min(moments) > STALL_SECONDS:
            return f"nothing has come from Kafka for over {STALL_SECONDS} s"
        return None

    async def _claim(self, ranges: dict[int, tuple[int, int]]) -> dict[int, int]:
        def claim() -> dict[int, int]:
            topic = self._kafka.topics.batches
            self._partitions = {
                n: self._partitions.get(n) or Partition(self._store, self._settings, topic, n, self._count)
                for n in ranges
                if n < self._count
            }
            return {
                number: partition.claim(*ranges[number]) for number, partition in self._partitions.items()
            }

        starts = await asyncio.get_running_loop().run_in_executor(self._thread, claim)
        log.info("holding partitions %s", sorted(starts))
        return starts

    async def _deliver(self, partition: int, offset: int, value: bytes) -> None:
        while len(self._waiting) >= QUEUED_MESSAGES or self._waiting_bytes >= QUEUED_BYTES:
            self._room.clear()
            await self._room.wait()
        self._waiting.append((partition, offset, value))
        self._waiting_bytes += len(value)
        self._arrived.set()

    async def _commit_waiting(self) -> None:
        """Whatever came during the last commit goes into the next, so a backlog makes commits larger."""
        loop = asyncio.get_running_loop()
        while True:
            await self._arrived.wait()
            by_partition: defaultdict[int, list[tuple[int, bytes]]] = defaultdict(list)
            for number, offset, value in self._waiting:
                by_partition[number].append((offset, value))
            self._waiting, self._waiting_bytes = [], 0
            self._arrived.clear()
            self._room.set()
            for number, messages in by_partition.items():
                while not await loop.run_in_executor(self._thread, self._process, number, messages):
                    await asyncio.sleep(1)

    def _process(self, number: int, messages: list[tuple[int, bytes]]) -> bool:
        """False if the store is unavailable, and the same messages must be tried again."""
        partition = self._partitions.get(number)
        try:
            done = partition.process(messages) if partition else None
        except Conflict:
            raise Derailed(f"partition {number} has a new owner, or the store lost its last writes") from None
        except StoreUnavailable as error:
            if not self._store_down:
                log.error("cannot commit, and will keep trying: %s", error)
            self._store_down = True
            return False
        self._store_down = False
        if done:
            tally = done[0].tally
            self._events.inc(tally.accepted + tally.duplicates + tally.filtered)
            self._delay.observe((wall_clock() - done[1]) / SECOND)
        return True

    async def _watch(self) -> None:
        """Faust can crash, or stall in silence after a broker outage, without stopping the process."""
        while True:
            await asyncio.sleep(0.5)
            now = time.monotonic()
            if self.app.crashed:
                raise Derailed(f"Faust stopped: {self.app.crash_reason!r}")
            if self.app.started and not self.app.rebalancing:
                self._settled_at = now
                self._measure()
            for partition in list(self._partitions.values()):
                if self._store_down:
                    partition.moved_at = self._settled_at = now  # the wait is not Kafka's doing
                elif not self.app.rebalancing and now - (partition.gap_since or now) > GAP_SECONDS:
                    raise Derailed("messages were skipped")
            if not self._store_down and (problem := self.problem()):
                raise Derailed(problem)

    def _measure(self) -> None:
        topic, consumer = self._kafka.topics.batches, self.app.consumer
        assigned = consumer.assignment() if self._partitions else set()
        # With nothing assigned Faust does not seek, so nothing has told us to let go.
        self._partitions = held = {n: p for n, p in self._partitions.items() if TP(topic, n) in assigned}
        self._held.set(len(held))
        with suppress(AssertionError):  # aiokafka's word for "just revoked"
            ends = {number: consumer.highwater(TP(topic, number)) or 0 for number in held}
            self._lag.set(sum(max(0, ends[n] - (p.position.offset or 0)) for n, p in held.items()))
