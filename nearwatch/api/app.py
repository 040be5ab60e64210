"""The application: every route, and the console's files."""

from pathlib import Path

from fastapi import FastAPI, Response

from nearwatch.api import (
    alerts,
    base_map,
    exports,
    flows,
    health,
    hotspots,
    incidents,
    ingest,
    live,
    people,
    people_totals,
    rejections,
    risk_models,
    sessions,
    status,
    users,
)
from nearwatch.api.context import Caller, Service, reply
from nearwatch.api.errors import HANDLERS

CONSOLE = Path(__file__).parents[1] / "console" / "static"
MAX_BODY_BYTES = 1024 * 1024  # of anything but events

_ROUTES = (
    *(status, health, live, hotspots, incidents, base_map, flows, exports, alerts),
    *(people, people_totals, risk_models, rejections, sessions, users),
)


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="nearwatch",
        version=status.VERSION,
        openapi_url=None,  # served below, behind a token
        exception_handlers=HANDLERS,
        max_body_size=MAX_BODY_BYTES,
        redirect_slashes=False,
        # Traces would carry addresses, and those hold person ids.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    app.state.metrics = health.registry_for(service)
    # Ingest counts its own bytes, so that its refusal can name the limit and say what was stored.
    app.include_router(ingest.router, max_body_size=2**62)
    for module in _ROUTES:
        app.include_router(module.router)
    server = service.settings.server
    if server.oidc:
        from nearwatch.api.single_sign_on import router_for

        app.include_router(router_for(server.oidc, server.url()))

    @app.get("/api/openapi.json", tags=["status"])
    def openapi(user: Caller) -> Response:
        """This description."""
        return reply(app.openapi())

    app.frontend("/", directory=CONSOLE, fallback=None)
    return app
