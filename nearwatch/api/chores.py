"""What a server does between requests. Each chore outlasts an outage of the store."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from models.units import from_days
from nearwatch.api.maps import POLL_SECONDS
from nearwatch.api.service import Service
from streams.stores.store import StoreUnavailable

Work = Callable[[], Awaitable[None]]


def chores_of(service: Service) -> list[Work]:
    def check_health() -> None:
        """Once, for all of the live streams."""
        service.trouble = service.problem()

    def tidy() -> None:
        service.accounts.forget_expired()
        service.audit.trim(from_days(service.settings.server.audit_days))

    return [
        partial(_every, POLL_SECONDS, service.maps.refresh),
        partial(_every, 2, lambda: asyncio.to_thread(check_health)),
        partial(_every, 3600, lambda: asyncio.to_thread(tidy)),
    ]


async def _every(seconds: float, chore: Work) -> None:
    while True:
        with suppress(StoreUnavailable):
            await chore()
        await asyncio.sleep(seconds)
