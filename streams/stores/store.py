"""What nearwatch needs from a database: keyed records, append-only logs and one atomic commit."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

FORMAT_VERSION = 1


class StoreUnavailable(Exception):
    """The store is out of reach or out of room. A commit that raised this may or may not have happened."""


class Conflict(Exception):
    """A record was not as the commit expected, so nothing was written."""


class Write(NamedTuple):
    action: Literal["put", "delete", "drop", "append", "trim", "skip"]
    name: str  # of the table or the log
    key: str = ""  # a record's key, or a sequence number
    value: bytes = b""


@dataclass
class Commit:
    """Writes that happen together, in order, or not at all."""

    writes: list[Write] = field(default_factory=list)
    expected: dict[tuple[str, str], bytes | None] = field(default_factory=dict)

    def expect(self, table: str, key: str, value: bytes | None) -> None:
        """Write only if this record still has this value; None means that it must not exist."""
        self.expected[table, key] = value

    def put(self, table: str, key: str, value: bytes) -> None:
        self.writes.append(Write("put", table, key, value))

    def delete(self, table: str, key: str) -> None:
        self.writes.append(Write("delete", table, key))

    def drop(self, table: str) -> None:
        """Delete every record of a table."""
        self.writes.append(Write("drop", table))

    def append(self, log: str, value: bytes) -> None:
        """Add an entry. Entries are numbered 1, 2, 3 and so on; a trim does not free their numbers."""
        self.writes.append(Write("append", log, "", value))

    def trim(self, log: str, through: int) -> None:
        """Delete the entries numbered up to and including `through`."""
        self.writes.append(Write("trim", log, str(through)))

    def skip(self, log: str, through: int) -> None:
        """Make a new log's first entry follow number `through`, as a restored copy of a trimmed log must."""
        self.writes.append(Write("skip", log, str(through)))

    def copy_log(self, log: str, entries: Sequence[bytes], last: int) -> None:
        """Make a new log that ends with these entries, the last of them numbered `last`."""
        if last > len(entries):
            self.skip(log, last - len(entries))
        for entry in entries:
            self.append(log, entry)


class Store(ABC):
    """Blocking, and safe to share between threads. Every method may raise `StoreUnavailable`."""

    @abstractmethod
    def commit(self, commit: Commit) -> None:
        """Apply all of the writes, or raise `Conflict` and apply none."""

    @abstractmethod
    def sync(self) -> None:
        """Return once all that was committed is on disk. Call it before acknowledging or notifying anyone."""

    @abstractmethod
    def get_many(self, table: str, keys: Sequence[str]) -> list[bytes | None]: ...

    @abstractmethod
    def items(self, table: str) -> dict[str, bytes]:
        """Every record of a table, as of one moment."""

    @abstractmethod
    def read(self, log: str, after: int = 0, limit: int = 1000) -> list[tuple[int, bytes]]:
        """Up to `limit` entries numbered above `after`, oldest first, each with its number."""

    @abstractmethod
    def last(self, log: str) -> int:
        """The number of the last entry ever appended; 0 if there was none."""

    @abstractmethod
    def names(self) -> tuple[list[str], list[str]]:
        """The names of all tables and of all logs."""

    @abstractmethod
    def contents(self) -> Commit:
        """Everything, as of one moment, as the commit that would put it in an empty store."""

    @abstractmethod
    def close(self) -> None: ...

    def get(self, table: str, key: str) -> bytes | None:
        return self.get_many(table, [key])[0]

    def entries(self, log: str, after: int = 0, page: int = 256) -> Iterator[tuple[int, bytes]]:
        """All entries numbered above `after`, read a page at a time."""
        while found := self.read(log, after, page):
            yield from found
            after = found[-1][0]
