"""The alert records in the store, and this process's copy of them.

Every commit moves the `head` and is guarded by it, so of two servers only one can act on a given state.
The other learns what changed from the change log, which names records and holds nothing of their content.
"""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

import msgspec

from alerts.alert import Kind
from alerts.delivery.routes import Route
from alerts.lifecycle.index import Index
from alerts.lifecycle.record import Record
from alerts.lifecycle.silences import Silence
from streams.outbox import OUTBOX
from streams.stores.store import Commit, Store

RECORDS = "alerts"
SILENCES = "alert-silences"
DESK = "alert-desk"
CHANGES = "alert-changes"
CHANGES_KEPT = 10_000


class Head(msgspec.Struct, frozen=True):
    taken: int = 0  # the last outbox entry taken over
    number: int = 0  # the last change
    stamp: str = ""  # of the last change: a store that was put back to an earlier state reuses numbers


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    subject: Literal["alert", "silences", "routes"]
    stamp: str
    id: str = ""
    kind: Kind | None = None
    jurisdiction: str = ""


@dataclass
class Draft:
    """Changes that have not been committed. None deletes."""

    taken: int
    commit: Commit = field(default_factory=Commit)
    records: dict[str, Record | None] = field(default_factory=dict)
    silences: dict[str, Silence | None] = field(default_factory=dict)
    routes: tuple[Route, ...] | msgspec.UnsetType | None = msgspec.UNSET


_encode = msgspec.json.encode
_record = msgspec.json.Decoder(Record).decode
decode_change = msgspec.json.Decoder(Change).decode


class Book:
    """Not safe to share between threads: the desk holds a lock around it."""

    def __init__(self, store: Store, due: Callable[[Record], int]) -> None:
        self._store = store
        self._due = due
        self._stored_head: bytes | None = None
        self.head = Head()
        self.index = Index(due)
        self.silences: dict[str, Silence] = {}
        self.routes: tuple[Route, ...] | None = None  # an admin's, in place of the settings'

    def follow(self) -> None:
        """Take in what has been committed elsewhere, or by a commit of ours whose reply was lost."""
        stored = self._store.get(DESK, "head")
        if stored == self._stored_head:
            return
        # What is read below may be newer than this head. That is harmless: it will be read again.
        head = msgspec.json.decode(stored, type=Head) if stored else Head()
        changes = self._changes_up_to(head)
        if changes is None:
            index = Index(self._due)
            for key, value in self._store.items(RECORDS).items():
                index.set(key, _record(value))
            self.index = index
        else:
            keys = list({change.id for change in changes if change.subject == "alert"})
            for key, found in zip(keys, self._store.get_many(RECORDS, keys) if keys else [], strict=True):
                self.index.set(key, _record(found) if found else None)
        if changes is None or any(change.subject != "alert" for change in changes):
            silences = self._store.items(SILENCES)
            self.silences = {key: msgspec.json.decode(value, type=Silence) for key, value in silences.items()}
            routes = self._store.get(DESK, "routes")
            self.routes = msgspec.json.decode(routes, type=tuple[Route, ...]) if routes else None
        self.head, self._stored_head = head, stored

    def _changes_up_to(self, head: Head) -> list[Change] | None:
        """The changes since our copy was made, or None if the log does not lead from there to the head."""
        ours = self.head
        if not 0 < ours.number <= head.number:
            return None
        entries = takewhile(
            lambda entry: entry[0] <= head.number, self._store.entries(CHANGES, ours.number - 1)
        )
        changes = [decode_change(value) for _, value in entries]
        whole = len(changes) == head.number - ours.number + 1 and changes[0].stamp == ours.stamp
        return changes[1:] if whole else None

    def save(self, draft: Draft) -> None:
        """Commit, or raise `Conflict` if the head has moved."""
        commit, stamp = draft.commit, secrets.token_hex(6)
        changes = list(self._write(draft, stamp))
        if not changes and draft.taken == self.head.taken:
            return
        head = Head(draft.taken, self.head.number + len(changes), stamp if changes else self.head.stamp)
        for change in changes:
            commit.append(CHANGES, _encode(change))
        if changes and head.number > CHANGES_KEPT:
            commit.trim(CHANGES, head.number - CHANGES_KEPT)
        if draft.taken != self.head.taken:
            commit.trim(OUTBOX, draft.taken)
        commit.expect(DESK, "head", self._stored_head)
        commit.put(DESK, "head", _encode(head))
        self._store.commit(commit)

        for key, record in draft.records.items():
            self.index.set(key, record)
        if draft.silences:
            self.silences = {key: value for key, value in (self.silences | draft.silences).items() if value}
        if draft.routes is not msgspec.UNSET:
            self.routes = draft.routes
        self.head, self._stored_head = head, _encode(head)

    def _write(self, draft: Draft, stamp: str) -> Iterable[Change]:
        def keep(table: str, key: str, value: object) -> None:
            if value is None:
                draft.commit.delete(table, key)
            else:
                draft.commit.put(table, key, _encode(value))

        for key, record in draft.records.items():
            if known := record or self.index.records.get(key):
                keep(RECORDS, key, record)
                yield Change("alert", stamp, key, known.alert.kind, known.alert.jurisdiction)
        for key, silence in draft.silences.items():
            keep(SILENCES, key, silence)
        if draft.silences:
            yield Change("silences", stamp)
        if draft.routes is not msgspec.UNSET:
            keep(DESK, "routes", draft.routes)
            yield Change("routes", stamp)
