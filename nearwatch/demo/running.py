"""Running a demo: a throwaway deployment, its users, and the show."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from alerts.delivery.settings import AlertingSettings
from nearwatch.access.links import sign_in_link
from nearwatch.access.roles import User
from nearwatch.api.service import Service
from nearwatch.api.settings import ServerSettings
from nearwatch.demo.show import Show, play, send
from nearwatch.settings import Settings
from streams.kafka.settings import KafkaSettings
from streams.stores.settings import RedisSettings
from streams.supervision.activation import Activations

PATIENT_SECONDS = 5


class Entrance(NamedTuple):
    url: str
    links: dict[str, str]  # by role
    token: str  # the admin's


def throwaway(settings: Settings, folder: str) -> Settings:
    """Whatever the settings say, a demo writes to no real deployment and notifies nobody."""
    return msgspec.structs.replace(
        settings,
        data_dir=folder,
        redis=RedisSettings(),
        kafka=KafkaSettings(),
        alerting=AlertingSettings(),
        server=ServerSettings(host=settings.server.host, port=settings.server.port, link_minutes=24 * 60),
    )


async def run_show(
    service: Service,
    make: Callable[[], Show],
    say: Callable[[str], None],
    opened: Callable[[Entrance], None],
) -> None:
    """Load the show's history, call `opened`, and play the rest."""
    service.preparing = "the demo is loading its history"
    patience = "Still loading. The first run compiles the numerical code; later runs take a few seconds."
    notice = asyncio.get_running_loop().call_later(PATIENT_SECONDS, say, patience)
    show = await asyncio.to_thread(make)
    if show.model:
        Activations(service.store).activate(show.model, None, "demo", datetime.now(UTC))
    say(f"Loading {len(show.history) + len(show.recent):,} events of history...")
    await send(service.intake, show.history, backfill=True)
    await send(service.intake, show.recent)
    entrance = await asyncio.to_thread(_admit, service, show.officer)
    notice.cancel()
    service.preparing = service.trouble = None
    await asyncio.to_thread(opened, entrance)
    await play(service.intake, show.cues)
    say("Every event has been played. The console stays open.")


def _admit(service: Service, officer: str | None) -> Entrance:
    accounts, server = service.accounts, service.settings.server
    users = (User("operator", "operator"), User("officer", "officer", officer), User("admin", "admin"))
    links = {user.name: sign_in_link(accounts, accounts.add(user).name, server) for user in users}
    return Entrance(server.url(), links, accounts.issue("admin", "token"))
