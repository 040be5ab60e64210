"""How a record changes: on a rule's word, by a person's hand, and with time."""

from typing import Any

from msgspec import Raw, json
from msgspec.structs import replace

from alerts.alert import SEVERITIES, Alert
from alerts.lifecycle.record import Lapse, Outcome, Record, Step
from alerts.lifecycle.settings import LifecycleSettings
from models.errors import InputError
from models.units import DAY, MINUTE, from_days

LONGEST_SHELF = 30 * DAY
MOST_NOTES = 200
MOST_STEPS = 500


class WrongState(InputError):
    """The alert is not in a state that allows this, most often because a colleague was quicker."""


def receive(record: Record | None, alert: Alert, now: int) -> Record | None:
    """The record after a rule's latest word. The same object comes back if there is nothing new."""
    evidence, alert = Raw(json.encode(alert.evidence)), replace(alert, evidence={})
    if record is None:
        if alert.ended:
            return None
        history = (Step("raised", now, note=alert.reason),)
        return Record(
            alert=alert,
            evidence=evidence,
            peak=alert.severity,
            raised=now,
            updated=now,
            waiting_since=now,
            history=history,
        )
    if (alert, evidence) == (record.alert, record.evidence):
        return record
    if alert.officer != record.alert.officer:
        former = tuple(dict.fromkeys((*record.former_officers, record.alert.officer)))
        record = _after(record, Step("reassigned", now), former_officers=former)
    record = replace(record, alert=alert, evidence=evidence, updated=now)
    if alert.ended:
        return record if record.state == "resolved" else _resolved(record, None, "ended", "", now)
    if SEVERITIES.index(alert.severity) > SEVERITIES.index(record.peak):
        return _opened(replace(record, peak=alert.severity), Step("worsened", now, note=alert.reason))
    return record


def acknowledge(record: Record, now: int, by: str, note: str = "") -> Record:
    if record.state == "acknowledged" and record.handler == by and not note:
        return record
    if record.state in ("acknowledged", "resolved"):
        raise _already(record)
    step = Step("acknowledged", now, by, note)
    return _after(record, step, state="acknowledged", handler=by, shelved_until=None)


def shelve(record: Record, now: int, by: str, until: int, note: str = "") -> Record:
    if record.state == "resolved":
        raise _already(record)
    if not now < until <= now + LONGEST_SHELF:
        raise InputError(f"shelve an alert until a time within the next {LONGEST_SHELF // DAY} days")
    step = Step("shelved", now, by, note, until=until)
    return _after(record, step, state="shelved", handler=by, shelved_until=until)


def resolve(record: Record, now: int, by: str, outcome: Outcome, note: str = "") -> Record:
    """An alert that resolved itself can still be given a person's outcome."""
    if record.state == "resolved" and record.handler is not None:
        if (record.handler, record.outcome, note) == (by, outcome, ""):
            return record
        raise _already(record)
    return _resolved(record, by, outcome, note, now)


def reopen(record: Record, now: int, by: str, note: str = "") -> Record:
    if record.state == "open":
        raise _already(record)
    return _opened(record, Step("reopened", now, by, note))


def note(record: Record, now: int, by: str, note: str) -> Record:
    if not note.strip():
        raise InputError("the note is empty")
    if sum(step.action == "noted" for step in record.history) >= MOST_NOTES:
        raise InputError(f"an alert holds at most {MOST_NOTES} notes")
    return _after(record, Step("noted", now, by, note))


def due(record: Record, settings: LifecycleSettings) -> int:
    """When `age` will next change the record."""
    if record.shelved_until is not None:
        return record.shelved_until
    expiry = record.updated + from_days(settings.keep_days)
    escalation = _escalation(record, settings)
    return expiry if escalation is None else min(escalation, expiry)


def age(record: Record, now: int, settings: LifecycleSettings) -> Record | None:
    """The record as time has left it; None once it is to be deleted."""
    if now < due(record, settings):
        return record
    if record.state == "resolved":
        return None
    if record.state == "shelved":
        return _opened(record, Step("reopened", now))
    escalation = _escalation(record, settings)
    if escalation is not None and escalation <= now:
        return _after(record, Step("escalated", now), escalated=True, overseen=True)
    return _resolved(record, None, "expired", "", now)


def _escalation(record: Record, settings: LifecycleSettings) -> int | None:
    if record.state != "open" or record.escalated:
        return None
    waits = settings.escalate_after
    if record.confidential:
        minutes = waits.recidivism_risk
    elif record.told is None or record.told.opening < record.opening:
        return None  # a silence has kept it from everyone, so nobody has failed to answer
    else:
        minutes = getattr(waits, record.peak)
    return record.waiting_since + round(minutes * MINUTE) if minutes else None


def _opened(record: Record, step: Step) -> Record:
    # Bad news about a person must not put off the day on which a supervisor hears of an unanswered alert.
    if not (record.confidential and record.state == "open"):
        record = replace(record, waiting_since=step.at, escalated=False)
    return _after(
        record, step, state="open", opening=record.opening + 1, handler=None, shelved_until=None, outcome=None
    )


def _resolved(record: Record, by: str | None, outcome: Outcome | Lapse, note: str, now: int) -> Record:
    step = Step("resolved", now, by, note, outcome=outcome)
    return _after(record, step, state="resolved", handler=by, shelved_until=None, outcome=outcome)


def _after(record: Record, step: Step, **changes: Any) -> Record:
    first, *rest = (*record.history, step)
    return replace(record, history=(first, *rest[1 - MOST_STEPS :]), updated=step.at, **changes)


def _already(record: Record) -> WrongState:
    by = f" by {record.handler}" if record.handler else ""
    return WrongState(f"the alert is already {record.state}{by}")
