"""Events in, as JSON Lines. A body is checked and stored a piece at a time, so memory stays flat."""

import asyncio
import codecs
from collections.abc import AsyncIterator
from typing import Annotated

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response

from nearwatch.access.roles import User
from nearwatch.api.context import Context, Service, allow, reply
from streams.batching import by_jurisdiction
from streams.checks import MAX_EVENT_BYTES, Gate, Refused, wall_clock
from streams.events import Batch, Event, Rejection, Stream
from streams.settings import Zones

PIECE_BYTES = 1024 * 1024
PIECE_LINES = 10_000
MAX_REJECTED_LINES = 100_000
_INLINE_LINES = 50  # fewer are checked sooner than a thread would start on them
_SENT_AGAIN = "Lines before that point may have been stored; sending them again adds nothing."

router = APIRouter(tags=["events"])

Feeder = Annotated[User, allow("ingest", "admin")]
Backfill = Annotated[bool, Query(description="History: it counts in full and notifies no one.")]
_BODY = {
    "requestBody": {"required": True, "content": {"application/x-ndjson": {"schema": {"type": "string"}}}}
}


class RejectedLine(msgspec.Struct, gc=False):
    line: int
    reason: str
    detail: str


@router.post("/api/incidents", openapi_extra=_BODY)
async def post_incidents(
    request: Request, service: Context, user: Feeder, backfill: Backfill = False
) -> Response:
    """One incident a line. The reply comes once they are durable, and names each rejected line."""
    return await _ingest("incidents", request, service, user, backfill)


@router.post("/api/supervision", openapi_extra=_BODY)
async def post_supervision(
    request: Request, service: Context, user: Feeder, backfill: Backfill = False
) -> Response:
    """One supervision event a line. The reply comes once they are durable, and names each rejected line."""
    return await _ingest("supervision", request, service, user, backfill)


async def _ingest(stream: Stream, request: Request, service: Service, user: User, backfill: bool) -> Response:
    accepted = 0
    rejected: list[RejectedLine] = []
    async for first, lines in numbered_lines(_body(request, service.settings.server.request_megabytes)):
        gate = _SendersGate(stream, service.settings, user)
        if len(lines) < _INLINE_LINES:
            batches, refused = gate.batches(lines, first, backfill)
        else:
            batches, refused = await asyncio.to_thread(gate.batches, lines, first, backfill)
        rejected += refused
        if len(rejected) > MAX_REJECTED_LINES:
            example = f"line {rejected[0].line}: {rejected[0].detail}"
            raise HTTPException(
                400, f"over {MAX_REJECTED_LINES:,} lines were rejected ({example}). {_SENT_AGAIN}"
            )
        if batches:
            await service.intake.submit(batches)
            service.alerting.wake()
        accepted += sum(len(getattr(batch, stream)) for batch in batches)
    return reply({"accepted": accepted, "rejected": rejected})


async def _body(request: Request, megabytes: int) -> AsyncIterator[bytes]:
    if request.headers.get("Content-Encoding", "identity") != "identity":
        raise HTTPException(415, "send the lines uncompressed; `nearwatch send` reads compressed files")
    too_large = f"a request may hold {megabytes} MB; send several, as `nearwatch send` does."
    room = megabytes * 1024 * 1024
    if int(request.headers.get("Content-Length", 0)) > room:
        raise HTTPException(413, too_large)
    async for chunk in request.stream():
        room -= len(chunk)
        if room < 0:
            raise HTTPException(413, f"{too_large} {_SENT_AGAIN}")
        yield chunk


async def numbered_lines(
    chunks: AsyncIterator[bytes], piece_bytes: int = PIECE_BYTES
) -> AsyncIterator[tuple[int, list[bytes]]]:
    """Runs of whole lines, each with the number of its first. Of an overlong line only the start is held."""
    number = 1
    held = bytearray()
    ended = False
    while not ended:
        chunk = await anext(chunks, None)
        ended = chunk is None
        held += chunk or b""
        if not ended and len(held) < piece_bytes:
            continue
        lines = bytes(held).split(b"\n")
        if not ended:
            # The margin keeps a line that was cut here over the limit once a byte order mark is off it.
            held = bytearray(lines.pop()[: MAX_EVENT_BYTES + 8])
        if number == 1 and lines:
            lines[0] = lines[0].removeprefix(codecs.BOM_UTF8)
        for start in range(0, len(lines), PIECE_LINES):
            yield number + start, lines[start : start + PIECE_LINES]
        number += len(lines)


class _SendersGate(Gate):
    """Also refuses the events of jurisdictions that are not the sender's."""

    def __init__(self, stream: Stream, zones: Zones, sender: User) -> None:
        self._wall = wall_clock()
        self._sender = sender
        super().__init__(stream, zones, self._wall)

    def decode(self, message: bytes | None) -> Event:
        event = super().decode(message)
        if not self._sender.sees(event.jurisdiction):
            allowed = ", ".join(self._sender.jurisdictions)
            raise Refused("forbidden", f"`jurisdiction` must be one of this token's: {allowed}")
        return event

    def batches(
        self, lines: list[bytes], first: int, backfill: bool
    ) -> tuple[list[Batch], list[RejectedLine]]:
        """One batch for each jurisdiction, and the lines that were refused. Blank lines are passed over."""
        filled = [i for i, line in enumerate(lines) if len(line) > MAX_EVENT_BYTES or line.strip()]
        events, rejections = self.read([lines[i] for i in filled], lambda i: f"line {first + filled[i]}")
        for rejection in rejections:
            if not self._sender.sees(rejection.jurisdiction):
                rejection.jurisdiction = self._sender.jurisdictions[0]  # not even a refusal lands elsewhere
        batches = by_jurisdiction(self.stream, events, rejections, self._wall, backfill)
        return batches, list(map(_rejected_line, rejections))


def _rejected_line(rejection: Rejection) -> RejectedLine:
    return RejectedLine(int(rejection.position.removeprefix("line ")), rejection.reason, rejection.detail)
