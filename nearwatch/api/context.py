"""What a route needs: the service's parts, the caller, and guards on role and jurisdiction.

A route names what it needs by annotation. The store blocks, so a route that uses it is a plain `def`,
which runs in a thread:

    @router.get("/api/things/{name}")
    def thing(name: str, service: Context, user: Annotated[User, allow("analyst", "admin")]) -> Response:
        service.audit.record(user, "thing.read", name)
        return reply(...)

`InputError` is answered with 400, `Conflict` with 409 and `StoreUnavailable` with 503.
"""

from typing import Annotated, Any

import msgspec
from fastapi import Depends, HTTPException, Query, Request, Response

from nearwatch.access.roles import STAFF, Role, User
from nearwatch.api.caller import identify
from nearwatch.api.service import Service


async def _service(request: Request) -> Service:
    return request.app.state.service


Context = Annotated[Service, Depends(_service)]
Caller = Annotated[User, Depends(identify)]  # anyone with a token or a session


def allow(*roles: Role) -> Any:
    """A dependency that gives the caller, and answers 403 unless they have one of these roles."""

    async def guard(user: Caller) -> User:
        if user.role not in roles:
            raise HTTPException(403, f"this needs the role {' or '.join(roles)}")
        return user

    return Depends(guard)


Staff = Annotated[User, allow(*STAFF)]
Admin = Annotated[User, allow("admin")]


def require_jurisdiction(user: User, jurisdiction: str) -> None:
    if not user.sees(jurisdiction):
        raise HTTPException(403, "this jurisdiction is not one of yours")


def _jurisdictions(
    service: Context,
    user: Caller,
    jurisdiction: Annotated[list[str] | None, Query(description="Default: all of yours.")] = None,
) -> list[str]:
    for name in jurisdiction or ():
        require_jurisdiction(user, name)
    known = service.views.jurisdictions()
    return [name for name in known if user.sees(name) and (not jurisdiction or name in jurisdiction)]


# The caller's jurisdictions that hold data, narrowed by any `?jurisdiction=`.
Jurisdictions = Annotated[list[str], Depends(_jurisdictions)]

encode = msgspec.json.Encoder(enc_hook=lambda array: array.tolist()).encode


def reply(value: Any, status: int = 200) -> Response:
    """A JSON response from structs, NumPy values and plain ones. NaN becomes null."""
    return Response(encode(value), status, media_type="application/json")
