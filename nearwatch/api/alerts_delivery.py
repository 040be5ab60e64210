"""Routes and receivers. Only the settings name receivers, so no caller can aim the server at an address."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Response
from pydantic import Field

from alerts.delivery.routes import Route
from nearwatch.access.roles import User
from nearwatch.api.alerts_common import Body, Names, refusals
from nearwatch.api.alerts_silences import Matching
from nearwatch.api.context import Admin, Context, Service, allow, reply

router = APIRouter()


class NewRoute(Matching):
    officers: Names = ()
    receivers: Names = ()
    escalate_to: Names = ()
    final: bool = False


class Routes(Body):
    routes: Annotated[list[NewRoute], Field(max_length=5000)]
    source: str | None = None  # passed over, so that what GET gives can be edited and sent back


@router.get("/api/alert-routes")
def get_routes(service: Context, admin: Admin) -> Response:
    _require_all_jurisdictions(admin)
    return _routes(service)


@router.put("/api/alert-routes")
def set_routes(given: Routes, service: Context, admin: Admin) -> Response:
    """Use these routes in place of the settings' own, on every server, from now on."""
    _require_all_jurisdictions(admin)
    routes = tuple(Route(**route.model_dump()) for route in given.routes)
    service.alerting.desk.set_routes(routes)
    service.audit.record(admin, "routes.set", routes=routes)
    return _routes(service)


@router.delete("/api/alert-routes")
def reset_routes(service: Context, admin: Admin) -> Response:
    """Go back to the settings' routes."""
    _require_all_jurisdictions(admin)
    service.alerting.desk.set_routes(None)
    service.audit.record(admin, "routes.reset")
    return _routes(service)


@router.get("/api/receivers")
def list_receivers(
    service: Context, _: Annotated[User, allow("operator", "supervisor", "admin")]
) -> Response:
    """How delivery stands with each receiver: what is waiting, and the last failure."""
    return reply({"receivers": service.alerting.receivers()})


@router.post("/api/receivers/{name}/test")
def try_receiver(name: str, service: Context, admin: Admin) -> Response:
    """Queue a notice that says it is a test."""
    _require_all_jurisdictions(admin)
    with refusals():
        notice = service.alerting.send_test(name)
    service.audit.record(admin, "receiver.test", name)
    return reply({"id": notice.id}, 202)


def _routes(service: Service) -> Response:
    stored = service.alerting.desk.stored_routes()
    if stored is None:
        return reply({"routes": service.settings.alerting.routes, "source": "settings"})
    return reply({"routes": stored, "source": "api"})


def _require_all_jurisdictions(admin: User) -> None:
    if admin.jurisdictions:
        raise HTTPException(403, "delivery serves every jurisdiction, so this needs an admin of them all")
