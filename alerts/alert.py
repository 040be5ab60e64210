"""An alert, as a rule raises it."""

import hashlib
from datetime import datetime
from typing import Any, Literal

import msgspec

Kind = Literal[
    "hotspot_threshold",
    "hotspot_emerging",
    "offender_series",
    "near_repeat_flow",
    "recidivism_risk",
    "feed_silent",
]
Severity = Literal["info", "warning", "critical"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "critical")


class Alert(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The latest word on one episode. A rule emits it again, under the same id, as the episode changes.

    Everything that identifies or describes an offender or a supervised person belongs in `personal`,
    which never leaves for a shared topic or an outside channel. `title`, `reason` and `evidence` do leave,
    except in a `recidivism_risk` alert, of which only a link does.
    """

    id: str
    kind: Kind
    severity: Severity
    time: datetime  # event time of the trigger
    jurisdiction: str
    title: str
    reason: str
    evidence: dict[str, Any]
    category: str | None = None
    lon: float | None = None
    lat: float | None = None
    hotspot: str | None = None
    area: str | None = None
    person: str | None = None  # personal: whom a `recidivism_risk` alert is about
    officer: str | None = None  # personal: who may see it; None sends it to a supervisor
    personal: dict[str, Any] = {}
    ended: bool = False  # the episode has cooled, so the alert resolves itself


def alert_id(kind: Kind, jurisdiction: str, *episode: str | int) -> str:
    """An id that depends only on what began the episode, so a replay or a restart gives the same one."""
    return hashlib.blake2b(msgspec.json.encode([kind, jurisdiction, *episode]), digest_size=10).hexdigest()
