"""The embedded store: one SQLite file."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from streams.stores.store import Commit, Conflict, Store, StoreUnavailable

CHECKPOINT_SECONDS = 30

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
PRAGMA journal_size_limit = 0;
CREATE TABLE IF NOT EXISTS records (name TEXT, key TEXT, value BLOB, PRIMARY KEY (name, key));
CREATE TABLE IF NOT EXISTS entries (name TEXT, number INTEGER, value BLOB, PRIMARY KEY (name, number));
CREATE TABLE IF NOT EXISTS logs (name TEXT PRIMARY KEY, last INTEGER);
CREATE TRIGGER IF NOT EXISTS count_entries AFTER INSERT ON entries
BEGIN INSERT OR REPLACE INTO logs VALUES (NEW.name, NEW.number); END;
"""

# Each takes a whole `Write`: action, name, key and value.
_WRITE = "WITH w (action, name, key, value) AS (VALUES (?, ?, ?, ?)) "
_STATEMENTS = {
    "put": _WRITE + "INSERT OR REPLACE INTO records SELECT name, key, value FROM w",
    "delete": _WRITE + "DELETE FROM records WHERE (name, key) = (SELECT name, key FROM w)",
    "drop": _WRITE + "DELETE FROM records WHERE name = (SELECT name FROM w)",
    "append": _WRITE
    + "INSERT INTO entries SELECT name, COALESCE(last, 0) + 1, value FROM w LEFT JOIN logs USING (name)",
    "trim": _WRITE
    + "DELETE FROM entries WHERE name = (SELECT name FROM w) AND number <= (SELECT 0 + key FROM w)",
    "skip": _WRITE + "INSERT OR REPLACE INTO logs SELECT name, 0 + key FROM w",
}
_GET = "SELECT value FROM records WHERE name = ? AND key = ?"


class SqliteStore(Store):
    """A store in the file at `path`, or in memory if there is none. Several processes may share the file.

    A `frozen` file, such as a backup, is only read, and may be on read-only media.
    """

    def __init__(self, path: Path | None = None, *, frozen: bool = False) -> None:
        self._lock = threading.Lock()
        self._checkpoint_due = time.monotonic() + CHECKPOINT_SECONDS
        if path and not frozen and not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        address = path.resolve().as_uri() + "?immutable=1&mode=ro" * frozen if path else ":memory:"
        with self._turn():
            self._db = sqlite3.connect(
                address, timeout=30, isolation_level=None, check_same_thread=False, uri=True
            )
            if not frozen:
                self._db.executescript(_SCHEMA)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                raise StoreUnavailable(f"SQLite: {error}") from error

    def commit(self, commit: Commit) -> None:
        with self._turn(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for (table, key), value in commit.expected.items():
                if self._get(table, key) != value:
                    raise Conflict(table)
            for action, writes in groupby(commit.writes, attrgetter("action")):
                self._db.executemany(_STATEMENTS[action], writes)
        if time.monotonic() >= self._checkpoint_due:
            # Erased data lingers in old pages until a checkpoint, which SQLite makes only when it is busy.
            self._checkpoint_due = time.monotonic() + CHECKPOINT_SECONDS
            with self._turn():
                self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def sync(self) -> None:
        """Nothing to wait for: with `synchronous = FULL` a commit returns after its fsync."""

    def _get(self, table: str, key: str) -> bytes | None:
        found = self._db.execute(_GET, (table, key)).fetchone()
        return found[0] if found else None

    def get_many(self, table: str, keys: Sequence[str]) -> list[bytes | None]:
        with self._turn():
            return [self._get(table, key) for key in keys]

    def items(self, table: str) -> dict[str, bytes]:
        with self._turn():
            return dict(self._db.execute("SELECT key, value FROM records WHERE name = ?", (table,)))

    def read(self, log: str, after: int = 0, limit: int = 1000) -> list[tuple[int, bytes]]:
        query = "SELECT number, value FROM entries WHERE name = ? AND number > ? ORDER BY number LIMIT ?"
        with self._turn():
            return self._db.execute(query, (log, after, limit)).fetchall()

    def last(self, log: str) -> int:
        with self._turn():
            found = self._db.execute("SELECT last FROM logs WHERE name = ?", (log,)).fetchone()
            return found[0] if found else 0

    def names(self) -> tuple[list[str], list[str]]:
        with self._turn():
            tables = self._db.execute("SELECT DISTINCT name FROM records ORDER BY name").fetchall()
            logs = self._db.execute("SELECT name FROM logs ORDER BY name").fetchall()
            return [name for (name,) in tables], [name for (name,) in logs]

    def contents(self) -> Commit:
        copy, query = Commit(), "SELECT value FROM entries WHERE name = ? ORDER BY number"
        with self._turn(), self._db:
            self._db.execute("BEGIN")
            for record in self._db.execute("SELECT name, key, value FROM records"):
                copy.put(*record)
            for log, last in self._db.execute("SELECT name, last FROM logs").fetchall():
                copy.copy_log(log, [value for (value,) in self._db.execute(query, (log,))], last)
        return copy

    def close(self) -> None:
        with self._turn():
            self._db.close()
