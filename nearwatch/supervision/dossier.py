"""One person's page: their score with its reasons, their timeline, and the judgements recorded on them."""

from typing import Any

from models.supervision.explanation import label, reasons, shown
from models.supervision.features import Features
from models.supervision.scorer import Scorer
from models.units import to_datetime
from nearwatch.supervision.listing import STATEMENT, model_card, row
from nearwatch.supervision.looks import last_looks
from streams.supervision.records import Override, Person
from streams.supervision.register import Register


def dossier(register: Register, person: Person, user: str) -> dict[str, Any]:
    assert person.summary
    [look] = last_looks(register, user, [person.id])
    # The record and the clock are read apart. Until it is due, the record's score is the current one.
    now = min(max(register.state.now, person.touched), person.summary.due - 1)
    features = Features().read(person.timeline.course, now).features
    line = row(register, person.summary, look)
    scorer, active = Scorer(register.model), person.override_at(now)
    standing = scorer.read(person.timeline.course, now)
    why = None
    if register.model and not line["rescoring"] and (score := scorer.score(standing)):
        rules = register.model.matching_rules(features | standing.features)
        why = reasons(score, 8) | {"rules": [{"text": str(rule), "rule": rule} for rule in rules]}
    return line | {
        "as_of": to_datetime(now),
        "enrolled": None if standing.enrolled is None else to_datetime(standing.enrolled),
        "model": model_card(register.model, register.state.threshold),
        "statement": STATEMENT,
        "reasons": why,
        "facts": [
            {"feature": name, "label": label(name), "value": value} for name, value in features.items()
        ],
        "scores": [
            {"time": to_datetime(time), "probability": probability, "model": version}
            for time, probability, version in person.score_history()
        ],
        "timeline": [
            shown(entry) | {"new": look is not None and entry.serial > look.serial}
            for entry in reversed(person.timeline.entries())
        ],
        "overrides": [_override(override, override is active) for override in reversed(person.overrides)],
    }


def _override(override: Override, active: bool) -> dict[str, Any]:
    return {
        "id": override.id,
        "level": override.level,
        "reason": override.reason,
        "by": override.by,
        "recorded": to_datetime(override.recorded),
        "until": to_datetime(override.until),
        "probability": override.probability,
        "active": active,
    }
