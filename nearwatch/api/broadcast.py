"""Alert changes for the live streams, in rounds, so that consoles with the same rights share the work."""

import asyncio
from collections.abc import Hashable
from typing import NamedTuple

import msgspec
from fastapi.sse import format_sse_event

from alerts.lifecycle.access import Viewer
from alerts.lifecycle.shown import ShownAlert
from nearwatch.api.pace import Pace
from streams.alerting.service import Alerting

SHARE = 0.04  # of one core
PATIENCE = 3  # seconds for which an alert may wait in a flood of them
FULL_ALERTS = 25  # a round with more leaves out their evidence and history, which are most of their size


class Bulletin(NamedTuple):
    cursor: int
    event: bytes  # empty if nothing changed that this viewer may see
    personal: list[ShownAlert]  # those whose sight must be audited


class Broadcast:
    """Belongs to the event loop. A round follows a change at once, unless rounds have lately been costly."""

    def __init__(self, alerting: Alerting) -> None:
        self._alerting = alerting
        self._pace = Pace(SHARE, burst=0.25, patience=PATIENCE)
        self._number = alerting.desk.number
        self._bulletins: dict[Hashable, asyncio.Task[Bulletin]] = {}
        self.next_round = asyncio.Event()  # set, and replaced, when the next round starts

    async def run(self) -> None:
        while True:
            await self._alerting.changed(self._number)
            await asyncio.sleep(self._pace.wait())
            self._pace.resume()
            self._number, self._bulletins = self._alerting.desk.number, {}
            started, self.next_round = self.next_round, asyncio.Event()
            started.set()
            # Its cost is known only once the streams have asked.
            await asyncio.sleep(0.02)
            await asyncio.gather(*self._bulletins.values(), return_exceptions=True)

    async def bulletin(self, viewer: Viewer, after: int) -> Bulletin:
        # Offenders are left to whoever opens an alert, so that the audit log shows who really looked.
        key = viewer._replace(name="", offenders=False), after
        if key not in self._bulletins:
            self._bulletins[key] = asyncio.create_task(self._make(*key, self._number))
        bulletins = self._bulletins
        try:
            bulletin = await asyncio.shield(bulletins[key])
        except Exception:
            bulletins.pop(key, None)  # an outage must not outlast itself here
            raise
        self._pace.spend_on_reply(len(bulletin.event))
        return bulletin

    async def _make(self, viewer: Viewer, after: int, number: int) -> Bulletin:
        def make() -> Bulletin:
            changes = self._alerting.desk.changes(viewer, after)
            if after < number < changes.cursor:
                # Every stream stops at the same number, or no two would share the next round.
                changes.cursor = number
            if not (changes.reset or changes.alerts or changes.removed or changes.silences):
                return Bulletin(changes.cursor, b"", [])
            if len(changes.alerts) > FULL_ALERTS:
                changes.alerts = [msgspec.structs.replace(a, evidence={}, history=[]) for a in changes.alerts]
            personal = [alert for alert in changes.alerts if alert.person or alert.personal]
            return Bulletin(changes.cursor, event("alerts", changes, changes.cursor), personal)

        return await self._pace.run(make)


def event(name: str, data: object, cursor: int | None = None) -> bytes:
    text = msgspec.json.encode(data).decode()
    return format_sse_event(event=name, data_str=text, id=None if cursor is None else str(cursor))
