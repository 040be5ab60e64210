"""One turn of work at the desk: records change and notices are queued, in one draft."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from msgspec import json
from msgspec.structs import replace

from alerts.alert import Alert
from alerts.delivery.notice import Notice, public
from alerts.delivery.routes import recipients
from alerts.delivery.settings import FEED, AlertingSettings
from alerts.lifecycle import transitions
from alerts.lifecycle.erasure import is_erasure
from alerts.lifecycle.index import Query
from alerts.lifecycle.matching import Match
from alerts.lifecycle.notify import News, after_telling, decide, is_news
from alerts.lifecycle.record import Record
from alerts.lifecycle.silences import Silence
from models.units import from_days
from streams.alerting.book import Book, Draft
from streams.alerting.queue import queue_of
from streams.outbox import Posted

PAGE = 500  # records in one commit


@dataclass(frozen=True)
class Policy:
    settings: AlertingSettings
    console_url: str
    feed: bool  # every alert goes to Kafka
    beats_at: Callable[[float, float], tuple[str, ...]] | None


class Clerk:
    def __init__(self, book: Book, policy: Policy, now: int) -> None:
        self.book, self.policy, self.now = book, policy, now
        self.draft = Draft(book.head.taken)
        self.silences = [silence for silence in book.silences.values() if not silence.closed]
        self.verdicts: Counter[tuple[str, str]] = Counter()  # by kind and reason
        self.arrivals: list[int] = []  # of the events behind alerts that were raised or worsened

    def record(self, key: str) -> Record | None:
        return self.draft.records.get(key, self.book.index.records.get(key))

    def take(self, number: int, entry: Posted) -> None:
        self.draft.taken = number
        alert = entry.alert
        if is_erasure(alert):
            self.draft.records.update(dict.fromkeys(list(self._about(alert))))
            return
        before = self.record(alert.id)
        record = transitions.receive(before, alert, self.now)
        if record is None or record is before:
            return
        if self.policy.beats_at and alert.lon is not None and alert.lat is not None:
            record = replace(record, beats=self.policy.beats_at(alert.lon, alert.lat))
        if before is None or record.peak != before.peak:
            if entry.received is not None:
                self.arrivals.append(entry.received)
            # The topic is a record for other systems, so no route or silence keeps an alert off it.
            if self.policy.feed:
                news: News = "worsened" if before else "raised"
                self._queue({FEED}, record, news, record.opening, entry.received)
        self.file(record, entry.received)

    def file(self, record: Record, received: int | None = None) -> Record:
        """Keep a changed record, and queue the notices that it calls for."""
        verdict = decide(record, self.silences, self.now)
        self.verdicts[record.alert.kind, verdict] += 1
        if is_news(verdict):
            settings = self.policy.settings
            routes = settings.routes if self.book.routes is None else self.book.routes
            names = recipients(record, verdict, routes, settings.receivers)
            record = after_telling(record, names, self.now)
            assert record.told
            if verdict == "resolved":
                names = {name for name in names if settings.receivers[name].resolved}
            self._queue(names, record, verdict, record.told.count, received)
        self.draft.records[record.alert.id] = record
        return record

    def close_silence(self, silence: Silence) -> None:
        """End a silence, and notify for the alerts that it held back and that are still open."""
        self.draft.silences[silence.id] = replace(silence, closed=True, until=min(silence.until, self.now))
        self.silences = [other for other in self.silences if other.id != silence.id]
        # Alerts that have since moved or changed severity were decided on again when they did.
        for stored in self.book.index.find(None, Query(silence.match, ("open",))):
            record = self.record(stored.alert.id)
            if record and is_news(decide(record, self.silences, self.now)):
                self.file(record)

    def pass_time(self) -> bool:
        """Escalate, unshelve, expire and delete what is due. True if more may be due."""
        settings = self.policy.settings
        overdue = self.book.index.overdue(self.now, PAGE)
        for record in overdue:
            if aged := transitions.age(record, self.now, settings):
                self.file(aged)
            else:
                self.draft.records[record.alert.id] = None
        for silence in self.book.silences.values():
            if not silence.closed and silence.until <= self.now:
                self.close_silence(silence)
            elif silence.until + from_days(settings.keep_days) <= self.now:
                self.draft.silences[silence.id] = None
        if not self.draft.records:
            self._make_room()
        return len(overdue) == PAGE

    def _make_room(self) -> None:
        records, limit = self.book.index.records, self.policy.settings.keep_count
        if len(records) > limit:
            # A hundredth more than is needed, so that this scan is rare.
            surplus = len(records) - limit + limit // 100
            for record in heapq.nsmallest(surplus, records.values(), key=_worth_keeping):
                self.draft.records[record.alert.id] = None

    def _about(self, order: Alert) -> Iterator[str]:
        query = Query(Match(jurisdictions=(order.jurisdiction,), kinds=(order.kind,)), person=order.person)
        drafted = (record for record in self.draft.records.values() if record and query.fits(record))
        for record in (*self.book.index.find(None, query), *drafted):
            yield record.alert.id

    def _queue(self, names: set[str], record: Record, news: News, number: int, received: int | None) -> None:
        if names:
            notice = json.encode(
                Notice(public(record, news, self.policy.console_url), number, self.now, received)
            )
            for name in sorted(names):
                self.draft.commit.append(queue_of(name), notice)


def _worth_keeping(record: Record) -> tuple[bool, int]:
    return record.state != "resolved", record.updated
