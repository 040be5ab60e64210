"""Who is calling: a program with a bearer token, or a browser with a session cookie."""

import hmac
import math
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from nearwatch.access.accounts import KeyKind
from nearwatch.access.roles import User

CSRF_HEADER = "X-CSRF-Token"
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_bearer = HTTPBearer(auto_error=False, description="A token from `nearwatch user add`.")


class Proof(NamedTuple):
    secret: str
    kind: KeyKind


def cookie_name(request: Request) -> str:
    """Browsers share cookies between the ports of a host, so two servers there need two names."""
    return f"nearwatch{urlsplit(request.app.state.service.settings.server.url()).port or ''}"


def csrf_token(session: str) -> str:
    """Only a page that could read our replies can know this, and it does not give the session away."""
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()


def unauthorised(why: str) -> HTTPException:
    return HTTPException(401, why, {"WWW-Authenticate": "Bearer"})


def too_many(why: str, wait: float) -> HTTPException:
    return HTTPException(429, why, {"Retry-After": str(math.ceil(wait))})


async def proof(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Proof:
    if bearer:
        return Proof(bearer.credentials, "token")
    session = request.cookies.get(cookie_name(request))
    if not session:
        raise unauthorised("sign in, or send `Authorization: Bearer TOKEN`")
    sent = request.headers.get(CSRF_HEADER, "")
    if request.method not in _SAFE_METHODS and not hmac.compare_digest(
        sent.encode(), csrf_token(session).encode()
    ):
        raise HTTPException(403, f"the {CSRF_HEADER} header is missing or wrong")
    return Proof(session, "session")


Presented = Annotated[Proof, Depends(proof)]


def identify(request: Request, presented: Presented) -> User:
    service = request.app.state.service
    user = service.accounts.holder(*presented)
    if user is None:
        raise unauthorised(f"the {presented.kind} is unknown, expired or revoked")
    if wait := service.requests.take(user.name):
        raise too_many(f"one user may make {service.requests.rate:g} requests a second", wait)
    return user
