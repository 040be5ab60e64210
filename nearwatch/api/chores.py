"""What a server does between requests. Each chore outlasts an outage of the store."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from models.units import from_days
from nearwatch.api.maps import POLL_SECONDS
from nearwatch.api.service import Service
from streams.stores.store import StoreUnavailable


class Chores:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def refresh_maps(self) -> None:
        await _every(POLL_SECONDS, self._service.maps.refresh)

    async def watch_health(self) -> None:
        """Looks once for all of the live streams."""

        async def look() -> None:
            self._service.trouble = await asyncio.to_thread(self._service.problem)

        await _every(2, look)

    async def tidy(self) -> None:
        def forget() -> None:
            self._service.accounts.forget_expired()
            self._service.audit.trim(from_days(self._service.settings.server.audit_days))

        await _every(3600, lambda: asyncio.to_thread(forget))


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        with suppress(StoreUnavailable):
            await chore()
        await asyncio.sleep(seconds)
