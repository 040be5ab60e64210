"""What has been seen under each event id, and which people have been erased."""

from collections.abc import Iterable

import msgspec

from models.supervision.entry import Entry
from models.supervision.features import FOREVER
from streams.events import SupervisionEvent
from streams.identity import standing_revision
from streams.stores.store import Commit, Store
from streams.supervision.entries import digest
from streams.supervision.records import Tables, encode, hashed
from streams.supervision.schedule import Schedule

MAX_VERSIONS = 1000  # of one event that are recognised when they come again


class Seen(msgspec.Struct, array_like=True, gc=False):
    person: str | None = None  # who holds the version that stands
    revision: int = 0
    withdrawn: bool = False
    digests: list[int] = []

    def admit(self, event: SupervisionEvent) -> bool:
        """Note a version of the event, and say whether it replaces the one that stands."""
        content = digest(event)
        if content in self.digests:
            return False
        revision = standing_revision(event, self.revision, self.withdrawn)
        if revision is None:
            return False
        self.revision, self.withdrawn = revision, event.retracted
        self.digests = [*self.digests[1 - MAX_VERSIONS :], content]
        return True


_decode = msgspec.json.Decoder(Seen).decode


class Identities:
    """Keys are hashed ids. An event that a person holds is forgotten with its entry; any other, by time."""

    def __init__(self, store: Store, tables: Tables) -> None:
        self._store = store
        self._tables = tables
        self._seen: dict[str, Seen | None] = {}
        self._changed: dict[str, None] = {}
        self._loose = Schedule({key: int(time) for key, time in store.items(tables.loose).items()})
        self._loosened: dict[str, None] = {}

    def fetch(self, keys: Iterable[str]) -> set[str]:
        """Read these records in one trip to the store. Gives the people who hold them."""
        missing = list(set(keys).difference(self._seen))
        holders: set[str] = set()
        for key, record in zip(missing, self._store.get_many(self._tables.events, missing), strict=True):
            self._seen[key] = seen = _decode(record) if record else None
            if seen and seen.person:
                holders.add(seen.person)
        return holders

    def get(self, key: str) -> Seen:
        """A record that was fetched, or a new one."""
        return self._seen[key] or Seen()

    def put(self, key: str, seen: Seen, wall: int | None) -> None:
        self._seen[key], self._changed[key] = seen, None
        if seen.person is None:
            self._loose.set(key, FOREVER if wall is None else wall)
            self._loosened[key] = None
        elif key in self._loose.times:
            self._loose.discard(key)
            self._loosened[key] = None

    def release(self, entries: list[Entry], wall: int | None) -> None:
        """Keep what was seen of these events, but not whose they were."""
        keys = [hashed(entry.id) for entry in entries]
        self.fetch(keys)
        for key in keys:
            self.put(key, msgspec.structs.replace(self.get(key), person=None), wall)

    def forget(self, entries: list[Entry]) -> None:
        for entry in entries:
            key = hashed(entry.id)
            self._seen[key] = self._changed[key] = None

    def expire(self, through: int) -> None:
        """Forget the events that have been nobody's since the wall time `through` or before."""
        while found := self._loose.pop(through):
            self._seen[found[1]] = self._changed[found[1]] = self._loosened[found[1]] = None

    def save(self, commit: Commit) -> None:
        events, loose = self._tables.events, self._tables.loose
        for key in self._changed:
            if seen := self._seen[key]:
                commit.put(events, key, encode(seen))
            else:
                commit.delete(events, key)
        for key in self._loosened:
            if key in self._loose.times:
                commit.put(loose, key, encode(self._loose.times[key]))
            else:
                commit.delete(loose, key)
        self._seen, self._changed, self._loosened = {}, {}, {}


class Erased:
    """A hash of each erased person's id, with the time of erasure. It is all that is kept of them."""

    def __init__(self, store: Store, tables: Tables) -> None:
        self._table = tables.erased
        self._times = {key: int(time) for key, time in store.items(self._table).items()}
        self._changed: set[str] = set()

    def add(self, person: str, time: int) -> None:
        key = hashed(person)
        self._times[key] = max(time, self._times.get(key, time))
        self._changed.add(key)

    def refuses(self, person: str, entry: Entry, on_record: bool) -> bool:
        """Only an enrolment dated after the erasure begins a new record."""
        erased = self._times.get(hashed(person)) if self._times else None
        return erased is not None and (entry.time <= erased or not (on_record or entry.type == "enrolled"))

    def save(self, commit: Commit) -> None:
        for key in sorted(self._changed):
            commit.put(self._table, key, encode(self._times[key]))
        self._changed.clear()
