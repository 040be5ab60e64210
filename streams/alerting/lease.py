"""Which of several servers delivers.

The holder rewrites a record every second. Another server takes over when it has seen the record stand
still for a while by its own clock, so the servers' clocks need not agree.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from streams.alerting.book import DESK
from streams.stores.store import Commit, Conflict, Store

RENEW = 1.0  # seconds
LAPSE = 5.0
_KEY = "lease"


class Lease:
    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store, self._clock = store, clock
        self._name = secrets.token_hex(8).encode()
        self._seen: bytes | None = None
        self._seen_at = self._renewed = float("-inf")

    def held(self) -> bool:
        return self._clock() - self._renewed < LAPSE

    def tend(self) -> None:
        """Renew the lease, or take it if it is free."""
        now = self._clock()
        if now - self._renewed < RENEW:
            return
        stored = self._store.get(DESK, _KEY)
        if stored != self._seen:
            self._seen, self._seen_at = stored, self._clock()
        if stored and not stored.startswith(self._name) and now - self._seen_at < LAPSE:
            self._renewed = float("-inf")
            return
        commit = Commit()
        commit.expect(DESK, _KEY, stored)
        commit.put(DESK, _KEY, self._name + secrets.token_hex(4).encode())
        with suppress(Conflict):
            self._store.commit(commit)
            self._renewed = now

    def release(self) -> None:
        self._renewed = float("-inf")
        stored = self._store.get(DESK, _KEY)
        if stored and stored.startswith(self._name):
            commit = Commit()
            commit.expect(DESK, _KEY, stored)
            commit.delete(DESK, _KEY)
            with suppress(Conflict):
                self._store.commit(commit)
