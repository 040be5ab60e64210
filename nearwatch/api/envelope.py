"""What surrounds every request: security headers, counts, and a log of failures with nothing personal."""

import logging
import time
import traceback

from prometheus_client import Counter, Histogram
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearwatch.settings import Settings

log = logging.getLogger(__name__)

# Labelled by the route's pattern. A path would hold person ids, and have no bound.
REQUESTS = Counter("nearwatch_http_requests", "HTTP requests answered.", ["route", "status"])
SECONDS = Histogram(
    "nearwatch_http_seconds",
    "Time until a reply began.",
    ["route"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
)


def security_headers(settings: Settings) -> dict[str, str]:
    sources = " ".join(filter(None, ["'self'", settings.console.tile_origin()]))
    policy = {
        "default-src": "'self'",
        "connect-src": sources,
        "img-src": f"{sources} data: blob:",
        "worker-src": "'self' blob:",  # the map draws in a worker
        "object-src": "'none'",
        "base-uri": "'none'",
        "form-action": "'self'",
        "frame-ancestors": "'none'",
    }
    headers = {
        "Content-Security-Policy": "; ".join(f"{name} {value}" for name, value in policy.items()),
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "strict-origin",
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "DENY",
    }
    if settings.server.url().startswith("https:"):
        headers["Strict-Transport-Security"] = "max-age=31536000"
    return headers


def log_failure(where: str, error: BaseException) -> None:
    """Log an error's type and stack. Its message may quote an event or an id, and is left out."""
    stack = "".join(traceback.format_tb(error.__traceback__, limit=-12))
    log.error("%s failed with %s\n%s", where, type(error).__name__, stack)


class Envelope:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._headers = security_headers(settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        def route() -> str:
            return getattr(scope.get("route"), "path", None) or "other"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                # Data must not outlive a session on a shared desk. The console's own files may.
                private = scope["path"].startswith(("/api/", "/sign-in"))
                headers.setdefault("Cache-Control", "no-store" if private else "no-cache")
                REQUESTS.labels(route(), message["status"]).inc()
                SECONDS.labels(route()).observe(time.perf_counter() - started)
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:  # the app has already answered 500
            log_failure(route(), error)
