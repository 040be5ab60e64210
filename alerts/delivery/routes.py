"""Routes: which receivers hear of which alerts."""

from collections.abc import Collection, Sequence

from alerts.lifecycle.matching import Match, Names
from alerts.lifecycle.notify import News
from alerts.lifecycle.record import Record
from models.errors import InputError


class Route(Match):
    officers: Names = ()
    receivers: Names = ()
    escalate_to: Names = ()  # told as well once the alert has gone unacknowledged
    final: bool = False  # an alert that fits this route is offered to no later one

    def fits(self, record: Record) -> bool:
        return super().fits(record) and (not self.officers or record.alert.officer in self.officers)


def check_routes(routes: Sequence[Route], receivers: Collection[str]) -> None:
    for number, route in enumerate(routes, 1):
        if not (route.receivers or route.escalate_to or route.final):
            raise InputError(f"route {number} names no receivers")
        for name in (*route.receivers, *route.escalate_to):
            if name not in receivers:
                known = ", ".join(receivers) or "none"
                raise InputError(f"route {number} names the unknown receiver {name!r} (receivers: {known})")


def routed(record: Record, routes: Sequence[Route], receivers: Collection[str]) -> set[str]:
    """The receivers of every route that fits. With no routes at all, every receiver hears of everything."""
    if not routes:
        return set(receivers)
    names: set[str] = set()
    for route in routes:
        if route.fits(record):
            names.update(route.receivers, route.escalate_to if record.escalated else ())
            if route.final:
                break
    # Routes kept in the store may outlive a receiver that the settings no longer have.
    return names.intersection(receivers)


def recipients(record: Record, news: News, routes: Sequence[Route], receivers: Collection[str]) -> set[str]:
    told = set(record.told.receivers if record.told else ())
    if news == "resolved":
        return told.intersection(receivers)
    names = routed(record, routes, receivers)
    return names - told if news == "reassigned" else names
