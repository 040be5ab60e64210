"""People's records during one commit. They live in the store; only those in use are in memory."""

from collections.abc import Iterable, Iterator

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


class People:
    def __init__(self, store: Store, tables: Tables) -> None:
        self._store = store
        self._tables = tables
        self._encoded: dict[str, bytes | None] = {}
        self._decoded: dict[str, Person] = {}
        self._changed: dict[str, tuple[str | None, Summary | None]] = {}  # the list it was in; its line now
        self._removed: set[str] = set()
        self._totals = Totals(store.items(tables.totals))
        self._uncounted: dict[str, Summary | None] = {}  # the line that the totals still hold

    def totals(self) -> dict[str, Total]:
        for name, old in self._uncounted.items():
            self._totals.replace(old, self._changed[name][1])
        self._uncounted.clear()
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
        self._uncounted.setdefault(person.id, old)
        earlier = self._changed.get(person.id)
        listed = earlier[0] if earlier else self._tables.list_of(old) if old else None
        self._changed[person.id] = listed, summary

    def _pack(self) -> None:
        for name, person in self._decoded.items():
            self._encoded[name] = encode_person(person)
        self._decoded.clear()

    def save(self, commit: Commit) -> None:
        self._pack()
        tables = self._tables
        for name in sorted(self._removed):
            commit.delete(tables.people, name)
            commit.delete(tables.looks, name)
        for name in self._changed:
            if record := self._encoded[name]:
                commit.put(tables.people, name, record)
        for name, (listed, summary) in self._changed.items():
            table = tables.list_of(summary) if summary else None
            if listed and listed != table:
                commit.delete(listed, name)
            if table:
                commit.put(table, name, encode(summary))
        self.totals()
        self._totals.save(commit, tables.totals)
        self._encoded, self._changed, self._removed = {}, {}, set()
