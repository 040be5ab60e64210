"""Signing in and out: by password, and by one-time link."""

from typing import Annotated, Any

import anyio
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from models.units import HOUR
from nearwatch.access.accounts import MAX_PASSWORD_LENGTH
from nearwatch.access.links import LINK_PATH
from nearwatch.access.roles import User
from nearwatch.api.caller import Presented, cookie_name, csrf_token, too_many, unauthorised
from nearwatch.api.context import Caller, Context, Service, Staff, reply
from streams.checks import MAX_NAME_LENGTH

router = APIRouter(tags=["access"])

Password = Annotated[str, Field(max_length=MAX_PASSWORD_LENGTH)]


class SignIn(BaseModel):
    name: Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
    password: Password


class NewPassword(BaseModel):
    password: Password
    current: Password = ""


@router.get("/sign-in/options")
async def sign_in_options(service: Context) -> Response:
    """What the sign-in page needs to know before anyone is signed in."""
    return reply({"oidc": service.settings.server.oidc is not None, "simulated": service.simulated})


@router.post("/sign-in")
async def sign_in(given: SignIn, request: Request, service: Context) -> Response:
    """Exchange a name and a password for a session cookie."""
    user = await _check_password(request, service, given.name, given.password)
    if user is None:
        raise unauthorised("the name or the password is wrong")
    session = await anyio.to_thread.run_sync(start_session, request, service, user, "password")
    return with_cookie(reply(_description(service, user, session)), request, service, session)


@router.get(LINK_PATH)
def follow_link(key: str, request: Request, service: Context) -> Response:
    """Spend a one-time link, and go on to the console."""
    if request.method == "HEAD":  # a mail scanner, not the person
        return Response()
    user = service.accounts.spend(key, "link")
    if user is None:
        return to_console(problem="link")
    return with_cookie(to_console(), request, service, start_session(request, service, user, "link"))


@router.get("/api/session")
def session(service: Context, user: Caller, presented: Presented) -> Response:
    """Who the caller is. A browser sends `csrf` back in the X-CSRF-Token header of every change."""
    account = service.accounts.find(user.name)
    description = _description(service, user, presented.secret if presented.kind == "session" else None)
    has_password = bool(account and account.password)
    return reply(
        {**description, "has_password": has_password, "may_set_password": _may_set(service, has_password)}
    )


@router.delete("/api/session")
def sign_out(request: Request, service: Context, user: Caller, presented: Presented) -> Response:
    if service.accounts.spend(presented.secret, "session"):
        service.audit.record(user, "session.end")
    response = Response(status_code=204)
    response.delete_cookie(cookie_name(request))
    return response


@router.put("/api/session/password")
async def change_password(given: NewPassword, request: Request, service: Context, user: Staff) -> Response:
    """Set one's own password. Other sessions end, and this one is replaced."""
    account = await anyio.to_thread.run_sync(service.accounts.find, user.name)
    has_password = bool(account and account.password)
    if not _may_set(service, has_password):
        raise HTTPException(
            403, "sign in through your organisation; only an administrator can give you a password"
        )
    if has_password and not await _check_password(request, service, user.name, given.current):
        raise HTTPException(403, "the current password is wrong")

    def change() -> str:
        service.accounts.set_password(user.name, given.password)
        service.audit.record(user, "user.password", user.name)
        return start_session(request, service, user, "password")

    session = await anyio.to_thread.run_sync(change, limiter=service.hashing)
    return with_cookie(reply(_description(service, user, session)), request, service, session)


def _may_set(service: Service, has_password: bool) -> bool:
    """A password of one's own making would outlast being shut out at the identity provider."""
    return has_password or service.settings.server.oidc is None


async def _check_password(request: Request, service: Service, name: str, password: str) -> User | None:
    address = _address(request)
    if wait := service.guesses.begin(name, address):
        raise too_many(f"too many wrong passwords; try again in {wait:.0f} seconds", wait)

    def check() -> User | None:
        user = service.accounts.check_password(name, password)
        if user is None:
            # A name that is nobody's may be a password typed in the wrong box, so it is not recorded.
            account = service.accounts.find(name)
            service.audit.record(account.user if account else "", "session.refused", address=address)
        return user

    user = await anyio.to_thread.run_sync(check, limiter=service.hashing)
    if user:
        service.guesses.forgive(name, address)
    return user


def start_session(request: Request, service: Service, user: User, method: str) -> str:
    """A new session's secret. It takes the place of any session that this browser had."""
    if earlier := request.cookies.get(cookie_name(request)):
        service.accounts.spend(earlier, "session")
    service.audit.record(user, "session.start", method=method, address=_address(request))
    return service.accounts.issue(user.name, "session", round(service.settings.server.session_hours * HOUR))


def with_cookie(response: Response, request: Request, service: Service, session: str) -> Response:
    # With no expiry of its own the cookie also goes when the browser closes, as a shared desk needs.
    secure = is_secure(request, service)
    response.set_cookie(cookie_name(request), session, secure=secure, httponly=True, samesite="strict")
    return response


def is_secure(request: Request, service: Service) -> bool:
    return request.scope["scheme"] == "https" or service.settings.server.url().startswith("https:")


def to_console(problem: str | None = None) -> Response:
    """Send a browser to the console, which explains any `problem` with signing in."""
    return RedirectResponse(f"/?problem={problem}" if problem else "/", 303)


def _description(service: Service, user: User, session: str | None) -> dict[str, Any]:
    return {"user": user, "csrf": session and csrf_token(session), "simulated": service.simulated}


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
