"""Alerting as a running service: one thread tends the desk, and each receiver has a thread of its own."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from prometheus_client import Metric

from alerts.delivery.notice import Notice, trial
from alerts.delivery.settings import FEED, AlertingSettings, Receiver
from models.units import SECOND
from streams.alerting.clerk import Policy
from streams.alerting.connect import open_channel
from streams.alerting.courier import Courier
from streams.alerting.desk import Desk, NotFound
from streams.alerting.lease import Lease
from streams.alerting.metrics import AlertMetrics, desk_gauges, queue_gauges
from streams.alerting.queue import Queue, ReceiverStatus
from streams.checks import wall_clock
from streams.kafka.settings import KafkaSettings
from streams.stores.store import Conflict, Store, StoreUnavailable

log = logging.getLogger(__name__)

# All in seconds.
POLL = 0.005  # for the outbox, which workers in other processes write to
ROUND = 0.2  # for timers, the lease and what other servers have done
PAUSE = 0.5  # after an error
STALLED = 30


class Alerting:
    def __init__(
        self,
        store: Store,
        settings: AlertingSettings,
        kafka: KafkaSettings,
        console_url: str,
        clock: Callable[[], int] = wall_clock,
    ) -> None:
        receivers = dict(settings.receivers)
        if kafka.servers and settings.kafka_feed:
            receivers[FEED] = Receiver(type="kafka", topic=kafka.topics.alerts)
        beats_at = None
        if settings.beats:
            from alerts.delivery.beats import Beats

            beats_at = Beats(settings.beats, settings.beat_name).at
        self._store = store
        self._counters = counters = AlertMetrics(receivers)
        self.desk = Desk(store, Policy(settings, console_url, FEED in receivers, beats_at), counters, clock)
        self.desk.on_change = self._announce
        self.couriers = [
            Courier(name, receiver, open_channel(name, receiver, kafka), store, self.desk, counters)
            for name, receiver in receivers.items()
        ]
        self.metrics = self  # a Prometheus collector
        self._lease = Lease(store)
        self._bells = [threading.Event() for _ in self.couriers]
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._listeners: set[Callable[[], object]] = set()
        self._tended = time.monotonic()

    def start(self) -> "Alerting":
        self._threads = [threading.Thread(target=self._tend, name="alert-desk", daemon=True)]
        for courier, bell in zip(self.couriers, self._bells, strict=True):
            name = f"alert-{courier.name}"
            self._threads.append(
                threading.Thread(target=self._carry, args=(courier, bell), name=name, daemon=True)
            )
        for thread in self._threads:
            thread.start()
        return self

    def stop(self) -> None:
        """A send that hangs is not waited for. Its notice is still queued, and goes after the next start."""
        self._stopping.set()
        for bell in (self._wake, *self._bells):
            bell.set()
        deadline = time.monotonic() + 2
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        with suppress(StoreUnavailable):
            self._lease.release()

    __enter__ = start

    def __exit__(self, *_: object) -> None:
        self.stop()

    def wake(self) -> None:
        """Look at the outbox now."""
        self._wake.set()

    async def changed(self, after: int) -> None:
        """Return once the desk's last change is not `after`."""
        loop, event = asyncio.get_running_loop(), asyncio.Event()

        def listener() -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(event.set)

        self._listeners.add(listener)
        try:
            while self.desk.number == after:
                await event.wait()
                event.clear()
        finally:
            self._listeners.discard(listener)

    def problem(self) -> str | None:
        """A receiver that is down is no problem of this server's: restarting it would not help."""
        idle = time.monotonic() - self._tended
        return f"alerts have not been taken over for {idle:.0f} s" if idle > STALLED else None

    def receivers(self) -> list[ReceiverStatus]:
        return [Queue(self._store, courier.name).status(courier.receiver.type) for courier in self.couriers]

    def send_test(self, name: str) -> Notice:
        if name not in self.desk.policy.settings.receivers:
            raise NotFound("the settings have no such receiver")
        notice = trial(self.desk.policy.console_url, self.desk.clock())
        Queue(self._store, name).add(notice)
        self._announce()
        return notice

    def collect(self) -> Iterator[Metric]:
        yield from self._counters.collect()
        with suppress(StoreUnavailable):
            yield from queue_gauges(self.desk.backlog(), self.receivers())
            yield from desk_gauges(*self.desk.census())

    def _announce(self) -> None:
        for bell in self._bells:
            bell.set()
        for listener in self._listeners.copy():
            listener()

    def _tend(self) -> None:
        next_round = 0.0
        trouble = _Trouble("the alert desk")
        while not self._stopping.is_set():
            self._wake.clear()
            try:
                if (now := time.monotonic()) >= next_round:
                    self._tend_lease()
                    self.desk.catch_up()
                    self._tended, next_round = time.monotonic(), now + ROUND
                elif self.desk.behind():
                    self.desk.catch_up()
                trouble.over()
            except Exception as error:
                trouble.met(error)
                self._stopping.wait(PAUSE)
            # The server that delivers should be the first to see an alert, so the others look less often.
            self._wake.wait(POLL if self._lease.held() or not self.couriers else ROUND)

    def _tend_lease(self) -> None:
        if self.couriers:
            held = self._lease.held()
            self._lease.tend()
            if self._lease.held() and not held:
                self._announce()

    def _carry(self, courier: Courier, bell: threading.Event) -> None:
        def allowed() -> bool:
            return self._lease.held() and not self._stopping.is_set()

        trouble = _Trouble(f"delivery to {courier.name}")
        with suppress(Exception):  # the first send tries again, and reports
            courier.channel.prepare()
        while not self._stopping.is_set():
            bell.clear()
            try:
                again = courier.step(allowed) if allowed() else None
                trouble.over()
            except Conflict:
                continue  # another server had the lease for a moment
            except Exception as error:
                trouble.met(error)
                self._stopping.wait(PAUSE)
                continue
            # Looking again every few seconds covers a wall clock that is set back or forward.
            bell.wait(5 if again is None else min(5, (again - self.desk.clock()) / SECOND))
        courier.channel.close()


class _Trouble:
    """Logs an outage once, however often the work is retried."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._last: type[Exception] | None = None

    def met(self, error: Exception) -> None:
        if type(error) is not self._last:
            self._last = type(error)
            if isinstance(error, StoreUnavailable):
                log.warning("%s is waiting for the store: %s", self._what, error)
            else:
                log.error("%s failed, and will be tried again", self._what, exc_info=error)

    def over(self) -> None:
        if self._last:
            log.info("%s works again", self._what)
            self._last = None
