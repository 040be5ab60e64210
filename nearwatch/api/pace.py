"""Keeps repeated work to a share of the time."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

# What it costs to check a caller and hand over a finished reply.
_SECONDS_PER_REPLY, _SECONDS_PER_BYTE = 2e-3, 2e-9

T = TypeVar("T")


class Pace:
    """Says how long to wait before work that can be put off, given what such work has lately cost.

    `burst` seconds of work need no wait, so a small or quiet deployment never waits at all.
    Nothing waits for longer than `patience` seconds after the last `resume`, whatever it costs.

    >>> pace = Pace(share=0.1, burst=1, patience=30, clock=lambda: 0.0)
    >>> pace.spend(1), pace.wait(), pace.spend(0.5), pace.wait(), pace.spend(100), pace.wait()
    (None, 0.0, None, 5.0, None, 30.0)
    """

    def __init__(
        self, share: float, burst: float, patience: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._share = share
        self._credit = burst / share
        self._patience = patience
        self._clock = clock
        self._resumed = clock()
        self._ready = self._resumed - self._credit

    def spend(self, seconds: float) -> None:
        now = self._clock()
        ready = max(self._ready, now - self._credit) + seconds / self._share
        self._ready = min(ready, now + self._patience)

    def spend_on_reply(self, size: int) -> None:
        self.spend(_SECONDS_PER_REPLY + size * _SECONDS_PER_BYTE)

    async def run(self, work: Callable[[], T]) -> T:
        """Do work in a thread, and spend the processor time that it took."""

        def timed() -> tuple[T, float]:
            start = time.thread_time()
            return work(), time.thread_time() - start

        result, seconds = await asyncio.to_thread(timed)
        self.spend(seconds)
        return result

    def wait(self) -> float:
        return max(0.0, min(self._ready, self._resumed + self._patience) - self._clock())

    def resume(self) -> None:
        """The work that was put off is starting."""
        self._resumed = self._clock()
