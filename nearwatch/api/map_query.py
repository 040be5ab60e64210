"""The query parameters that every map route shares, and how a shared body is sent."""

from datetime import datetime
from typing import Annotated

from fastapi import Depends, Query, Request, Response
from pydantic import AwareDatetime

from models.units import to_micros
from nearwatch.api.context import Jurisdictions
from nearwatch.api.maps import Body, Moment
from nearwatch.api.snapshot import Filter
from streams.checks import EARLIEST

At = Annotated[AwareDatetime | None, Query(description="As of this earlier time, with its UTC offset.")]
Cached = Annotated[bool, Query(description="Answer at once, from a copy that may lag under load.")]


def micros(at: datetime | None) -> int | None:
    return None if at is None else to_micros(max(at, EARLIEST))


async def _moment(jurisdictions: Jurisdictions, at: At = None, cached: Cached = False) -> Moment:
    return Moment(jurisdictions, micros(at), cached)


async def _filter(
    category: Annotated[list[str] | None, Query(description="A category, or a group of them.")] = None,
    area: Annotated[list[str] | None, Query()] = None,
    days: Annotated[float | None, Query(gt=0, le=36_500, description="Only the newest days.")] = None,
) -> Filter:
    return Filter(tuple(sorted(category or ())), tuple(sorted(area or ())), days)


When = Annotated[Moment, Depends(_moment)]
Wanted = Annotated[Filter, Depends(_filter)]


def send(request: Request, body: Body, media_type: str = "application/json") -> Response:
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return Response(body.zipped, headers={"Content-Encoding": "gzip"}, media_type=media_type)
    return Response(body.plain, media_type=media_type)
