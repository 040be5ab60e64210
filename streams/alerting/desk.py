"""The desk: where alerts are taken over from the outbox, looked up and acted on."""

import secrets
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

import msgspec

from alerts.delivery.notice import Notice, public
from alerts.delivery.routes import Route, check_routes
from alerts.lifecycle import transitions
from alerts.lifecycle.access import Viewer
from alerts.lifecycle.index import Index, Query, Rank, rank
from alerts.lifecycle.matching import Match
from alerts.lifecycle.record import STATES, Record, State
from alerts.lifecycle.shown import ShownAlert, ShownSilence, show, show_silence
from alerts.lifecycle.silences import Silence, silencing
from models.errors import InputError
from streams.alerting.book import CHANGES, Book, decode_change
from streams.alerting.clerk import PAGE, Clerk, Policy
from streams.alerting.metrics import AlertMetrics
from streams.outbox import OUTBOX, posted
from streams.stores.store import Conflict, Store

T = TypeVar("T")

MOST_SILENCES = 1000  # that have not ended


class NotFound(InputError):
    """It does not exist, or the viewer may not know that it does."""


class Forbidden(InputError):
    pass


class Page(msgspec.Struct):
    alerts: list[ShownAlert]
    counts: dict[State, int]  # of all that the viewer sees in the jurisdictions and kinds asked for
    next: Rank | None  # where the next page starts
    cursor: int  # the change that this page reflects


class Changes(msgspec.Struct):
    cursor: int
    reset: bool = False  # the log does not reach back so far: load the alerts afresh
    alerts: list[ShownAlert] = []
    removed: list[str] = []
    silences: bool = False  # a silence changed, and with it perhaps some alerts' `silenced_by`


