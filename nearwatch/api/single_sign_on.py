"""The two ends of a sign-in at an OpenID Connect provider."""

import asyncio
import logging

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from nearwatch.access.oidc import Attempt, Provider, SignOnFailed
from nearwatch.api.context import Context
from nearwatch.api.sessions import is_secure, start_session, to_console, with_cookie
from nearwatch.api.settings import OidcSettings

CALLBACK = "/sign-in/oidc/callback"
_COOKIE = "nearwatch_attempt"
_ATTEMPT_SECONDS = 600

log = logging.getLogger(__name__)


def router_for(settings: OidcSettings, url: str) -> APIRouter:
    router = APIRouter(tags=["access"])
    provider = Provider(settings, url + CALLBACK)

    @router.get("/sign-in/oidc")
    async def begin_single_sign_on(request: Request, service: Context) -> Response:
        try:
            address, attempt = await provider.begin()
        except SignOnFailed as error:
            log.warning("single sign-on failed: %s", error)
            return to_console(problem="provider")
        response = RedirectResponse(address, 303)
        secure = is_secure(request, service)
        # Lax, since the browser comes back from another site.
        response.set_cookie(_COOKIE, ".".join(attempt), _ATTEMPT_SECONDS, secure=secure, httponly=True)
        return response

    @router.get(CALLBACK)
    async def finish_single_sign_on(
        request: Request, service: Context, state: str = "", code: str = ""
    ) -> Response:
        response = await finish(request, service, state, code)
        response.delete_cookie(_COOKIE)
        return response

    async def finish(request: Request, service: Context, state: str, code: str) -> Response:
        attempt = Attempt(*(request.cookies.get(_COOKIE, "") + "..").split(".")[:3])
        try:
            identity = await provider.finish(attempt, state, code)
        except SignOnFailed as error:
            log.warning("single sign-on failed: %s", error)
            return to_console(problem="provider")
        user = await asyncio.to_thread(service.accounts.check_subject, *identity)
        if user is None:
            await asyncio.to_thread(service.audit.record, identity.name, "session.refused", method="oidc")
            return to_console(problem="no-account")
        session = await asyncio.to_thread(start_session, request, service, user, "oidc")
        return with_cookie(to_console(), request, service, session)

    return router
