"""Silences."""

from fastapi import APIRouter, Response
from pydantic import AwareDatetime

from alerts.alert import Kind, Severity
from alerts.lifecycle.matching import Match
from alerts.lifecycle.shown import ShownSilence
from models.units import to_micros
from nearwatch.access.roles import User
from nearwatch.api.alerts_common import Body, Names, Period, Text, refusals, viewer_of
from nearwatch.api.context import Context, Service, Staff, reply

router = APIRouter()


class Matching(Body):
    jurisdictions: Names = ()
    kinds: tuple[Kind, ...] = ()
    severities: tuple[Severity, ...] = ()
    categories: Names = ()
    areas: Names = ()


class NewSilence(Period):
    match: Matching
    reason: Text
    starts: AwareDatetime | None = None


@router.get("/api/silences")
def list_silences(service: Context, user: Staff) -> Response:
    return reply({"silences": service.alerting.desk.silences(viewer_of(user))})


@router.post("/api/silences")
def add_silence(given: NewSilence, service: Context, user: Staff) -> Response:
    """For some `minutes` or `until` a time, matching alerts in the caller's jurisdictions notify no one."""
    desk = service.alerting.desk
    match = given.match.model_dump()
    if any(match.values()):
        match["jurisdictions"] = given.match.jurisdictions or user.jurisdictions
    starts = max(desk.clock(), to_micros(given.starts) if given.starts else 0)
    with refusals():
        silence = desk.silence(viewer_of(user), Match(**match), given.end(starts), given.reason, starts)
    _audit(service, user, "silence.add", silence)
    return reply(silence, 201)


@router.delete("/api/silences/{silence_id}")
def lift_silence(silence_id: str, service: Context, user: Staff) -> Response:
    """End a silence now. Open alerts that it held back are sent."""
    with refusals():
        silence = service.alerting.desk.lift(viewer_of(user), silence_id)
    _audit(service, user, "silence.lift", silence)
    return reply(silence)


def _audit(service: Service, user: User, action: str, silence: ShownSilence) -> None:
    places = silence.match.jurisdictions
    jurisdiction = places[0] if len(places) == 1 else None
    service.audit.record(user, action, silence.id, jurisdiction, match=silence.match, until=silence.until)
