"""A receiver's notices in the store. Each receiver has its own log, so a dead one holds up no other."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from alerts.delivery.notice import Notice
from models.units import to_datetime
from streams.stores.store import Commit, Store

PROGRESS = "alert-receivers"

_notice = msgspec.json.Decoder(Notice).decode


def queue_of(receiver: str) -> str:
    return f"alert-queue:{receiver}"


class Progress(msgspec.Struct, frozen=True, omit_defaults=True):
    done: int = 0  # the last entry of the queue that has been dealt with
    rested: int = 0  # the rate limit's state
    delivered: int = 0
    dropped: int = 0
    last_delivery: int | None = None
    failures: int = 0  # in a row
    failing_since: int | None = None
    next_attempt: int = 0
    last_error: str | None = None
    last_failure: int | None = None
    refused: int = 0  # notices that are set aside
    refused_since: int | None = None


class ReceiverStatus(msgspec.Struct):
    """A receiver as people are shown it: no address, and errors in our own words."""

    name: str
    type: str
    waiting: int
    refused: int
    delivered: int
    dropped: int
    failures: int
    oldest_waiting: datetime | None
    last_delivery: datetime | None
    failing_since: datetime | None
    next_attempt: datetime | None
    last_failure: datetime | None
    last_error: str | None


class Queue:
    def __init__(self, store: Store, receiver: str) -> None:
        self._store = store
        self._receiver = receiver
        self._log = queue_of(receiver)
        self._aside = f"alert-refused:{receiver}"
        self._stored: bytes | None = None

    def progress(self) -> Progress:
        """Where delivery stands. The next `advance` holds only if this is still so."""
        self._stored = self._store.get(PROGRESS, self._receiver)
        return msgspec.json.decode(self._stored, type=Progress) if self._stored else Progress()

    def waiting(self, progress: Progress, limit: int) -> list[Notice]:
        """The oldest notices. Their entries are numbered on from `progress.done`."""
        return [_notice(entry) for _, entry in self._store.read(self._log, progress.done, limit)]

    def status(self, channel_type: str) -> ReceiverStatus:
        progress = self.progress()
        oldest = next((notice.at for notice in self.waiting(progress, 1)), None)
        times = (
            oldest,
            progress.last_delivery,
            progress.failing_since,
            progress.next_attempt,
            progress.last_failure,
        )
        oldest_waiting, last_delivery, failing_since, next_attempt, last_failure = (
            to_datetime(time) if time else None for time in times
        )
        return ReceiverStatus(
            name=self._receiver,
            type=channel_type,
            waiting=self._store.last(self._log) - progress.done + progress.refused,
            refused=progress.refused,
            delivered=progress.delivered,
            dropped=progress.dropped,
            failures=progress.failures,
            oldest_waiting=oldest_waiting,
            last_delivery=last_delivery,
            failing_since=failing_since,
            next_attempt=next_attempt,
            last_failure=last_failure,
            last_error=progress.last_error,
        )

    def add(self, notice: Notice) -> None:
        commit = Commit()
        commit.append(self._log, msgspec.json.encode(notice))
        self._store.commit(commit)

    def advance(self, progress: Progress, set_aside: Sequence[Notice] = ()) -> None:
        commit = Commit()
        commit.trim(self._log, progress.done)
        for notice in set_aside:
            commit.append(self._aside, msgspec.json.encode(notice))
        self._save(commit, progress)

    def requeue(self, progress: Progress) -> None:
        """Put the notices that were set aside at the back of the queue."""
        commit = Commit()
        for _, entry in self._store.entries(self._aside):
            commit.append(self._log, entry)
        commit.trim(self._aside, self._store.last(self._aside))
        self._save(commit, msgspec.structs.replace(progress, refused=0, refused_since=None))

    def _save(self, commit: Commit, progress: Progress) -> None:
        value = msgspec.json.encode(progress)
        commit.expect(PROGRESS, self._receiver, self._stored)
        commit.put(PROGRESS, self._receiver, value)
        self._store.commit(commit)
        self._stored = value
