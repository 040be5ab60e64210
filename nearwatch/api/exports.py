"""The map's contents as files. They hold nothing about offenders, and each export is audited."""

import asyncio
import io
from collections.abc import Callable
from typing import Any, Literal

from fastapi import APIRouter, Response

from nearwatch.access.roles import User
from nearwatch.api.base_map import GEOJSON
from nearwatch.api.context import Context, Service, Staff, encode
from nearwatch.api.hotspots import Active, collection
from nearwatch.api.incidents import described
from nearwatch.api.map_query import Wanted, When
from nearwatch.api.maps import Moment
from nearwatch.api.snapshot import Snapshot

Format = Literal["geojson", "csv"]

_HOTSPOT_COLUMNS = (
    *("id", "jurisdiction", "category", "area", "lon", "lat", "size", "recent", "first", "last"),
    *("duration_days", "active", "state", "eoc", "level", "coverage", "reading", "repeat_offenders"),
)
_INCIDENT_COLUMNS = (
    "id",
    "time",
    "lon",
    "lat",
    "category",
    "hotspot",
    "role",
    "jurisdiction",
    "area",
    "time_end",
)

router = APIRouter(tags=["map"])


@router.get("/api/export/hotspots.{format}")
async def export_hotspots(
    format: Format, service: Context, user: Staff, moment: When, wanted: Wanted, active: Active = None
) -> Response:
    def build(snapshots: list[Snapshot]) -> bytes:
        found = collection(snapshots, wanted, active)
        if format == "geojson":
            return encode(found)
        return _csv([feature["properties"] for feature in found["features"]], _HOTSPOT_COLUMNS)

    return await _download(service, user, moment._replace(ended=not active), f"hotspots.{format}", build)


@router.get("/api/export/incidents.{format}")
async def export_incidents(
    format: Format, service: Context, user: Staff, moment: When, wanted: Wanted
) -> Response:
    def build(snapshots: list[Snapshot]) -> bytes:
        found = [row for snapshot in snapshots for row in described(snapshot, snapshot.rows(wanted))]
        if format == "csv":
            return _csv(found, _INCIDENT_COLUMNS)
        return encode({"type": "FeatureCollection", "features": list(map(_point, found))})

    return await _download(service, user, moment, f"incidents.{format}", build)


async def _download(
    service: Service, user: User, moment: Moment, name: str, build: Callable[[list[Snapshot]], bytes]
) -> Response:
    for jurisdiction in moment.jurisdictions:
        await asyncio.to_thread(service.audit.record, user, "export", name, jurisdiction)
    return Response(
        await service.maps.read(moment, build),
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
        media_type="text/csv" if name.endswith(".csv") else GEOJSON,
    )


def _point(incident: dict[str, Any]) -> dict[str, Any]:
    geometry = {"type": "Point", "coordinates": [incident["lon"], incident["lat"]]}
    return {"type": "Feature", "geometry": geometry, "properties": incident}


def _csv(records: list[dict[str, Any]], columns: tuple[str, ...]) -> bytes:
    from nearwatch.outputs import write_csv

    text = io.StringIO()
    write_csv({column: [record[column] for record in records] for column in columns}, text)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents
