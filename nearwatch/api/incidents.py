"""Incidents for the map, and one incident in full."""

import asyncio
from typing import Any

import numpy as np
from fastapi import APIRouter, HTTPException, Request, Response

from alerts.scene import hotspot_id
from models.incidents import Rows
from models.units import NEVER, SECOND, to_datetime
from nearwatch.api.context import Context, Staff, encode, reply
from nearwatch.api.map_query import Wanted, When, send
from nearwatch.api.snapshot import Filter, Snapshot

_DECIMALS = 5  # about a metre

router = APIRouter(tags=["map"])


@router.get("/api/incidents")
async def incidents(
    request: Request, service: Context, user: Staff, moment: When, wanted: Wanted
) -> Response:
    """The window's incidents as columns, oldest first, with nothing about offenders.

    `time` is in seconds since 1970. `category` and `area` index `categories` and `areas`; -1 is no area.
    `hotspot` is the number at the end of the hotspot's id, or 0 for noise.
    """

    def build(snapshots: list[Snapshot]) -> bytes:
        return encode({"jurisdictions": [_columns(snapshot, wanted) for snapshot in snapshots]})

    return send(request, await service.maps.body(moment, ("incidents", wanted), build))


@router.get("/api/incidents/{incident:path}")
async def incident(incident: str, service: Context, user: Staff, moment: When) -> Response:
    """One incident of the window. Offenders and attributes go only to roles that see them, audited."""

    def find(snapshots: list[Snapshot]) -> list[dict[str, Any]]:
        found = []
        for snapshot in snapshots:
            if incident in snapshot.table.ids:
                row = snapshot.table.ids.index(incident)
                found += described(snapshot, np.array([row]))
                if user.sees_offenders:
                    details = snapshot.table.details(row)
                    found[-1].update(offenders=details.offenders, attributes=details.attributes)
        return found

    found = await service.maps.read(moment, find)
    if not found:
        raise HTTPException(404, "there is no such incident in the window")
    if len(found) > 1:
        raise HTTPException(400, "several jurisdictions use this id; add `?jurisdiction=`")
    if found[0].get("offenders") or found[0].get("attributes"):
        await asyncio.to_thread(
            service.audit.record, user, "offenders.read", incident, found[0]["jurisdiction"]
        )
    return reply(found[0])


def described(snapshot: Snapshot, rows: Rows) -> list[dict[str, Any]]:
    """Incidents in the fields that events have, with their part in a hotspot and nothing personal."""
    table, labels = snapshot.table, snapshot.labels
    fields = table.rows[rows][["time", "time_end", "offset", "lon", "lat", "category", "area"]]
    columns = (rows, fields, labels.hotspot[rows], labels.core[rows])
    return [
        {
            "id": table.ids[row],
            "time": to_datetime(time, offset).isoformat(),
            "time_end": None if end == NEVER else to_datetime(end, offset).isoformat(),
            "lon": lon,
            "lat": lat,
            "category": table.categories[category],
            "jurisdiction": snapshot.jurisdiction,
            "area": table.areas[area] if area >= 0 else None,
            "hotspot": hotspot_id(snapshot.jurisdiction, number) if number else None,
            "role": "core" if core else "border" if number else "noise",
        }
        for row, (time, end, offset, lon, lat, category, area), number, core in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]


def _columns(snapshot: Snapshot, wanted: Filter) -> dict[str, Any]:
    table, rows = snapshot.table, snapshot.rows(wanted)
    return {
        **snapshot.heading(),
        "categories": table.categories.names,
        "areas": table.areas.names,
        "id": table.ids if len(rows) == len(table) else [table.ids[row] for row in rows.tolist()],
        "time": table.time[rows] // SECOND,
        "lon": table.lon[rows].round(_DECIMALS),
        "lat": table.lat[rows].round(_DECIMALS),
        "category": table.rows["category"][rows],
        "area": table.rows["area"][rows],
        "hotspot": snapshot.labels.hotspot[rows],
    }
