"""The live stream: alert changes, word that the map is stale, and heartbeats, as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response
from fastapi.sse import EventSourceResponse, format_sse_event

from models.units import to_datetime
from nearwatch.access.roles import STAFF, User
from nearwatch.api.alerts_common import audit_reading, viewer_of
from nearwatch.api.caller import Presented, Proof, too_many
from nearwatch.api.context import Context, Service, Staff, encode
from streams.alerting.desk import Changes
from streams.checks import wall_clock
from streams.stores.store import StoreUnavailable

HEARTBEAT_SECONDS = 5
MAX_STREAMS_PER_USER = 200
_GLANCE_SECONDS = 0.25  # how often a stream looks for a stale map, and for the server stopping
_PAUSE_PER_STREAM = 0.02  # so that all streams together read the alerts at most 50 times a second

router = APIRouter(tags=["live"])


@router.get("/api/stream")
async def stream(
    service: Context,
    user: Staff,
    presented: Presented,
    after: Annotated[int | None, Query(ge=0, description="The `cursor` of the alerts that you hold.")] = None,
    last_event_id: Annotated[int | None, Header(ge=0, description="Takes the place of `after`.")] = None,
) -> Response:
    """Events named `heartbeat`, `alerts`, `map` and `end`."""
    if service.streams[user.name] >= MAX_STREAMS_PER_USER:
        raise too_many(f"one user may hold {MAX_STREAMS_PER_USER} streams", HEARTBEAT_SECONDS)
    cursor = next(n for n in (last_event_id, after, service.alerting.desk.number) if n is not None)
    # The header stops nginx from holding events back.
    return EventSourceResponse(
        _counted(service, user, presented, cursor), headers={"X-Accel-Buffering": "no"}
    )


async def _counted(service: Service, user: User, presented: Proof, cursor: int) -> AsyncIterator[bytes]:
    service.streams[user.name] += 1
    try:
        async for event in _events(service, user, presented, cursor):
            yield event
    except StoreUnavailable:
        return  # nobody can be vouched for; the client shows a lost connection, and tries again
    finally:
        service.streams[user.name] -= 1


async def _events(service: Service, user: User, presented: Proof, cursor: int) -> AsyncIterator[bytes]:
    alerting = service.alerting
    announced: dict[str, Any] | None = None
    next_beat = 0.0
    yield format_sse_event(id=str(cursor), retry=1000)
    while not service.stopping:
        beat = time.monotonic() >= next_beat
        news = alerting.desk.number != cursor
        if beat or news:
            # Asked again before every alert, so that nothing reaches someone who has lost the right to it.
            holder = await asyncio.to_thread(service.accounts.holder, *presented)
            if holder != user:
                yield _event("end", {"reason": "changed" if holder and holder.role in STAFF else "revoked"})
                return
        if news:
            changes = await asyncio.to_thread(_changes, service, user, cursor)
            cursor = changes.cursor
            if changes.reset or changes.alerts or changes.removed or changes.silences:
                yield _event("alerts", changes, cursor)
            await asyncio.sleep(_PAUSE_PER_STREAM * service.streams.total())
        if announced is not service.maps.announced:
            before, announced = announced or {}, service.maps.announced
            if stale := [j for j, version in announced.items() if user.sees(j) and before.get(j) != version]:
                yield _event("map", {"jurisdictions": stale})
        if beat:
            next_beat = time.monotonic() + HEARTBEAT_SECONDS
            pulse = {
                "time": to_datetime(wall_clock()),
                "seconds": HEARTBEAT_SECONDS,
                "problem": service.trouble,
            }
            yield _event("heartbeat", pulse, cursor)
        with suppress(TimeoutError):
            async with asyncio.timeout(_GLANCE_SECONDS):
                await alerting.changed(cursor)


def _changes(service: Service, user: User, cursor: int) -> Changes:
    changes = service.alerting.desk.changes(viewer_of(user), cursor)
    audit_reading(service, user, changes.alerts)
    return changes


def _event(name: str, data: Any, cursor: int | None = None) -> bytes:
    return format_sse_event(
        event=name, data_str=encode(data).decode(), id=None if cursor is None else str(cursor)
    )
