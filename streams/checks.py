"""The one gate that every event passes, whether it came by Kafka, HTTP or file."""

import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

from models.units import to_datetime
from streams.events import (
    DEFAULT_JURISDICTION,
    SUPERVISION_TYPES,
    Event,
    Incident,
    Reason,
    Rejection,
    Stream,
    SupervisionEvent,
)
from streams.settings import Zones

MAX_EVENT_BYTES = 256 * 1024
MAX_NAME_LENGTH = 256  # ids, categories, areas and the like
MAX_TEXT_LENGTH = 32_768  # one value among the attributes
MAX_OFFENDERS = 500
MAX_NESTING = 8
MAX_REVISION = 2**63 - 1
KEPT_PAYLOAD_BYTES = 4096  # how much of a rejected event is kept for inspection
EARLIEST = datetime(1900, 1, 1, tzinfo=UTC)
LATEST_END = datetime(2200, 1, 1, tzinfo=UTC)

_DECODERS: dict[Stream, Callable[[bytes], Event]] = {
    "incidents": msgspec.json.Decoder(Incident).decode,
    "supervision": msgspec.json.Decoder(SupervisionEvent).decode,
}


def wall_clock() -> int:
    """The time now, in microseconds."""
    return time.time_ns() // 1000


class Refused(Exception):
    """An event cannot be accepted."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class Gate:
    """Decodes and checks the events of one stream against the clock `wall`."""

    def __init__(self, stream: Stream, zones: Zones, wall: int) -> None:
        self.stream = stream
        self._zones = zones
        self._decode = _DECODERS[stream]
        self._latest = to_datetime(wall) + timedelta(days=1)

    def read(
        self, messages: Iterable[bytes | None], position: Callable[[int], str]
    ) -> tuple[list[Any], list[Rejection]]:
        """The good events among JSON messages, and a rejection for each other. `position` names the i-th."""
        events: list[Event] = []
        rejections: list[Rejection] = []
        for index, message in enumerate(messages):
            try:
                event = self.decode(message)
                self.check(event)
                events.append(event)
            except Refused as refusal:
                rejections.append(self._rejection(refusal, position(index), message or b""))
        return events, rejections

    def decode(self, message: bytes | None) -> Event:
        """One JSON message as an unchecked event. Raises `Refused`."""
        if not message:
            raise Refused("undecodable", "the message is empty; to withdraw an event, set `retracted`")
        if len(message) > MAX_EVENT_BYTES:
            raise Refused("too_large", f"the message is over {MAX_EVENT_BYTES} bytes")
        try:
            return self._decode(message)
        except msgspec.ValidationError as error:
            text = str(error)
            if "missing required field" in text:
                raise Refused("missing_field", "`id` is missing") from None
            raise Refused("bad_time" if "RFC3339" in text else "wrong_type", text) from None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Refused("undecodable", str(error)) from None
        except RecursionError:
            raise Refused("too_large", f"the message nests deeper than {MAX_NESTING} levels") from None

    def check(self, event: Event) -> None:
        """Raise `Refused` unless the event is sound. Times without an offset get their zone, in place."""
        if not 0 < len(event.id) <= MAX_NAME_LENGTH:
            _check_name("id", event.id)
        if event.jurisdiction != DEFAULT_JURISDICTION:
            _check_name("jurisdiction", event.jurisdiction)
        if event.revision and not 0 <= event.revision <= MAX_REVISION:
            raise Refused("wrong_type", f"`revision` must be from 0 to {MAX_REVISION}")
        if event.retracted:
            # Nothing but its identity matters, so nothing else is checked, or kept.
            for field in set(event.__struct_fields__) - {"id", "jurisdiction", "revision", "retracted"}:
                setattr(event, field, None)
            return
        event.time = self._checked_time(event, "time", event.time, self._latest)
        if event.reported is not None:
            event.reported = self._checked_time(event, "reported", event.reported, LATEST_END)
        if event.attributes:
            _check_values(event.attributes, 1)
        if isinstance(event, Incident):
            self._check_incident(event)
        else:
            _check_supervision(event)

    def _check_incident(self, event: Incident) -> None:
        lon, lat = event.lon, event.lat
        if lon is None or lat is None:
            raise Refused("missing_field", f"`{'lon' if lon is None else 'lat'}` is missing")
        if not (-180 <= lon <= 180 and -90 <= lat <= 90):
            raise Refused("bad_coordinates", "`lon` must be within ±180 and `lat` within ±90")
        if lon == 0 and lat == 0:
            raise Refused("bad_coordinates", "(0, 0) is what a failed geocoder gives")
        _check_name("category", event.category)
        if event.area is not None:
            _check_length("area", event.area)
        if event.time_end is not None:
            event.time_end = self._checked_time(event, "time_end", event.time_end, LATEST_END)
        if event.offenders:
            if len(event.offenders) > MAX_OFFENDERS:
                raise Refused("too_large", f"there are more than {MAX_OFFENDERS} offenders")
            _check_values(event.offenders, 1)

    def _checked_time(self, event: Event, field: str, moment: datetime | None, latest: datetime) -> datetime:
        if moment is None:
            raise Refused("missing_field", f"`{field}` is missing")
        if moment.tzinfo is None:
            zone = self._zones.zone(event.jurisdiction)
            if zone is None:
                raise Refused("bad_time", f"`{field}` has no UTC offset, and no timezone is set")
            moment = moment.replace(tzinfo=zone)
        # Comparing years is far cheaper than comparing times in different zones, and settles most.
        if not EARLIEST.year < moment.year < latest.year - 1 and not EARLIEST <= moment <= latest:
            problem = "before 1900" if moment < EARLIEST else "more than a day ahead of the clock"
            raise Refused("bad_time", f"`{field}` is {problem}")
        return moment

    def _rejection(self, refusal: Refused, position: str, message: bytes) -> Rejection:
        payload = message[:KEPT_PAYLOAD_BYTES].decode(errors="replace")
        return Rejection(self.stream, refusal.reason, str(refusal), position, payload, _jurisdiction(message))


class _Addressed(msgspec.Struct):
    jurisdiction: str = DEFAULT_JURISDICTION


def _jurisdiction(message: bytes) -> str:
    """Whose a rejected message is, as far as it can be read."""
    try:
        name = msgspec.json.decode(message, type=_Addressed).jurisdiction
        _check_name("jurisdiction", name)
    except (ValueError, msgspec.DecodeError, RecursionError, Refused):
        return DEFAULT_JURISDICTION
    return name


def _check_supervision(event: SupervisionEvent) -> None:
    _check_name("person", event.person)
    _check_name("type", event.type)
    event.type = (event.type or "").strip().lower().replace(" ", "_")
    if event.type not in SUPERVISION_TYPES:
        raise Refused("wrong_type", f"`type` must be one of {', '.join(SUPERVISION_TYPES)}")
    _check_length("officer", event.officer or "")
    _check_length("community", event.community or "")


def _check_name(field: str, name: str | None) -> None:
    if not name or name.isspace():
        raise Refused("missing_field", f"`{field}` is missing")
    _check_length(field, name)


def _check_length(field: str, name: str) -> None:
    if len(name) > MAX_NAME_LENGTH:
        raise Refused("too_large", f"`{field}` is over {MAX_NAME_LENGTH} characters")


def _check_values(values: dict[str, Any] | list[Any], depth: int) -> None:
    if depth > MAX_NESTING:
        raise Refused("too_large", f"the message nests deeper than {MAX_NESTING} levels")
    for value in values.values() if isinstance(values, dict) else values:
        if isinstance(value, str):
            if len(value) > MAX_TEXT_LENGTH:
                raise Refused("too_large", f"a value is over {MAX_TEXT_LENGTH} characters")
        elif isinstance(value, dict | list):
            _check_values(value, depth + 1)
