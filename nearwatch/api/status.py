"""How the monitor stands, in figures with nothing personal."""

from collections import Counter
from importlib.metadata import version

from fastapi import APIRouter, Response

from models.units import to_datetime
from nearwatch.api.context import Caller, Context, Jurisdictions, Service, reply
from streams.checks import wall_clock
from streams.positions import positions

VERSION = version("nearwatch")

router = APIRouter(tags=["status"])


@router.get("/api/status")
def status(service: Context, user: Caller, jurisdictions: Jurisdictions) -> Response:
    """Totals over the caller's jurisdictions, and for each its clock, baseline, feed and risk model."""
    known = service.views.statuses()
    each = [known[name] for name in jurisdictions]
    totals: dict[str, Counter[str]] = {key: Counter() for key in ("incidents", "supervision", "rejected")}
    for one in each:
        for key, total in totals.items():
            total.update(one[key])
    hotspots = service.settings.hotspots
    return reply(
        {
            "version": VERSION,
            "time": to_datetime(wall_clock()),
            "simulated": service.simulated,
            "problem": service.problem(),
            # Above 0, Kafka's retention has deleted messages that were never read.
            "lost_messages": sum(position.lost for position in positions(service.store).values()),
            "incidents_in_window": sum(one["incidents_in_window"] for one in each),
            "hotspots": sum(one["hotspots"] for one in each),
            **{key: dict(total) for key, total in totals.items()},
            "settings": hotspots,
            "jurisdictions": [{**one, "timezone": _zone(service, one["jurisdiction"])} for one in each],
        }
    )


def _zone(service: Service, jurisdiction: str) -> str | None:
    zone = service.settings.zone(jurisdiction)
    return zone.key if zone else None
