"""Administration of users, and the audit log."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict

from nearwatch.access.accounts import Account, fold_name
from nearwatch.access.links import sign_in_link
from nearwatch.access.roles import Role, User
from nearwatch.api.context import Admin, Context, Service, reply

router = APIRouter(tags=["administration"])


class Powers(BaseModel):
    # A misspelt `jurisdictions` must not quietly mean all of them.
    model_config = ConfigDict(extra="forbid")

    role: Role
    officer: str | None = None
    jurisdictions: tuple[str, ...] = ()


class NewUser(Powers):
    name: str


@router.get("/api/users")
def list_users(service: Context, admin: Admin) -> Response:
    accounts = service.accounts.all()
    return reply({"users": [account.summary() for account in accounts if admin.covers(account.user)]})


@router.post("/api/users")
def add_user(given: NewUser, service: Context, admin: Admin) -> Response:
    """The new user has no way in until given a link or a token, or known to the identity provider."""
    user = service.accounts.add(_granted(admin, given.name, given))
    _record(service, admin, "user.add", user, **user.powers())
    return reply(user, 201)


@router.put("/api/users/{name}")
def change_user(name: str, given: Powers, service: Context, admin: Admin) -> Response:
    """Takes effect on the user's next request."""
    _managed(service, admin, name, other=True)
    user = service.accounts.change(_granted(admin, name, given))
    _record(service, admin, "user.change", user, **user.powers())
    return reply(user)


@router.delete("/api/users/{name}")
def remove_user(name: str, service: Context, admin: Admin) -> Response:
    user = _managed(service, admin, name, other=True).user
    service.accounts.remove(name)
    _record(service, admin, "user.remove", user)
    return Response(status_code=204)


@router.post("/api/users/{name}/token")
def new_token(name: str, service: Context, admin: Admin) -> Response:
    """An API token, shown only now. Earlier ones work until they are revoked."""
    _record(service, admin, "user.token", _managed(service, admin, name).user)
    return reply({"token": service.accounts.issue(name, "token")}, 201)


@router.post("/api/users/{name}/link")
def new_link(name: str, service: Context, admin: Admin) -> Response:
    """A one-time sign-in link."""
    _record(service, admin, "user.link", _managed(service, admin, name).user)
    server = service.settings.server
    return reply({"link": sign_in_link(service.accounts, name, server), "minutes": server.link_minutes}, 201)


@router.post("/api/users/{name}/revoke")
def revoke(name: str, service: Context, admin: Admin) -> Response:
    """End the user's tokens, sessions, links and password. With a new link, it cures a forgotten password."""
    user = _managed(service, admin, name).user
    service.accounts.revoke(name)
    _record(service, admin, "user.revoke", user)
    return Response(status_code=204)


@router.get("/api/audit")
def audit_log(
    service: Context,
    admin: Admin,
    before: Annotated[int | None, Query(ge=1, description="`next` from the page before.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    user: str | None = None,
    action: Annotated[str | None, Query(description="Its start is enough, as in `person`.")] = None,
    target: str | None = None,
) -> Response:
    """Newest first."""
    entries, following = service.audit.search(
        admin, before=before, limit=limit, user=user, action=action, target=target
    )
    service.audit.record(admin, "audit.read")
    return reply({"entries": entries, "next": following})


def _managed(service: Service, admin: User, name: str, other: bool = False) -> Account:
    account = service.accounts.find(name)
    if account is None or not admin.covers(account.user):
        raise HTTPException(404, "there is no such user")
    if other and fold_name(name) == fold_name(admin.name):
        raise HTTPException(409, "another admin must do that, so that one is always left")
    return account


def _granted(admin: User, name: str, powers: Powers) -> User:
    user = User(name, powers.role, powers.officer, powers.jurisdictions)
    if not admin.covers(user):
        raise HTTPException(403, "you can grant only your own jurisdictions")
    return user


def _record(service: Service, admin: User, action: str, user: User, **details: Any) -> None:
    only = user.jurisdictions[0] if len(user.jurisdictions) == 1 else None
    service.audit.record(admin, action, user.name, only, **details)
