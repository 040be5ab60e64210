"""Running a demo: a throwaway deployment, its users, and the show."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from alerts.delivery.settings import AlertingSettings
from nearwatch.access.links import sign_in_link
from nearwatch.access.roles import Role, User
from nearwatch.api.service import Service
from nearwatch.api.settings import ServerSettings
from nearwatch.demo.show import Show, play, send
from nearwatch.settings import Settings
from nearwatch.supervision.looks import mark_seen
from streams.checks import wall_clock
from streams.kafka.settings import KafkaSettings
from streams.stores.settings import RedisSettings
from streams.supervision.activation import Activations
from streams.supervision.register import Register

ROLES: tuple[Role, ...] = ("operator", "officer", "supervisor", "analyst", "admin")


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
        alerting=AlertingSettings(beats=settings.alerting.beats, beat_name=settings.alerting.beat_name),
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
    show = await asyncio.to_thread(make)
    if show.model:
        Activations(service.store).activate(show.model, None, "demo", datetime.now(UTC))
    say(f"Loading {len(show.history) + len(show.recent):,} events of history...")
    await send(service.intake, show.history, backfill=True)
    await send(service.intake, show.recent)
    entrance = await asyncio.to_thread(_admit, service, show.officer)
    service.preparing = service.trouble = None
    await asyncio.to_thread(opened, entrance)
    await play(service.intake, show.cues)
    say("Every event has been played. The console stays open.")


def _admit(service: Service, officer: str | None) -> Entrance:
    accounts, server = service.accounts, service.settings.server
    users = [User(role, role, officer if role == "officer" else None) for role in ROLES]
    for jurisdiction in service.views.jurisdictions() if officer else ():
        # As if the officer had looked a moment ago, so that only what the show changes is marked as new.
        register = Register(service.store, jurisdiction)
        mark_seen(register, "officer", [each.person for each in register.caseload(officer)], wall_clock())
    links = {user.name: sign_in_link(accounts, accounts.add(user).name, server) for user in users}
    return Entrance(server.url(), links, accounts.issue("admin", "token"))
