"""Delivery to one receiver. A notice leaves its queue only after the receiver has it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import takewhile

from msgspec.structs import replace

from alerts.delivery import pacing
from alerts.delivery.channels.channel import Channel, Refused, Undelivered
from alerts.delivery.notice import Notice
from alerts.delivery.settings import Receiver
from models.units import MINUTE, SECOND, from_days
from streams.alerting.desk import Desk
from streams.alerting.metrics import AlertMetrics
from streams.alerting.queue import Progress, Queue
from streams.stores.store import Store

log = logging.getLogger(__name__)

RETRY_REFUSED = 5 * MINUTE
RESTATE_GAP = SECOND
LARGEST_DIGEST = 1000
RUN = 50  # messages sent between two records of progress; a crash may repeat as many


class Courier:
    def __init__(
        self, name: str, receiver: Receiver, channel: Channel, store: Store, desk: Desk, metrics: AlertMetrics
    ) -> None:
        self.name, self.receiver, self.channel = name, receiver, channel
        self._store, self._desk, self._metrics = store, desk, metrics
        self._clock = desk.clock
        self._queue = Queue(store, name)
        self._restated = (0, 0, -1)  # when in full, when at all, and as of which change

    def step(self, allowed: Callable[[], bool] = lambda: True) -> int | None:
        """Do what is due. Returns when to step again at the latest; None if only news calls for it."""
        now = self._clock()
        progress = self._queue.progress()
        if now < progress.next_attempt:
            return progress.next_attempt
        requeue_at = progress.refused_since + RETRY_REFUSED if progress.refused_since else None
        if requeue_at and requeue_at <= now:
            self._queue.requeue(progress)
            return now
        digests = self.receiver.rate or self.receiver.group_wait
        if waiting := self._queue.waiting(
            progress, LARGEST_DIGEST if digests else max(RUN, self.channel.bulk)
        ):
            return self._deliver(progress, waiting, now, allowed)
        return min(filter(None, (requeue_at, self._restate(progress, now))), default=None)

    def _deliver(
        self, progress: Progress, waiting: list[Notice], now: int, allowed: Callable[[], bool]
    ) -> int:
        # 1. Give up on what is too old, so that a receiver that is gone for good does not fill the store.
        oldest = now - from_days(self._desk.policy.settings.give_up_days)
        if stale := len(list(takewhile(lambda notice: notice.at < oldest, waiting))):
            self._queue.advance(
                replace(progress, done=progress.done + stale, dropped=progress.dropped + stale)
            )
            self._metrics.dropped(self.name, stale)
            log.error("gave up on %d notices for the receiver %s", stale, self.name)
            return now
        # 2. Wait for the group and the rate limit.
        plan = pacing.plan(self.receiver, len(waiting), waiting[0].at, progress.rested, now)
        if now < plan.at:
            return plan.at
        if self.channel.present_state:
            self._desk.update_states(waiting)
        # 3. Nobody is told of something that a crash could still take back.
        self._store.sync()
        # 4. Send.
        size = len(waiting) if plan.digest else self.channel.bulk
        messages = [waiting[start : start + size] for start in range(0, len(waiting), size)]
        refused: list[Notice] = []
        for _ in range(RUN):
            if not (messages and allowed()):
                break
            notices = messages.pop(0)
            try:
                with _own_words():
                    self.channel.send(notices, self._clock())
            except Refused as refusal:
                if len(notices) > 1:  # too large together, or one of them is the trouble
                    messages[:0] = notices[: len(notices) // 2], notices[len(notices) // 2 :]
                    continue
                refused += notices
                progress = self._set_aside(progress, refusal)
            except Undelivered as failure:
                progress = self._failed(progress, failure)
                break
            else:
                progress = self._delivered(progress, notices)
        # 5. Record it last: a crash before this sends them again, under the same ids.
        self._queue.advance(progress, refused)
        return now

    def _restate(self, progress: Progress, now: int) -> int | None:
        """Keep a receiver that holds state, as Alertmanager does, in step with the desk."""
        period = self.channel.restate_every
        if period is None:
            return None
        in_full, at_all, number = self._restated
        due = at_all + RESTATE_GAP if number != self._desk.number else in_full + period
        if now < due:
            return due
        number = self._desk.number
        everything = now >= in_full + period or progress.failures > 0
        standing = self._desk.standing(self.name)
        self._store.sync()
        try:
            with _own_words():
                self.channel.restate(standing, now, everything)
        except Undelivered as failure:
            self._queue.advance(self._failed(progress, failure))
            return now
        if progress.failures:
            self._queue.advance(self._recovered(progress))
        self._restated = (now if everything else in_full, now, number)
        return now

    def _delivered(self, progress: Progress, notices: list[Notice]) -> Progress:
        now = self._clock()
        self._metrics.delivered(self.name, notices, now)
        return replace(
            self._recovered(progress),
            done=progress.done + len(notices),
            delivered=progress.delivered + len(notices),
            last_delivery=now,
            rested=pacing.after_message(self.receiver, progress.rested, now),
        )

    def _recovered(self, progress: Progress) -> Progress:
        if progress.failures:
            log.info("the receiver %s is back", self.name)
        return replace(progress, failures=0, failing_since=None, next_attempt=0)

    def _failed(self, progress: Progress, failure: Undelivered) -> Progress:
        now = self._clock()
        self._metrics.failed(self.name)
        if str(failure) != progress.last_error or not progress.failures:
            log.warning("cannot deliver to the receiver %s, and will keep trying: %s", self.name, failure)
        return replace(
            progress,
            failures=progress.failures + 1,
            failing_since=progress.failing_since or now,
            next_attempt=now + pacing.backoff(progress.failures + 1),
            last_error=str(failure),
            last_failure=now,
        )

    def _set_aside(self, progress: Progress, refusal: Refused) -> Progress:
        now = self._clock()
        self._metrics.failed(self.name)
        if not progress.refused:
            log.warning(
                "the receiver %s refused a notice, which will be offered again: %s", self.name, refusal
            )
        return replace(
            self._recovered(progress),
            done=progress.done + 1,
            refused=progress.refused + 1,
            refused_since=progress.refused_since or now,
            last_error=str(refusal),
            last_failure=now,
        )


@contextmanager
def _own_words() -> Iterator[None]:
    """A library's message may quote the receiver's address, so only the name of its error is kept."""
    try:
        yield
    except Undelivered:
        raise
    except Exception as error:
        raise Undelivered(type(error).__name__) from None
