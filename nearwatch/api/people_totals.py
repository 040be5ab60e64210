"""Supervised people in sum: by officer, and by community beside its hotspots."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Response

from nearwatch.access.roles import User
from nearwatch.api.context import Context, Jurisdictions, allow, reply
from nearwatch.api.maps import Moment
from nearwatch.api.snapshot import Filter, Snapshot
from nearwatch.supervision.communities import community_rows
from streams.supervision.register import Register
from streams.supervision.totals import COMMUNITY, OFFICER, named

router = APIRouter(tags=["people"])

_OF_A_HOTSPOT = ("id", "category", "area", "size", "lon", "lat")


@router.get("/api/officers")
def officers(
    service: Context, user: Annotated[User, allow("supervisor", "admin")], jurisdictions: Jurisdictions
) -> Response:
    """Each officer's load, most open alerts first. An `officer` of null holds those who have none."""
    rows: list[dict[str, Any]] = [
        {"jurisdiction": name, "officer": officer, "people": t.people, "high": t.high, "alerts": t.alerts}
        for name in jurisdictions
        for officer, t in named(Register(service.store, name).totals, OFFICER).items()
    ]
    return reply(
        {"officers": sorted(rows, key=lambda row: (-row["alerts"], -row["high"], row["officer"] or ""))}
    )


@router.get("/api/communities")
async def communities(
    service: Context,
    user: Annotated[User, allow("officer", "supervisor", "analyst", "admin")],
    jurisdictions: Jurisdictions,
) -> Response:
    """Risk and the last 30 days' violations by community, with the active hotspots of the same `area`."""
    smallest = service.settings.risk.small_count
    hotspots = await service.maps.read(Moment(jurisdictions), _active_hotspots)
    rows = []
    for name in jurisdictions:
        totals = await asyncio.to_thread(getattr, Register(service.store, name), "totals")
        found = community_rows(named(totals, COMMUNITY), hotspots[name], smallest)
        rows += [{"jurisdiction": name} | row for row in found]
    return reply({"communities": rows, "small_count": smallest})


def _active_hotspots(snapshots: list[Snapshot]) -> dict[str, list[dict[str, Any]]]:
    return {
        snapshot.jurisdiction: [
            {key: feature["properties"][key] for key in _OF_A_HOTSPOT}
            for feature in snapshot.hotspots(Filter(), active=True, offenders=False)
        ]
        for snapshot in snapshots
    }
