"""Hotspots for the map, one hotspot in full, and the window in figures."""

import asyncio
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Request, Response

from nearwatch.api.base_map import GEOJSON
from nearwatch.api.context import Context, Staff, encode, reply, require_jurisdiction
from nearwatch.api.incidents import described
from nearwatch.api.map_query import At, Cached, Wanted, When, micros, send
from nearwatch.api.maps import Moment
from nearwatch.api.snapshot import Filter, Snapshot

LISTED_INCIDENTS = 500

router = APIRouter(tags=["map"])

Active = Annotated[bool | None, Query(description="Only those whose newest incident is at most a span old.")]


def collection(
    snapshots: list[Snapshot], wanted: Filter, active: bool | None, offenders: bool = False
) -> dict[str, Any]:
    features = [feature for snapshot in snapshots for feature in snapshot.hotspots(wanted, active, offenders)]
    return {"type": "FeatureCollection", "features": features}


@router.get("/api/hotspots")
async def hotspots(
    request: Request,
    service: Context,
    user: Staff,
    moment: When,
    wanted: Wanted,
    active: Active = None,
    offenders: Annotated[bool, Query(description="Add repeat offenders' ids. This is audited.")] = False,
) -> Response:
    """GeoJSON. A hotspot passes the filters if any of its incidents does."""
    if offenders:
        if not user.sees_offenders:
            raise HTTPException(403, "your role does not see offenders")
        for jurisdiction in moment.jurisdictions:
            await asyncio.to_thread(service.audit.record, user, "offenders.read", None, jurisdiction)
    query, moment = (wanted, active, offenders), moment._replace(ended=not active)
    body = await service.maps.body(
        moment, ("hotspots", query), lambda found: encode(collection(found, *query))
    )
    return send(request, body, GEOJSON)


@router.get("/api/hotspots/{hotspot:path}")
async def hotspot(
    hotspot: str, service: Context, user: Staff, at: At = None, cached: Cached = False
) -> Response:
    """One hotspot with its newest incidents. The id of one that has merged gives the one it joined."""
    jurisdiction, _, digits = hotspot.rpartition("-")
    require_jurisdiction(user, jurisdiction)

    def find(snapshots: list[Snapshot]) -> dict[str, Any] | None:
        if not snapshots or not (digits.isdecimal() and len(digits) < 19):
            return None
        snapshot = snapshots[0]
        if (number := snapshot.successor(int(digits))) is None:
            return None
        rows = np.flatnonzero(snapshot.labels.hotspot == number)[::-1][:LISTED_INCIDENTS]
        return {**snapshot.hotspot(number, user.sees_offenders), "incidents": described(snapshot, rows)}

    known = jurisdiction in await asyncio.to_thread(service.views.jurisdictions)
    moment, read = Moment([jurisdiction] if known else [], micros(at), cached), service.maps.read
    found = await read(moment, find) or await read(moment._replace(ended=True), find)
    if found is None:
        raise HTTPException(404, "there is no such hotspot in the window")
    if found["properties"].get("repeat_offender_ids"):
        await asyncio.to_thread(service.audit.record, user, "offenders.read", found["id"], jurisdiction)
    return reply(found)


@router.get("/api/summary")
async def summary(request: Request, service: Context, user: Staff, moment: When) -> Response:
    """Each window's counts and entropies by category, with its areas and its extent."""
    body = await service.maps.body(
        moment, "summary", lambda found: encode({"jurisdictions": list(map(_summary, found))})
    )
    return send(request, body)


def _summary(snapshot: Snapshot) -> dict[str, Any]:
    table = snapshot.table
    bounds = None
    if len(table):
        # A few incidents geocoded to another state must not zoom the map out.
        places = np.column_stack([table.lon, table.lat])
        bounds = np.percentile(places, [0.2, 99.8], axis=0, method="nearest").ravel()
    return {
        **snapshot.heading(),
        "categories": snapshot.summary,
        "areas": sorted(table.areas[code] for code in np.unique(table.rows["area"]) if code >= 0),
        "bounds": bounds,
    }