class Desk:
    """Blocking, and safe to share between threads. Every read first catches up with the store."""

    def __init__(self, store: Store, policy: Policy, metrics: AlertMetrics, clock: Callable[[], int]) -> None:
        self.policy = policy
        self.clock = clock
        self.on_change: Callable[[], None] = lambda: None
        self._store = store
        self._metrics = metrics
        self._lock = threading.RLock()
        self._book = Book(store, lambda record: transitions.due(record, policy.settings))

    @property
    def number(self) -> int:
        """The last change that this process knows of."""
        return self._book.head.number

    def behind(self) -> bool:
        """Whether the outbox has news. One cheap call to the store."""
        return bool(self._store.read(OUTBOX, self._book.head.taken, 1))

    def backlog(self) -> int:
        return max(0, self._store.last(OUTBOX) - self._book.head.taken)

    def catch_up(self) -> None:
        """Take over the outbox, and then let time do its work."""

        def turn(clerk: Clerk) -> bool:
            entries = list(islice(posted(self._store, clerk.draft.taken), PAGE))
            for number, entry in entries:
                clerk.take(number, entry)
            return bool(entries) or clerk.pass_time()

        while self._turn(turn):
            pass

    def page(self, viewer: Viewer, query: Query = Query(), limit: int = 500) -> Page:  # noqa: B008
        with self._current() as index:
            found = list(islice(index.find(viewer, query), limit + 1))
            following = rank(found[limit - 1]) if len(found) > limit else None
            return Page(
                self._show(found[:limit], viewer), self._counts(viewer, query.match), following, self.number
            )

    def counts(self, viewer: Viewer) -> dict[State, int]:
        with self._current():
            return self._counts(viewer, Match())

    def record(self, viewer: Viewer, key: str) -> Record:
        with self._current() as index:
            return _visible(index.records.get(key), viewer)

    def alert(self, viewer: Viewer, key: str) -> ShownAlert:
        with self._lock:
            return self._show([self.record(viewer, key)], viewer)[0]

    def changes(self, viewer: Viewer, after: int) -> Changes:
        """The present form of each alert that changed after that number."""
        with self._current() as index:
            if after == self.number:
                return Changes(after)
            entries = (
                self._store.read(CHANGES, after, self.number - after) if 0 <= after < self.number else []
            )
            if not entries or entries[0][0] != after + 1:
                return Changes(self.number, reset=True)
            changes = [decode_change(value) for _, value in entries]
            visible, removed = [], []
            for change in {change.id: change for change in changes if change.kind}.values():
                record = index.records.get(change.id)
                if record and viewer.sees(record):
                    visible.append(record)
                elif record and viewer.once_saw(record):
                    removed.append(change.id)
                elif not record and change.kind and viewer.covers(change.jurisdiction):
                    removed += [change.id] * viewer.may_see_kind(change.kind)
            silences = any(change.subject == "silences" for change in changes)
            return Changes(self.number, False, self._show(visible, viewer), removed, silences)

    def act(self, viewer: Viewer, key: str, action: Callable[..., Record], **details: object) -> ShownAlert:
        """Apply one of `transitions`' actions in the viewer's name. It is on disk when this returns."""

        def turn(clerk: Clerk) -> ShownAlert:
            record = _visible(clerk.record(key), viewer)
            if not viewer.handles(record):
                raise Forbidden(f"the role {viewer.role} may read alerts and not act on them")
            changed = action(record, clerk.now, viewer.name, **details)
            return self._show([record if changed is record else clerk.file(changed)], viewer)[0]

        return self._durably(turn)

    def silences(self, viewer: Viewer) -> list[ShownSilence]:
        """Those still to end come first."""
        with self._current():
            now = self.clock()
            found = [silence for silence in self._book.silences.values() if silence.shown_to(viewer)]
        return [show_silence(silence, now) for silence in sorted(found, key=lambda s: (s.closed, -s.created))]

    def silence(
        self, viewer: Viewer, match: Match, until: int, reason: str, starts: int | None = None
    ) -> ShownSilence:
        def turn(clerk: Clerk) -> ShownSilence:
            silence = Silence(
                id=secrets.token_hex(6),
                match=match,
                starts=max(starts or 0, clerk.now),
                until=until,
                by=viewer.name,
                reason=reason,
                created=clerk.now,
            )
            silence.check()
            if not silence.managed_by(viewer):
                raise Forbidden("you may silence only the alerts that you handle")
            if len(clerk.silences) >= MOST_SILENCES:
                raise InputError(f"there are {MOST_SILENCES} silences already; lift one first")
            clerk.draft.silences[silence.id] = silence
            return show_silence(silence, clerk.now)

        return self._durably(turn)

    def lift(self, viewer: Viewer, key: str) -> ShownSilence:
        def turn(clerk: Clerk) -> ShownSilence:
            silence = self._book.silences.get(key)
            if silence is None or not silence.shown_to(viewer):
                raise NotFound("there is no such silence")
            if not silence.managed_by(viewer):
                raise Forbidden("you may lift only the silences on alerts that you handle")
            if not silence.closed:
                clerk.close_silence(msgspec.structs.replace(silence, lifted_by=viewer.name))
            return show_silence(clerk.draft.silences.get(key) or silence, clerk.now)

        return self._durably(turn)

    def stored_routes(self) -> tuple[Route, ...] | None:
        """The routes that an admin has put in place of the settings' own."""
        with self._current():
            return self._book.routes

    def set_routes(self, routes: tuple[Route, ...] | None) -> None:
        check_routes(routes or (), self.policy.settings.receivers)
        self._durably(lambda clerk: setattr(clerk.draft, "routes", routes))

    def standing(self, receiver: str) -> list[Notice]:
        """The alerts, as last told to a receiver, that still wait for someone."""
        with self._lock:
            now, silences = self.clock(), self._live_silences()
            return [
                Notice(public(record, "raised", self.policy.console_url), record.told.count, record.raised)
                for record in self._book.index.find(None, Query(states=("open",)))
                if record.told and receiver in record.told.receivers and not silencing(silences, record, now)
            ]

    def update_states(self, notices: Sequence[Notice]) -> None:
        """Give waiting notices of open alerts the state that those alerts are in by now."""
        with self._lock:
            for notice in notices:
                if notice.alert.state == "open" and (record := self._book.index.records.get(notice.alert.id)):
                    notice.alert.state = record.state

    def census(self) -> tuple[Counter, int]:
        """Records by kind and state, and the number of silences that have not ended."""
        with self._lock:
            return self._book.index.count(None, Match()), len(self._live_silences())

    @contextmanager
    def _current(self) -> Iterator[Index]:
        with self._lock:
            self.catch_up()
            yield self._book.index

    def _durably(self, work: Callable[[Clerk], T]) -> T:
        with self._current():
            result = self._turn(work)
        self._store.sync()
        return result

    def _turn(self, work: Callable[[Clerk], T]) -> T:
        with self._lock:
            before = self._book.head
            while True:
                self._book.follow()
                clerk = Clerk(self._book, self.policy, self.clock())
                result = work(clerk)
                try:
                    self._book.save(clerk.draft)
                except Conflict:
                    continue  # another server was quicker; start again from what it wrote
                if self._book.head != before:
                    self.on_change()
                self._metrics.filed(clerk.verdicts, clerk.arrivals, self.clock())
                return result

    def _live_silences(self) -> list[Silence]:
        return [silence for silence in self._book.silences.values() if not silence.closed]

    def _show(self, records: Sequence[Record], viewer: Viewer) -> list[ShownAlert]:
        now = self.clock()
        silences = [silence for silence in self._live_silences() if silence.starts <= now]
        return [show(record, viewer, silencing(silences, record, now)) for record in records]

    def _counts(self, viewer: Viewer, match: Match) -> dict[State, int]:
        counts = dict.fromkeys(STATES, 0)
        for (_, state), count in self._book.index.count(viewer, match).items():
            counts[state] += count
        return counts


def _visible(record: Record | None, viewer: Viewer) -> Record:
    if record is None or not viewer.sees(record):
        raise NotFound("there is no such alert")
    return record
