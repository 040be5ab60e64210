"""Reading alerts and acting on them."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Query, Response
from pydantic import AwareDatetime

from alerts.alert import Kind, Severity
from alerts.delivery import cap
from alerts.lifecycle import index, transitions
from alerts.lifecycle.matching import Match
from alerts.lifecycle.record import Outcome, Record, State
from models.errors import InputError
from models.units import to_micros
from nearwatch.access.roles import User
from nearwatch.api import alerts_delivery, alerts_silences
from nearwatch.api.alerts_common import Body, Period, Text, audit_reading, refusals, viewer_of
from nearwatch.api.context import Context, Service, Staff, reply, require_jurisdiction

router = APIRouter(tags=["alerts"])


class Remark(Body):
    note: Text = ""


class Shelf(Remark, Period):
    pass


class Resolution(Remark):
    outcome: Outcome


@router.get("/api/alerts")
def list_alerts(
    service: Context,
    user: Staff,
    state: Annotated[tuple[State, ...], Query()] = (),
    kind: Annotated[tuple[Kind, ...], Query()] = (),
    severity: Annotated[tuple[Severity, ...], Query()] = (),
    jurisdiction: Annotated[tuple[str, ...], Query()] = (),
    category: Annotated[tuple[str, ...], Query()] = (),
    area: Annotated[tuple[str, ...], Query(description="An alert's area, or a beat.")] = (),
    hotspot: str | None = None,
    person: str | None = None,
    since: Annotated[AwareDatetime | None, Query(description="The earliest event time.")] = None,
    limit: Annotated[int, Query(ge=1, le=5000)] = 500,
    after: Annotated[str | None, Query(description="The `next` of the page before.")] = None,
) -> Response:
    """The alerts that the caller may see, most urgent first. A filter may be repeated."""
    for name in jurisdiction:
        require_jurisdiction(user, name)
    match = Match(
        jurisdictions=jurisdiction, kinds=kind, severities=severity, categories=category, areas=area
    )
    query = index.Query(match, state, hotspot, person, since, _position(after) if after else None)
    page = service.alerting.desk.page(viewer_of(user), query, limit)
    audit_reading(service, user, page.alerts)
    following = page.next and urlsafe_b64encode(msgspec.json.encode(page.next)).decode()
    return reply({"alerts": page.alerts, "counts": page.counts, "next": following, "cursor": page.cursor})


@router.get("/api/alerts/{alert_id}")
def get_alert(alert_id: str, service: Context, user: Staff) -> Response:
    """One alert. For those who may see offenders, a series also has `personal.search_area`."""
    with refusals():
        alert = service.alerting.desk.alert(viewer_of(user), alert_id)
    if alert.kind == "offender_series" and user.sees_offenders:
        alert.personal = alert.personal | {"search_area": _search_area(alert.evidence)}
    audit_reading(service, user, [alert])
    return reply(alert)


@router.get("/api/alerts/{alert_id}/cap")
def export_alert(
    alert_id: str, service: Context, user: Staff, format: Literal["xml", "json"] = "xml"
) -> Response:
    """The alert in the Common Alerting Protocol 1.2, with nothing personal. As JSON, it is in `xml`."""
    desk = service.alerting.desk
    with refusals():
        record = desk.record(viewer_of(user), alert_id)
    xml = cap.to_cap(record, desk.policy.console_url, exercise=service.simulated)
    return reply({"xml": xml.decode()}) if format == "json" else Response(xml, media_type=cap.MEDIA_TYPE)


@router.post("/api/alerts/{alert_id}/acknowledge")
def acknowledge(alert_id: str, service: Context, user: Staff, given: Remark | None = None) -> Response:
    """Take the alert in hand. It is not escalated, and opens again only if its severity rises."""
    return _act(service, user, alert_id, transitions.acknowledge, note=given.note if given else "")


@router.post("/api/alerts/{alert_id}/shelve")
def shelve(alert_id: str, given: Shelf, service: Context, user: Staff) -> Response:
    """Put the alert aside for some `minutes` or `until` a time, when it opens again."""
    until = given.end(service.alerting.desk.clock())
    return _act(service, user, alert_id, transitions.shelve, until=until, note=given.note)


@router.post("/api/alerts/{alert_id}/resolve")
def resolve(alert_id: str, given: Resolution, service: Context, user: Staff) -> Response:
    return _act(service, user, alert_id, transitions.resolve, outcome=given.outcome, note=given.note)


@router.post("/api/alerts/{alert_id}/reopen")
def reopen(alert_id: str, service: Context, user: Staff, given: Remark | None = None) -> Response:
    """Undo an acknowledgement, a shelving or a resolution. Its receivers are told again."""
    return _act(service, user, alert_id, transitions.reopen, note=given.note if given else "")


@router.post("/api/alerts/{alert_id}/note")
def note(alert_id: str, given: Remark, service: Context, user: Staff) -> Response:
    return _act(service, user, alert_id, transitions.note, note=given.note)


def _act(
    service: Service, user: User, alert_id: str, action: Callable[..., Record], **details: Any
) -> Response:
    with refusals():
        alert = service.alerting.desk.act(viewer_of(user), alert_id, action, **details)
    # The note stays with the alert, where only those who may see the alert can read it.
    service.audit.record(user, f"alert.{action.__name__}", alert.id, alert.jurisdiction)
    return reply(alert)


def _search_area(evidence: msgspec.Raw) -> dict[str, Any] | None:
    from models.analysis.profile import search_areas

    incidents = msgspec.json.decode(evidence)["incidents"]
    times = [to_micros(datetime.fromisoformat(each["time"])) for each in incidents]
    return search_areas([each["lon"] for each in incidents], [each["lat"] for each in incidents], times)


def _position(text: str) -> index.Rank:
    try:
        return msgspec.json.decode(urlsafe_b64decode(text), type=index.Rank)
    except ValueError:
        raise InputError("`after` must be the `next` of an earlier page") from None


router.include_router(alerts_silences.router)
router.include_router(alerts_delivery.router)
