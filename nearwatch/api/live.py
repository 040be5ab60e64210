"""The live stream: alert changes, word that the map is stale, and heartbeats, as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from fastapi.sse import EventSourceResponse, format_sse_event

from models.units import to_datetime
from nearwatch.access.roles import STAFF, User
from nearwatch.api.alerts_common import audit_reading, viewer_of
from nearwatch.api.broadcast import Bulletin, event
from nearwatch.api.caller import Presented, Proof, too_many
from nearwatch.api.context import Context, Service, Staff
from streams.checks import wall_clock
from streams.stores.store import StoreUnavailable

HEARTBEAT_SECONDS = 5
MAX_STREAMS_PER_USER = 200
_GLANCE_SECONDS = 0.25  # how often a stream looks for a stale map, and for the server stopping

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
        async for sent in _events(service, user, presented, cursor):
            yield sent
    except StoreUnavailable:
        return  # nobody can be vouched for; the client shows a lost connection, and tries again
    finally:
        service.streams[user.name] -= 1


async def _events(service: Service, user: User, presented: Proof, cursor: int) -> AsyncIterator[bytes]:
    broadcast = service.broadcast
    announced: dict[str, str] = {}
    next_beat, news = 0.0, True
    yield format_sse_event(id=str(cursor), retry=1000)
    while not service.stopping:
        next_round = broadcast.next_round
        bulletin = await broadcast.bulletin(viewer_of(user), cursor) if news else Bulletin(cursor, b"", [])
        cursor, beat = bulletin.cursor, time.monotonic() >= next_beat
        if beat or bulletin.event:
            # Asked again before every alert, so that nothing reaches someone who has lost the right to it.
            holder = await asyncio.to_thread(service.accounts.holder, *presented)
            if holder != user:
                yield event("end", {"reason": "changed" if holder and holder.role in STAFF else "revoked"})
                return
        if bulletin.personal:
            await asyncio.to_thread(audit_reading, service, user, bulletin.personal)
        if bulletin.event:
            yield bulletin.event
        before, announced = announced, service.maps.announced
        if announced is not before and (
            stale := [j for j, version in announced.items() if user.sees(j) and before.get(j) != version]
        ):
            yield event("map", {"jurisdictions": stale})
        if beat:
            next_beat = time.monotonic() + HEARTBEAT_SECONDS
            pulse = {"time": to_datetime(wall_clock()), "seconds": HEARTBEAT_SECONDS}
            yield event("heartbeat", {**pulse, "problem": service.trouble}, cursor)
        with suppress(TimeoutError):
            async with asyncio.timeout(_GLANCE_SECONDS):
                await next_round.wait()
        news = next_round.is_set()
