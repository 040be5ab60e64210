"""A caseload as an officer sees it: in order of need, with what is new to them."""

import heapq
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from models.risk.model import RiskModel
from models.units import to_datetime
from nearwatch.supervision.looks import Look, last_looks
from streams.supervision.caseload import NO_MODEL
from streams.supervision.records import Level, Summary
from streams.supervision.register import Register

STATEMENT = (
    "A score estimates how many people with a similar record had the outcome, in the data that the model was "
    "fitted on. It cannot say what this person will do, or why, and it knows only what was recorded. "
    "It is advice about where attention may help, and never grounds for a sanction, a search, a revocation "
    "or a longer term."
)

_TIERS: dict[Level, int] = {"high": 1, "rising": 1, "uncertain": 2, "unscored": 2, "standard": 3}


class Line(NamedTuple):
    register: Register
    summary: Summary


def need(summary: Summary) -> tuple[int, float, int, str]:
    """Sorts first those with an open alert, then high scores, then doubtful ones. Overrides prevail."""
    if summary.override == "low":
        tier = 4
    else:
        tier = 0 if summary.alert else 1 if summary.override == "high" else _TIERS[summary.level]
    return tier, -(summary.probability or 0), -summary.violations, summary.person


def page(lines: list[Line], user: str, *, changed_only: bool, offset: int, limit: int) -> dict[str, Any]:
    """`counts` are of all the lines, by level; `total` is of those that the pages run through."""
    counts = Counter(line.summary.level for line in lines)
    if changed_only:
        lines = [line for line, look in _with_looks(lines, user) if _changed(line.summary, look)]
    first = heapq.nsmallest(offset + limit, lines, key=lambda line: need(line.summary))[offset:]
    people = [row(line.register, line.summary, look) for line, look in _with_looks(first, user)]
    return {"people": people, "total": len(lines), "counts": {level: counts[level] for level in _TIERS}}


def _with_looks(lines: list[Line], user: str) -> Iterable[tuple[Line, Look | None]]:
    names: dict[Register, list[str]] = {}
    for register, summary in lines:
        names.setdefault(register, []).append(summary.person)
    looks = {register: iter(last_looks(register, user, people)) for register, people in names.items()}
    return [(line, next(looks[line.register])) for line in lines]


def _changed(summary: Summary, look: Look | None) -> bool:
    return look is None or look.serial != summary.serial


def row(register: Register, summary: Summary, look: Look | None) -> dict[str, Any]:
    # Scores of different models cannot be compared.
    before = look.probability if look and look.basis == summary.basis else None
    now = summary.probability
    return {
        "person": summary.person,
        "jurisdiction": register.jurisdiction,
        "name": summary.name,
        "officer": summary.officer,
        "community": summary.community,
        "status": "discharged"
        if summary.discharged
        else "supervised"
        if summary.enrolled
        else "not_enrolled",
        "probability": now,
        "level": summary.level,
        "rescoring": summary.basis != register.state.basis,
        "override": summary.override,
        "alert": summary.alert,
        "unknown": summary.unknown,
        "violations": summary.violations,
        "last_event": {"time": to_datetime(summary.last_time), "type": summary.last_type},
        "serial": summary.serial,
        "changed": _changed(summary, look),
        "last_looked": to_datetime(look.time) if look else None,
        "change_since_looked": None if before is None or now is None else round(now - before, 6),
    }


def model_card(model: RiskModel | None, threshold: float) -> dict[str, Any]:
    """What stands beside every score."""
    if model is None:
        return {"version": None, "message": NO_MODEL}
    return {
        "version": model.version,
        "outcome": model.outcome,
        "horizon_days": model.horizon_days,
        "predicts": model.predicts,
        "threshold": threshold,
        "notes": model.notes,
    }
