"""A real `nearwatch serve` on the embedded store, for the HTTP benchmarks."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from typing import NamedTuple

import httpx
import msgspec

from nearwatch.access.accounts import Accounts
from nearwatch.access.roles import User
from nearwatch.simulator.city import City
from streams.events import Event, Incident
from streams.stores.connect import open_store
from streams.stores.settings import RedisSettings
from tests.services import NEARWATCH, Server, free_port

DAYS = 90


class Served(NamedTuple):
    admin: httpx.Client
    tokens: list[str]  # of the users that were asked for
    pid: int

    def send(self, events: Sequence[Event], stream: str = "incidents", backfill: bool = False) -> float:
        """Returns the seconds that the POST took."""
        body = msgspec.json.Encoder().encode_lines(events)
        answer = self.admin.post(f"/api/{stream}", content=body, params={"backfill": backfill})
        return answer.raise_for_status().elapsed.total_seconds()

    def cpu_seconds(self) -> float:
        """Of all the server's threads. This is how Linux numbers the CPU clock of another process."""
        return time.clock_gettime(~self.pid << 3 | 2)


def window_of(size: int) -> list[Incident]:
    return City(days=DAYS, per_day=size / DAYS, end=date(2000, 1, 1)).incidents()


@contextmanager
def served(users: Sequence[User]) -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as folder:
        with closing(open_store(RedisSettings(), folder)) as store:
            accounts = Accounts(store)
            everyone = [User("admin", "admin"), *users]
            admin, *tokens = (accounts.issue(accounts.add(user).name, "token") for user in everyone)
        port, headers = free_port(), {"Authorization": f"Bearer {admin}"}
        with (
            Server([*NEARWATCH, "serve", "--data-dir", folder, "--port", port], port) as server,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=600) as client,
        ):
            yield Served(client, tokens, server.process.pid)
