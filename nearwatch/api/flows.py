"""Near-repeat flows and watch zones for the map."""

from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from fastapi import APIRouter, Query, Request, Response

from alerts.flows.rule import VERDICTS, empty_network, read_verdicts
from models.incidents import IncidentTable, fold
from models.units import to_datetime
from nearwatch.api.base_map import GEOJSON
from nearwatch.api.context import Context, Jurisdictions, Service, Staff, encode
from nearwatch.api.map_query import Cached, When, send
from nearwatch.api.maps import Moment
from nearwatch.api.snapshot import Snapshot
from nearwatch.nearrepeat.network import Flows
from nearwatch.nearrepeat.zones import empty_zones, table_zones
from streams.head import memory_table

router = APIRouter(tags=["map"])

Categories = Annotated[list[str] | None, Query(description="A category, or a group of them.")]


@router.get("/api/flows")
async def flows(
    request: Request,
    service: Context,
    user: Staff,
    moment: When,
    category: Categories = None,
    side: Annotated[float | None, Query(description="Only the grid with cells of this side.")] = None,
    significant: Annotated[bool, Query(description="Only significant routes and cells.")] = False,
    limit: Annotated[int | None, Query(ge=0, description="At most so many routes, and cells.")] = None,
    format: Literal["json", "geojson"] = "json",
) -> Response:
    """The window's routes and cells, the significant first and then the busiest.

    Counts are current. `expected`, `p`, `q` and `role` are those of the last refresh, whose time is `as_of`.
    """
    names = tuple(sorted(category or ()))

    def wanted(items: list[Any]) -> list[Any]:
        return [item for item in items if side in (None, item.side) and item.significant >= significant][
            :limit
        ]

    def build(snapshots: list[Snapshot]) -> bytes:
        found = Flows()
        as_of = {snapshot.jurisdiction: _add_flows(found, service, snapshot, names) for snapshot in snapshots}
        found.sort()
        found.routes, found.cells = wanted(found.routes), wanted(found.cells)
        return encode(
            {**(found.geojson() if format == "geojson" else msgspec.structs.asdict(found)), "as_of": as_of}
        )

    body = await service.maps.body(moment, ("flows", names, side, significant, limit, format), build)
    return send(request, body, GEOJSON if format == "geojson" else "application/json")


@router.get("/api/zones")
async def zones(
    request: Request,
    service: Context,
    user: Staff,
    jurisdictions: Jurisdictions,
    category: Categories = None,
    share: Annotated[float | None, Query(gt=0, le=1, description="Of the area: the patrol budget.")] = None,
    cached: Cached = False,
) -> Response:
    """GeoJSON: for each category, the squares likeliest to have the next day's incidents, ranked."""
    names, settings = tuple(sorted(category or ())), service.settings.flows.zones
    settings = msgspec.structs.replace(settings, share=share or settings.share)

    def build(snapshots: list[Snapshot]) -> bytes:
        collection = empty_zones()
        for name in (snapshot.jurisdiction for snapshot in snapshots):
            with service.views.open(name) as view:  # a forecast needs the history, not just the window
                groups = _groups(view.table, names)
                found = table_zones(view.table, settings, service.settings.zone(name), name, groups)
            collection["features"] += found["features"]
            collection["categories"] += found["categories"]
        return encode(collection)

    body = await service.maps.body(Moment(jurisdictions, None, cached), ("zones", names, share), build)
    return send(request, body, GEOJSON)


def _add_flows(found: Flows, service: Service, snapshot: Snapshot, names: tuple[str, ...]) -> Any:
    """Add a jurisdiction. Returns the time of the refresh that was used, if one was."""
    table, settings = snapshot.table, service.settings.flows
    verdicts = read_verdicts(service.store.get(memory_table(snapshot.jurisdiction, "flows"), VERDICTS))
    if verdicts.as_of is None or verdicts.as_of > snapshot.now or not settings.enabled:
        verdicts = read_verdicts(None)  # such as for a look at the past
        found.notes.append(f"Significance has not been tested for {snapshot.jurisdiction} as of this time.")
    findings = {(fold(v.category), v.side): v.significance.findings for v in verdicts.grids}
    groups = _groups(table, names)
    network = empty_network(table, snapshot.settings, settings)
    network.move(np.flatnonzero(np.isin(table.group, groups)))
    for group in groups:
        own = [findings.get((fold(table.groups[group]), side), []) for side in network.reaches[group].sides]
        found.add(snapshot.jurisdiction, network, np.flatnonzero(table.group == group), own, settings.alpha)
    return None if verdicts.as_of is None else to_datetime(verdicts.as_of)


def _groups(table: IncidentTable, names: tuple[str, ...]) -> list[int]:
    """The groups with incidents that are named, or that hold a named category; all if none is named."""
    present = set(np.unique(table.group[table.alive]).tolist())
    categories = [code for code in map(table.categories.find, names) if code is not None]
    named = {*map(table.groups.find, names), *table.group_codes()[categories].tolist()}
    return sorted(present & named if names else present)
