"""The record of every action, and of every read of personal data."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec

from models.units import to_datetime
from nearwatch.access.accounts import fold_name
from nearwatch.access.roles import User
from streams.checks import wall_clock
from streams.stores.store import Commit, Store

AUDIT = "access/audit"
_PAGE = 1000


class Entry(msgspec.Struct):
    time: datetime
    user: str
    role: str | None
    action: str  # such as "person.read" or "user.add"
    target: str | None = None
    jurisdiction: str | None = None
    details: dict[str, Any] = {}
    number: int = 0  # its place in the log, filled in on reading


_decode = msgspec.json.Decoder(Entry).decode


class AuditLog:
    def __init__(self, store: Store, clock: Callable[[], int] = wall_clock) -> None:
        self._store = store
        self._clock = clock

    def record(
        self,
        user: User | str,
        action: str,
        target: str | None = None,
        jurisdiction: str | None = None,
        **details: Any,
    ) -> None:
        """Blocks until the entry is on disk. Call it before answering, so nothing is shown unrecorded."""
        name, role = (user, None) if isinstance(user, str) else (user.name, user.role)
        entry = Entry(to_datetime(self._clock()), name, role, action, target, jurisdiction, details)
        commit = Commit()
        commit.append(AUDIT, msgspec.json.encode(entry))
        self._store.commit(commit)
        self._store.sync()

    def search(
        self,
        reader: User,
        *,
        before: int | None = None,
        limit: int = 100,
        user: str | None = None,
        action: str | None = None,
        target: str | None = None,
        scan: int = 200_000,
    ) -> tuple[list[Entry], int | None]:
        """Entries numbered below `before`, newest first, and the `before` that continues the search.

        At most `scan` entries are looked at, so a search for something rare may need continuing.
        """

        def wanted(entry: Entry) -> bool:
            return (
                reader.sees(entry.jurisdiction or "")
                and (user is None or fold_name(entry.user) == fold_name(user))
                and entry.action.startswith(action or "")
                and target in (None, entry.target)
            )

        found: list[Entry] = []
        end = self._store.last(AUDIT) + 1
        end = min(end, before or end)
        for _ in range(0, scan, _PAGE):
            page = [item for item in self._store.read(AUDIT, max(0, end - 1 - _PAGE), _PAGE) if item[0] < end]
            if not page:
                return found, None
            for end, record in reversed(page):
                entry = _decode(record)
                if wanted(entry):
                    entry.number = end
                    found.append(entry)
                    if len(found) == limit:
                        return found, end
        return found, end

    def trim(self, retention: int) -> None:
        """Delete the entries that are more than `retention` microseconds old."""
        oldest_kept = to_datetime(self._clock() - retention)
        through = 0
        for number, record in self._store.entries(AUDIT):
            if _decode(record).time >= oldest_kept:
                break
            through = number
        if through:
            commit = Commit()
            commit.trim(AUDIT, through)
            self._store.commit(commit)
