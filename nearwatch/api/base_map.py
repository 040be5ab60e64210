"""What the console draws under the data: a base map, and beats."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from models.errors import InputError
from nearwatch.api.context import Context, Staff, reply
from nearwatch.api.settings import ConsoleSettings

GEOJSON = "application/geo+json"
_PMTILES_MAGIC = b"PMTiles\x03"

router = APIRouter(tags=["map"])


class _Collection(msgspec.Struct):
    type: Literal["FeatureCollection"]
    features: list[msgspec.Raw]


def check_files(console: ConsoleSettings) -> None:
    """Refuse at the start what would otherwise show as an empty map."""
    for key in ("pmtiles", "geojson"):
        if not (path := getattr(console, key)):
            continue
        try:
            if key == "pmtiles":
                with open(path, "rb") as file:
                    if file.read(len(_PMTILES_MAGIC)) != _PMTILES_MAGIC:
                        raise ValueError("it is not a PMTiles file of version 3")
            else:
                msgspec.json.decode(Path(path).read_text(encoding="utf-8-sig"), type=_Collection)
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise InputError(f"cannot use {path} as `console.{key}`: {error}") from None


@router.get("/api/map")
async def map_settings(service: Context, user: Staff) -> Response:
    """The base map and the beats, each null if there is none. `beats.name` is the property that names one."""
    console, alerting = service.settings.console, service.settings.alerting
    base: dict[str, Any] | None = None
    if console.tile_url:
        base = {"kind": "tiles", "url": console.tile_url}
    elif console.pmtiles:
        base = {"kind": "pmtiles", "url": "/api/map/base.pmtiles"}
    elif console.geojson:
        base = {"kind": "geojson", "url": "/api/map/base.geojson"}
    beats = {"url": "/api/map/beats.geojson", "name": alerting.beat_name} if alerting.beats else None
    return reply({"base": base, "attribution": console.attribution, "beats": beats})


@router.get("/api/map/base.pmtiles")
async def pmtiles(service: Context, user: Staff) -> Response:
    """Answers range requests, by which a map reads only the tiles in view."""
    return _file(service.settings.console.pmtiles, "application/vnd.pmtiles")


@router.get("/api/map/base.geojson")
async def base_geojson(service: Context, user: Staff) -> Response:
    return _file(service.settings.console.geojson, GEOJSON)


@router.get("/api/map/beats.geojson")
async def beats(service: Context, user: Staff) -> Response:
    return _file(service.settings.alerting.beats, GEOJSON)


def _file(path: str | None, media_type: str) -> Response:
    if path is None:
        raise HTTPException(404, "the settings name no such file")
    return FileResponse(path, media_type=media_type)
