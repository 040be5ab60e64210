"""Alerts and silences as a signed-in person is shown them."""

from datetime import datetime
from typing import Any

import msgspec

from alerts.alert import Kind, Severity
from alerts.lifecycle.access import Viewer
from alerts.lifecycle.matching import Match
from alerts.lifecycle.record import Action, Lapse, Outcome, Record, State
from alerts.lifecycle.silences import Silence
from models.units import to_datetime


class ShownStep(msgspec.Struct, omit_defaults=True):
    action: Action
    at: datetime
    by: str | None
    note: str
    until: datetime | None = None
    outcome: Outcome | Lapse | None = None


class ShownAlert(msgspec.Struct, kw_only=True, omit_defaults=True):
    id: str
    kind: Kind
    severity: Severity
    time: datetime
    jurisdiction: str
    title: str
    reason: str
    evidence: msgspec.Raw  # a JSON object
    category: str | None
    lon: float | None
    lat: float | None
    hotspot: str | None
    area: str | None
    beats: tuple[str, ...]
    state: State
    ended: bool
    escalated: bool
    handler: str | None
    shelved_until: datetime | None
    outcome: Outcome | Lapse | None
    silenced_by: list[str]
    raised: datetime
    updated: datetime
    history: list[ShownStep]
    can_handle: bool
    # Left out for those who may not see them.
    person: str | None = None
    officer: str | None = None
    personal: dict[str, Any] = {}


class ShownSilence(msgspec.Struct, kw_only=True):
    id: str
    match: Match
    state: str  # pending, active or expired
    starts: datetime
    until: datetime
    by: str
    reason: str
    lifted_by: str | None


def show(record: Record, viewer: Viewer, silenced_by: list[str]) -> ShownAlert:
    """The record for a viewer who may see it."""
    fields: dict[str, Any] = msgspec.structs.asdict(record.alert) | {"evidence": record.evidence}
    if not (record.confidential or viewer.offenders):
        fields.update(person=None, officer=None, personal={})
    return ShownAlert(
        **fields,
        beats=record.beats,
        state=record.state,
        escalated=record.escalated,
        handler=record.handler,
        shelved_until=_moment(record.shelved_until),
        outcome=record.outcome,
        silenced_by=silenced_by,
        raised=to_datetime(record.raised),
        updated=to_datetime(record.updated),
        history=[
            ShownStep(
                step.action, to_datetime(step.at), step.by, step.note, _moment(step.until), step.outcome
            )
            for step in record.history
        ],
        can_handle=viewer.handles(record),
    )


def show_silence(silence: Silence, now: int) -> ShownSilence:
    return ShownSilence(
        id=silence.id,
        match=silence.match,
        state="expired" if now >= silence.until else "active" if now >= silence.starts else "pending",
        starts=to_datetime(silence.starts),
        until=to_datetime(silence.until),
        by=silence.by,
        reason=silence.reason,
        lifted_by=silence.lifted_by,
    )


def _moment(micros: int | None) -> datetime | None:
    return None if micros is None else to_datetime(micros)
