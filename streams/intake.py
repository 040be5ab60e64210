"""Where the server hands over what it was sent."""

import asyncio
import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from streams.checks import wall_clock
from streams.events import Batch, Tick
from streams.liveness import STALL_SECONDS, TICK_SECONDS
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.store import Conflict, Store, StoreUnavailable
from streams.warming import rehearse

log = logging.getLogger(__name__)


class Intake(Protocol):
    async def submit(self, batches: Sequence[Batch]) -> None:
        """Return once the batches are durable, or raise `StoreUnavailable`."""

    async def run(self) -> None:
        """Background work, until cancelled."""

    def problem(self) -> str | None:
        """Why processing has stalled, if it has. It may block, and it names nothing personal."""


class EmbeddedIntake:
    """Processes events in this process. Requests that arrive during a commit share the next one."""

    def __init__(self, store: Store, settings: MonitorSettings) -> None:
        self._store = store
        self._processor = Processor(store, settings)
        self._thread = ThreadPoolExecutor(1, "processor")
        self._waiting: list[tuple[Sequence[Batch | Tick], asyncio.Future[None]]] = []
        self._draining: asyncio.Task[None] | None = None
        self._committed = time.monotonic()
        self._failure: str | None = None

    async def submit(self, batches: Sequence[Batch]) -> None:
        await self._commit(batches)
        await asyncio.to_thread(self._store.sync)

    async def run(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, rehearse)
        while True:
            try:
                await self._commit([Tick(wall_clock())])
            except StoreUnavailable as error:
                log.warning("cannot commit: %s", error)
            await asyncio.sleep(TICK_SECONDS)

    def problem(self) -> str | None:
        if time.monotonic() - self._committed > STALL_SECONDS:
            return f"nothing has been committed for over {STALL_SECONDS} s"
        return self._failure

    async def _commit(self, inputs: Sequence[Batch | Tick]) -> None:
        done = asyncio.get_running_loop().create_future()
        self._waiting.append((inputs, done))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        await done

    async def _drain(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting, []
            inputs = [item for items, _ in group for item in items]
            work = asyncio.get_running_loop().run_in_executor(self._thread, self._process, inputs)
            (error,) = await asyncio.gather(work, return_exceptions=True)
            for _, done in group:
                if not done.cancelled():
                    done.set_exception(error) if error else done.set_result(None)

    def _process(self, inputs: list[Batch | Tick]) -> None:
        try:
            try:
                self._processor.process(inputs)
            except Conflict:
                # Another process wrote, or the store lost its last writes. The processor has reloaded.
                self._processor.process(inputs)
        except (Conflict, StoreUnavailable) as error:
            self._failure = "the store is not taking writes"
            if isinstance(error, Conflict):
                raise StoreUnavailable("another process is writing to the same jurisdiction") from None
            raise
        self._committed, self._failure = time.monotonic(), None
