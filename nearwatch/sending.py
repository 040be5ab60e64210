"""Files to a deployment: the same events, in the same order, as a replay takes."""

import asyncio
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from models.errors import InputError
from streams.events import Rejection
from streams.files.columns import TIME_FIELDS
from streams.files.reader import AS_WRITTEN, STREAMS, Reading
from streams.kafka.settings import KafkaSettings

if TYPE_CHECKING:
    from nearwatch.cli.client import Client

PAGE_BYTES = 2**20  # the least that a server can be set to take in one request


def send_by_http(
    reading: Reading, api: "Client", backfill: bool, advance: Callable[[int], None]
) -> list[Rejection]:
    """Send a page at a time, each once the last is durable. Gives what the server rejected.

    A time without an offset goes as it was written: the server reads it in its own zone, or rejects it.
    """
    rejections = []
    for stream in STREAMS:
        events, done = getattr(reading, stream), 0
        for event, field in _as_written(events) if reading.as_written else ():
            setattr(event, field, getattr(event, field).replace(tzinfo=None))
        for page in pages(events):
            answer = api.post(f"/api/{stream}", b"".join(page), backfill=backfill or None)
            for refusal in answer["rejected"]:
                event, line = events[done + refusal["line"] - 1], page[refusal["line"] - 1].decode().rstrip()
                rejections.append(
                    Rejection(
                        stream,
                        refusal["reason"],
                        refusal["detail"],
                        f"id {event.id!r}",
                        line,
                        event.jurisdiction,
                    )
                )
            done += len(page)
            advance(len(page))
    return rejections


def send_by_kafka(
    reading: Reading, settings: KafkaSettings, backfill: bool, advance: Callable[[int], None]
) -> None:
    from streams.kafka.sending import send_events

    # Kafka cannot answer that the deployment refused them, so such times are stopped here.
    if reading.as_written and any(_as_written(reading.incidents + reading.supervision)):
        raise InputError("some times have no UTC offset; give --timezone, as in --timezone America/New_York")
    for stream in STREAMS:
        if events := getattr(reading, stream):
            asyncio.run(send_events(settings, stream, events, backfill, advance))


def _as_written(events: list[Any]) -> Iterator[tuple[Any, str]]:
    for event in events:
        for field in TIME_FIELDS:
            if (moment := getattr(event, field, None)) and moment.tzinfo is AS_WRITTEN:
                yield event, field


def pages(events: list[Any]) -> Iterator[list[bytes]]:
    page: list[bytes] = []
    size = 0
    for message in map(msgspec.json.Encoder().encode, events):
        if page and size + len(message) >= PAGE_BYTES:
            yield page
            page, size = [], 0
        page.append(message + b"\n")
        size += len(message) + 1
    if page:
        yield page
