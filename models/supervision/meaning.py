"""What the attributes of each type of event mean, in the many spellings that agencies use."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from models.risk.values import level_key

Attributes = dict[str, Any]
Meaning = tuple[str | None, Attributes | None]  # what the event counts as, and the facts that it sets

MARKS = (
    "check_ins",
    "missed_appointments",
    "positive_tests",
    "negative_tests",
    "missed_tests",
    "unclear_tests",
    "monitoring_violations",
    "arrests",
    "job_losses",
    "moves",
    "programme_sessions",
    "programme_absences",
)

_BETWEEN_WORDS = re.compile(r"[_-]|(?<=[a-z])(?=[A-Z])")
_ALIASES = {"dob": "birth_date", "date_of_birth": "birth_date", "birthdate": "birth_date"}


def _words(**spellings: str) -> dict[str | None, str]:
    return {level_key(word): meaning for meaning, words in spellings.items() for word in words.split(",")}


_TESTS = _words(
    positive_tests="positive,pos,+,fail,failed,detected,dirty",
    negative_tests="negative,neg,pass,passed,not detected,clean,clear",
    missed_tests="refused,refusal,missed,no show,tampered,adulterated,dilute,diluted",
)
_WORK = _words(
    yes="employed,hired,started,working,found job,new job,full time,part time,self employed,student,retired",
    no="unemployed,not employed,jobless,lost,lost job,job loss,fired,dismissed,terminated,laid off,quit,"
    "resigned,ended,none",
)
_HOUSING = _words(
    yes="fixed,stable,permanent,housed,owned,rented",
    no="homeless,unstable,transient,temporary,shelter,evicted,no fixed abode,no fixed address,nfa,none",
)
_PROGRAMME = _words(
    programme_sessions="attended,attending,present,completed,complete,graduated",
    programme_absences="missed,absent,no show,dropped,dropped out,dropout,failed,expelled,terminated,refused",
)


@lru_cache(maxsize=4096)
def fact_name(name: str) -> str:
    """The one spelling under which an attribute is kept.

    >>> fact_name(" Drug Use"), fact_name("drugUse"), fact_name("DOB")
    ('drug_use', 'drug_use', 'birth_date')
    """
    key = "_".join(_BETWEEN_WORDS.sub(" ", name).casefold().split())
    return _ALIASES.get(key, key)


def meaning(kind: str, attributes: Attributes) -> Meaning:
    """What an event counts as and which facts it sets. The attributes are named by `fact_name`.

    >>> meaning("drug_test", {"result": "Positive"}) == meaning("drug_test", {"positive": True})
    True
    >>> meaning("employment", {"status": "laid-off"})
    ('job_losses', {'unemployed': True})
    """
    return _READERS[kind](attributes) if kind in _READERS else (None, None)


@lru_cache(maxsize=4096)
def _key(text: str) -> str | None:
    return level_key(text.replace("-", " "))


def _flag(attributes: Attributes, yes: tuple[str, ...], no: tuple[str, ...] = ()) -> bool | None:
    """The first yes or no among the names in `yes`, or its opposite among those in `no`."""
    for name in yes + no:
        if name in attributes and (key := _key(str(attributes[name]))) in ("0", "1"):
            return (key == "1") == (name in yes)
    return None


def _word(attributes: Attributes, names: tuple[str, ...], words: dict[str | None, str]) -> str | None:
    for name in names:
        if attributes.get(name) is not None and (found := words.get(_key(str(attributes[name])))):
            return found
    return None


def _facts(attributes: Attributes) -> Meaning:
    facts = dict(attributes)
    if "unemployed" not in facts and "employed" in facts:
        facts["unemployed"] = _flag(facts, (), ("employed",))
    if "fixed_residence" not in facts and "homeless" in facts:
        facts["fixed_residence"] = _flag(facts, (), ("homeless",))
    return None, facts or None


def _check_in(attributes: Attributes) -> Meaning:
    missed = attributes and _flag(attributes, ("missed",), ("attended",))
    return _missed(attributes) if missed else ("check_ins", None)


def _missed(attributes: Attributes) -> Meaning:
    return None if attributes and _flag(attributes, ("excused",)) else "missed_appointments", None


def _drug_test(attributes: Attributes) -> Meaning:
    mark = _word(attributes, ("result", "outcome", "status", "test_result"), _TESTS)
    positive = _flag(attributes, ("positive", "is_positive", "failed", "result"), ("negative", "passed"))
    if positive is not None:
        flagged = "positive_tests" if positive else "negative_tests"
        if mark is None:
            mark = flagged
        elif mark not in (flagged, "missed_tests"):
            mark = None  # it contradicts itself
    return mark or "unclear_tests", {"drug_use": True} if mark == "positive_tests" else None


def _employment(attributes: Attributes) -> Meaning:
    employed = _flag(attributes, ("employed", "is_employed", "has_job"), ("unemployed",))
    names = ("status", "employment", "employment_status", "change", "state")
    if employed is None and (word := _word(attributes, names, _WORK)):
        employed = word == "yes"
    # Work has changed in some way, so what cannot be read makes it unknown.
    facts = {"unemployed": None if employed is None else not employed}
    return "job_losses" if employed is False else None, facts


def _residence(attributes: Attributes) -> Meaning:
    facts: Attributes = {}
    yes, no = ("fixed_residence", "fixed", "stable"), ("homeless",)
    names = ("status", "housing", "type")
    fixed = _flag(attributes, yes, no)
    if fixed is None and (word := _word(attributes, (*names, "residence"), _HOUSING)):
        fixed = word == "yes"
    if fixed is not None or not attributes.keys().isdisjoint((*yes, *no, "status", "housing")):
        facts["fixed_residence"] = fixed
    for name in ("residence", "area", "setting", "type"):
        if _key(str(attributes.get(name))) in ("urban", "rural", "suburban"):
            facts["residence"] = attributes[name]
            break
    return None if _flag(attributes, ("moved",)) is False else "moves", facts or None


def _programme(attributes: Attributes) -> Meaning:
    mark = _word(attributes, ("status", "result", "outcome", "attendance"), _PROGRAMME)
    attended = _flag(attributes, ("attended",), ("missed",))
    if mark is None and attended is not None:
        mark = "programme_sessions" if attended else "programme_absences"
    if mark is None and _flag(attributes, ("completed",)):
        mark = "programme_sessions"
    return mark, None


_READERS: dict[str, Callable[[Attributes], Meaning]] = {
    "enrolled": _facts,
    "updated": _facts,
    "check_in": _check_in,
    "missed_appointment": _missed,
    "drug_test": _drug_test,
    "employment": _employment,
    "residence": _residence,
    "programme": _programme,
    "monitoring_violation": lambda _: ("monitoring_violations", None),
    "arrest": lambda _: ("arrests", None),
}
