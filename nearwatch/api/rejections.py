"""Rejected events. What was sent may be personal, so only admins read it, and they can erase it."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, HTTPException, Query, Response

from models.units import to_datetime
from nearwatch.api.context import Admin, Context, Jurisdictions, reply
from streams.rejections import ERASE

router = APIRouter(tags=["administration"])


@router.get("/api/rejections")
def rejections(
    service: Context,
    admin: Admin,
    jurisdictions: Jurisdictions,
    reason: str | None = None,
    limit: Annotated[int, Query(ge=1, le=5000)] = 100,
) -> Response:
    """Newest first, each with its reason and the start of what was sent."""
    kept = [r for name in jurisdictions for r in service.views.rejections(name) if reason in (None, r.reason)]
    shown = sorted(kept, key=lambda rejection: rejection.received, reverse=True)[:limit]
    for jurisdiction in sorted({rejection.jurisdiction for rejection in shown}):
        service.audit.record(admin, "rejections.read", None, jurisdiction)
    listed = [{**msgspec.structs.asdict(r), "received": to_datetime(r.received)} for r in shown]
    return reply({"total": len(kept), "rejections": listed})


@router.delete("/api/rejections")
def erase_rejections(service: Context, admin: Admin, jurisdictions: Jurisdictions) -> Response:
    """Erase all of them. With Kafka, a worker does so a moment after the reply."""
    for jurisdiction in jurisdictions:
        service.audit.record(admin, "rejections.erase", None, jurisdiction)
        service.command(jurisdiction, ERASE)
    return Response(status_code=204)


@router.delete("/api/rejections/{rejection}")
def erase_rejection(rejection: str, service: Context, admin: Admin, jurisdictions: Jurisdictions) -> Response:
    for jurisdiction in jurisdictions:
        if any(kept.id == rejection for kept in service.views.rejections(jurisdiction)):
            service.audit.record(admin, "rejections.erase", rejection, jurisdiction)
            service.command(jurisdiction, ERASE, ids=[rejection])
            return Response(status_code=204)
    raise HTTPException(404, "there is no such rejection")
