"""The active risk model: see it, change it and roll it back, without a restart."""

from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, ConfigDict, Field

from models.errors import InputError
from models.risk.model import RiskModel
from models.risk.paper import BUILT_IN
from models.units import to_datetime
from nearwatch.access.roles import User
from nearwatch.api.context import Admin, Context, Jurisdictions, allow, reply, require_jurisdiction
from nearwatch.api.service import Service
from nearwatch.supervision.drift import figures
from nearwatch.supervision.listing import model_card
from streams.checks import MAX_NAME_LENGTH, wall_clock
from streams.supervision.activation import Activations
from streams.supervision.register import Register, registered

router = APIRouter(tags=["risk models"])


class Scope(BaseModel):
    model_config = ConfigDict(extra="forbid")

    jurisdiction: str | None = Field(
        None,
        min_length=1,
        max_length=MAX_NAME_LENGTH,
        description="Default: all, and those that appear later.",
    )


class ActivateBody(Scope):
    model: dict[str, Any] | str | None = Field(
        description="A model's JSON, a built-in name, or null for none."
    )


@router.get("/api/risk/model")
def status(
    service: Context,
    user: Annotated[User, allow("supervisor", "analyst", "admin")],
    jurisdictions: Jurisdictions,
) -> Response:
    """The model in use in each jurisdiction with its drift, and the activations that can be rolled back."""
    activations = Activations(service.store)
    in_use = []
    for name in jurisdictions:
        register = Register(service.store, name)
        card = model_card(register.model, register.state.threshold)
        columns = register.model.columns if register.model else []
        in_use.append({"jurisdiction": name, **card, "columns": columns, "figures": figures(register)})
    history = [
        {"version": a.version, "jurisdiction": a.jurisdiction, "by": a.by, "time": a.time}
        for a in reversed(activations.history)
        if a.jurisdiction is None or user.sees(a.jurisdiction)
    ]
    return reply(
        {
            "jurisdictions": in_use,
            "default": _chosen(service, activations, None),
            "activations": history,
            "built_in": list(BUILT_IN),
        }
    )


@router.post("/api/risk/model")
def activate(body: ActivateBody, service: Context, user: Admin) -> Response:
    """Score everybody with this model from now on. The change itself raises no alert."""
    _require_scope(user, body.jurisdiction)
    model = _model(body.model)
    activations = Activations(service.store)
    activations.activate(model, body.jurisdiction, user.name, to_datetime(wall_clock()))
    service.audit.record(user, "model.activate", model.version if model else None, body.jurisdiction)
    return reply(_announce(service, activations, body.jurisdiction) | {"notes": model.notes if model else ()})


@router.post("/api/risk/model/rollback")
def rollback(service: Context, user: Admin, body: Scope | None = None) -> Response:
    """Undo the latest activation of this scope."""
    scope = body.jurisdiction if body else None
    _require_scope(user, scope)
    activations = Activations(service.store)
    activations.roll_back(scope)
    service.audit.record(user, "model.rollback", _chosen(service, activations, scope), scope)
    return reply(_announce(service, activations, scope))


def _model(given: dict[str, Any] | str | None) -> RiskModel | None:
    if not isinstance(given, str):
        return None if given is None else RiskModel.from_json(msgspec.json.encode(given))
    # Never a path: a request must not read the server's files.
    if given not in BUILT_IN:
        raise InputError(f"send the model's JSON, or one of these names: {', '.join(BUILT_IN)}")
    return BUILT_IN[given]


def _require_scope(user: User, jurisdiction: str | None) -> None:
    if jurisdiction is not None:
        require_jurisdiction(user, jurisdiction)
    elif user.jurisdictions:
        raise HTTPException(403, "your account covers only some jurisdictions; name one of them")


def _chosen(service: Service, activations: Activations, jurisdiction: str | None) -> str | None:
    latest = activations.latest(jurisdiction)
    return latest.version if latest else service.settings.risk.model


def _announce(service: Service, activations: Activations, scope: str | None) -> dict[str, Any]:
    """Tell the jurisdictions that exist. Those that appear later read the stack."""
    names = [name for name in registered(service.store) if scope in (None, name)]
    for name in names:
        service.command(name, "activate_model", **msgspec.structs.asdict(activations.choice(name)))
    return {"version": _chosen(service, activations, scope), "jurisdictions": names}
