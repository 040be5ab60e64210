"""Supervised people. An officer sees their own, a supervisor or an admin all; every read is audited."""

import json
import secrets
from typing import Annotated

import msgspec
from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from nearwatch.access.roles import User
from nearwatch.api.context import Admin, Context, Jurisdictions, allow, reply
from nearwatch.api.service import Service
from nearwatch.supervision.dossier import dossier
from nearwatch.supervision.listing import STATEMENT, Line, model_card, page
from nearwatch.supervision.looks import mark_seen
from streams.checks import wall_clock
from streams.events import DEFAULT_JURISDICTION
from streams.rejections import ERASE
from streams.supervision.records import Level, Override, OverrideLevel, Person, Summary
from streams.supervision.register import Register, registered

router = APIRouter(tags=["people"])

Reader = Annotated[User, allow("officer", "supervisor", "admin")]
Judge = Annotated[User, allow("officer", "supervisor")]


class OverrideBody(BaseModel):
    model_config = ConfigDict(extra="forbid")

    level: OverrideLevel | None = Field(description="null withdraws the standing override.")
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    days: int = Field(90, ge=1, le=365, description="How long it stands.")


def _own(user: User) -> str:
    return (user.officer or "").strip()


def _find(service: Service, user: User, jurisdictions: list[str], name: str) -> tuple[Register, Person]:
    """Someone else's person is answered exactly as one who does not exist."""
    found = []
    for jurisdiction in jurisdictions:
        register = Register(service.store, jurisdiction)
        if (person := register.person(name)) and (summary := person.summary):
            if user.role != "officer" or (summary.officer == _own(user) and not summary.discharged):
                found.append((register, person))
            else:
                service.audit.record(user, "person.refused", name, jurisdiction)
    if not found:
        raise HTTPException(404, "there is no such person among those you may see")
    if len(found) > 1:
        raise HTTPException(400, "this id is in use in several jurisdictions; say which with `jurisdiction`")
    return found[0]


@router.get("/api/people")
def people(
    service: Context,
    user: Reader,
    jurisdictions: Jurisdictions,
    officer: Annotated[str | None, Query(description="One officer's people.")] = None,
    unassigned: Annotated[bool, Query(description="Those who have no officer.")] = False,
    discharged: Annotated[bool, Query(description="Those whose supervision has ended.")] = False,
    level: Annotated[list[Level] | None, Query()] = None,
    changed: Annotated[bool, Query(description="Those with news since you last looked.")] = False,
    search: Annotated[str, Query(max_length=256, description="Part of an id or a name.")] = "",
    offset: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
) -> Response:
    """A caseload, in order of need."""
    if user.role == "officer":
        if unassigned or discharged or officer not in (None, _own(user)) or not _own(user):
            raise HTTPException(403, "an officer sees only their own people")
        officer = _own(user)

    def summaries(register: Register) -> list[Summary]:
        if discharged:
            return [summary for summary in register.discharged() if officer in (None, summary.officer)]
        return register.caseload(officer) if officer or unassigned else register.everyone()

    text = search.strip().casefold()
    registers = [Register(service.store, jurisdiction) for jurisdiction in jurisdictions]
    lines = [
        Line(register, summary)
        for register in registers
        for summary in summaries(register)
        if (not level or summary.level in level)
        and (not text or text in summary.person.casefold() or text in (summary.name or "").casefold())
    ]
    shown = page(lines, user.name, changed_only=changed, offset=offset, limit=limit)
    for jurisdiction in jurisdictions:
        if names := [row["person"] for row in shown["people"] if row["jurisdiction"] == jurisdiction]:
            service.audit.record(user, "people.list", None, jurisdiction, people=names)
    models = {r.jurisdiction: model_card(r.model, r.state.threshold) for r in registers}
    return reply(shown | {"models": models, "statement": STATEMENT})


@router.post("/api/people/seen")
def all_seen(
    service: Context, user: Annotated[User, allow("officer")], jurisdictions: Jurisdictions
) -> Response:
    """Mark your whole caseload as looked at."""
    for jurisdiction in jurisdictions:
        register = Register(service.store, jurisdiction)
        if _own(user) and (names := [summary.person for summary in register.caseload(_own(user))]):
            service.audit.record(user, "people.seen", None, jurisdiction)
            mark_seen(register, user.name, names, wall_clock())
    return reply({})


@router.post("/api/people/{person:path}/seen")
def seen(
    person: str,
    service: Context,
    user: Reader,
    jurisdictions: Jurisdictions,
    serial: Annotated[int | None, Query(ge=0, description="The `serial` that you were shown.")] = None,
) -> Response:
    """Mark a person as looked at, so that only later changes are new."""
    register, _ = _find(service, user, jurisdictions, person)
    service.audit.record(user, "person.seen", person, register.jurisdiction)
    mark_seen(register, user.name, [person], wall_clock(), serial)
    return reply({})


@router.post("/api/people/{person:path}/override")
def override(
    person: str, body: OverrideBody, service: Context, user: Judge, jurisdictions: Jurisdictions
) -> Response:
    """Record your own judgement. It reorders the caseload; the score and its alerts carry on."""
    register, _ = _find(service, user, jurisdictions, person)
    judgement = Override(id=secrets.token_hex(8), by=user.name, recorded=wall_clock(), **body.model_dump())
    # The reason stays out of the audit log, which an erasure does not reach.
    service.audit.record(user, "person.override", person, register.jurisdiction, level=body.level)
    service.command(register.jurisdiction, "override", person=person, override=msgspec.to_builtins(judgement))
    return reply({"id": judgement.id})


@router.get("/api/people/{person:path}")
def one_person(person: str, service: Context, user: Reader, jurisdictions: Jurisdictions) -> Response:
    """The score with its reasons and history, the timeline, matching rules and overrides."""
    register, record = _find(service, user, jurisdictions, person)
    service.audit.record(user, "person.read", person, register.jurisdiction)
    return reply(dossier(register, record, user.name))


@router.delete("/api/people/{person:path}")
def erase(
    person: str,
    service: Context,
    user: Admin,
    jurisdictions: Jurisdictions,
    jurisdiction: Annotated[list[str] | None, Query(include_in_schema=False)] = None,
) -> Response:
    """Erase a person for good. Naming one jurisdiction erases there even someone who is not on record."""
    if not person.strip():
        raise HTTPException(400, "name the person to erase")
    if jurisdiction and len(jurisdictions) == 1:
        register = Register(service.store, jurisdictions[0])
        on_record = register.person(person) is not None
    else:
        register, on_record = _find(service, user, jurisdictions, person)[0], True
    name = register.jurisdiction
    service.audit.record(user, "person.erase", person, name)
    # A message too broken to show its jurisdiction was kept under the default one.
    for holder in {name, DEFAULT_JURISDICTION}.intersection(registered(service.store)):
        for spelling in _spellings(person):
            service.command(holder, ERASE, containing=spelling)
    service.command(name, "erase_person", person=person)
    return reply({"jurisdiction": name, "on_record": on_record})


def _spellings(person: str) -> set[str]:
    """As typed, and as JSON writers escape it."""
    return {person, json.dumps(person)[1:-1], json.dumps(person, ensure_ascii=False)[1:-1]}
