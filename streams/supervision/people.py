"""People's records during one commit. They live in the store; only those in use are in memory."""

from collections.abc import Iterable, Iterator

import msgspec

from streams.stores.store import Commit, Store
from streams.supervision.records import (
    Person,
    Summary,
    Tables,
    decode_person,
    decode_summary,
    encode,
    encode_person,
)
from streams.supervision.totals import OFFICER, Total, Totals, named

# A decoded record takes ten times the room of an encoded one, and one commit may touch everybody.
MAX_DECODED = 4096


class _Line(msgspec.Struct, gc=False):
    """A change to someone's line in the caseloads."""

    was_in: str | None  # the table that holds it in the store
    table: str | None
    record: bytes


class People:
    def __init__(self, store: Store, tables: Tables) -> None:
        self._store = store
        self._tables = tables
        self._encoded: dict[str, bytes | None] = {}
        self._decoded: dict[str, Person] = {}
        self._moved: dict[str, tuple[Summary | None, Summary | None]] = {}  # from and to, since `_pack`
        self._lines: dict[str, _Line] = {}
        self._removed: set[str] = set()
        self._totals = Totals(store.items(tables.totals))

    def totals(self) -> dict[str, Total]:
        self._pack()
        return self._totals.current()

    def stored_summaries(self) -> Iterator[Summary]:
        officers = named(self.totals(), OFFICER)
        for table in [*map(self._tables.caseload, officers), self._tables.discharged]:
            yield from map(decode_summary, self._store.items(table).values())

    def fetch(self, names: Iterable[str]) -> None:
        """Read these people in one trip to the store, ahead of `get`."""
        if missing := list(set(names).difference(self._encoded)):
            self._encoded.update(
                zip(missing, self._store.get_many(self._tables.people, missing), strict=True)
            )

    def get(self, name: str) -> Person | None:
        """The record to change. Hand it to `put` or `remove` before getting another."""
        person = self._decoded.get(name)
        if person is None:
            if name not in self._encoded:
                self.fetch([name])
            if record := self._encoded[name]:
                person = decode_person(record)
        return person

    def put(self, person: Person, summary: Summary) -> None:
        self._relist(person, summary)
        self._decoded[person.id] = person
        if len(self._decoded) > MAX_DECODED:
            self._pack()

    def remove(self, person: Person) -> None:
        self._relist(person, None)
        self._decoded.pop(person.id, None)
        self._encoded[person.id] = None
        self._removed.add(person.id)

    def _relist(self, person: Person, summary: Summary | None) -> None:
        old, person.summary = person.summary, summary
        self._moved[person.id] = self._moved.get(person.id, (old,))[0], summary

    def _pack(self) -> None:
        """Encode what has changed, and bring the totals up to date."""
        for name, person in self._decoded.items():
            self._encoded[name] = encode_person(person)
        for name, (old, new) in self._moved.items():
            self._totals.replace(old, new)
            was_in, table = (self._tables.list_of(line) if line else None for line in (old, new))
            if earlier := self._lines.get(name):
                was_in = earlier.was_in
            self._lines[name] = _Line(was_in, table, encode(new))
        self._totals.current()
        self._decoded, self._moved = {}, {}

    def save(self, commit: Commit) -> None:
        self._pack()
        tables = self._tables
        for name in sorted(self._removed):
            commit.delete(tables.people, name)
            commit.delete(tables.looks, name)
        for name in self._lines:
            if record := self._encoded[name]:
                commit.put(tables.people, name, record)
        for name, line in self._lines.items():
            if line.was_in and line.was_in != line.table:
                commit.delete(line.was_in, name)
            if line.table:
                commit.put(line.table, name, line.record)
        self._totals.save(commit, tables.totals)
        self._encoded, self._lines, self._removed = {}, {}, set()
