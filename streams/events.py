"""The events that nearwatch accepts, and the batches in which they reach the processor."""

from datetime import datetime
from typing import Any, Literal

import msgspec

DEFAULT_JURISDICTION = "default"

Stream = Literal["incidents", "supervision"]

SUPERVISION_TYPES = (
    "enrolled",
    "updated",
    "check_in",
    "missed_appointment",
    "drug_test",
    "employment",
    "residence",
    "programme",
    "monitoring_violation",
    "arrest",
    "transferred",
    "discharged",
)


class Incident(msgspec.Struct, omit_defaults=True, gc=False):
    """A crime. Only a retraction may lack `time`, `lon`, `lat` and `category`."""

    id: str
    time: datetime | None = None
    lon: float | None = None
    lat: float | None = None
    category: str | None = None
    jurisdiction: str = DEFAULT_JURISDICTION
    area: str | None = None
    time_end: datetime | None = None
    reported: datetime | None = None
    revision: int | None = None  # see `streams.identity`
    retracted: bool = False
    offenders: list[dict[str, Any]] | None = None
    attributes: dict[str, Any] | None = None


class SupervisionEvent(msgspec.Struct, omit_defaults=True, gc=False):
    """An event in a supervised life. Only a retraction may lack `time`, `person` and `type`."""

    id: str
    time: datetime | None = None
    person: str | None = None
    type: str | None = None
    jurisdiction: str = DEFAULT_JURISDICTION
    officer: str | None = None
    community: str | None = None
    reported: datetime | None = None
    revision: int | None = None  # see `streams.identity`
    retracted: bool = False
    attributes: dict[str, Any] | None = None


Event = Incident | SupervisionEvent

Reason = Literal[
    "undecodable", "missing_field", "wrong_type", "bad_coordinates", "bad_time", "too_large", "forbidden"
]


class Rejection(msgspec.Struct, omit_defaults=True):
    """A refused input. `detail` and `payload` may be personal; `reason` and `position` never are."""

    stream: Stream
    reason: Reason
    detail: str
    position: str  # "incidents/0/1742" on Kafka, "line 3" over HTTP, "a.csv:17" in a file
    payload: str = ""
    jurisdiction: str = DEFAULT_JURISDICTION


class Command(msgspec.Struct):
    """An instruction that takes its turn among the events, such as erasing a person."""

    name: str
    arguments: dict[str, Any] = {}


class Batch(msgspec.Struct, omit_defaults=True, kw_only=True):
    """Checked inputs of one jurisdiction, applied in the order of these fields."""

    jurisdiction: str
    received: int | None = None  # wall time of arrival in microseconds; None in a replay
    backfill: bool = False  # history: it counts in full and notifies no one
    incidents: list[Incident] = []
    supervision: list[SupervisionEvent] = []
    commands: list[Command] = []
    rejections: list[Rejection] = []


class Tick(msgspec.Struct):
    """The wall clock as a recorded input, so that quiet feeds cool down and a replay does the same."""

    wall: int
