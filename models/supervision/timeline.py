"""A person's events in the order in which they happened, and which of them may be forgotten."""

from bisect import insort
from collections import Counter

import msgspec

from models.supervision.course import Course
from models.supervision.entry import Entry, order

_MILESTONES = frozenset({"enrolled", "transferred", "discharged"})

_encoder = msgspec.json.Encoder()
_decode_lines = msgspec.json.Decoder(Entry).decode_lines


class Timeline(msgspec.Struct, array_like=True, gc=False):
    """The entries stay encoded. One that comes in order is added without reading the others."""

    course: Course = msgspec.field(default_factory=Course)
    size: int = 0
    last: Entry | None = None  # only its time, id and type
    lines: bytes = b""

    @classmethod
    def of(cls, entries: list[Entry]) -> "Timeline":
        """From entries that are in order."""
        last = _heading(entries[-1]) if entries else None
        return cls(Course.of(entries), len(entries), last, _encoder.encode_lines(entries))

    def entries(self) -> list[Entry]:
        return _decode_lines(self.lines)

    def plus(self, entry: Entry) -> "Timeline":
        """The timeline with one more entry. It may be this one, changed."""
        if self.last and entry.time <= self.last.time and order(entry) < order(self.last):
            entries = self.entries()
            insort(entries, entry, key=order)
            return self.of(entries)
        self.course.add(entry)
        self.size, self.last = self.size + 1, _heading(entry)
        self.lines += _encoder.encode(entry) + b"\n"
        return self

    def without(self, ids: set[str]) -> "Timeline":
        return self.of([entry for entry in self.entries() if entry.id not in ids])


def _heading(entry: Entry) -> Entry:
    return Entry(entry.time, entry.id, entry.type)


def superseded(entries: list[Entry], through: int) -> list[Entry]:
    """The entries up to `through` that say nothing about the person from then on, except as counts."""
    found: list[Entry] = []
    stated: set[object] = set()
    for entry in reversed(entries):
        if entry.time <= through:
            states: set[object] = set(entry.facts or ())
            states.update((field, entry.type) for field in ("officer", "community") if getattr(entry, field))
            if states <= stated and entry.type not in _MILESTONES:
                found.append(entry)
            stated |= states
    return found


def surplus(entries: list[Entry]) -> list[Entry]:
    """What to drop from a record that has grown too long: the older half of its commonest kind of entry."""
    [(kind, _)] = Counter((entry.type, entry.mark) for entry in entries).most_common(1)
    alike = [entry for entry in entries if (entry.type, entry.mark) == kind]
    return [
        entry
        for entry in superseded(entries, alike[len(alike) // 2].time)
        if (entry.type, entry.mark) == kind
    ]
