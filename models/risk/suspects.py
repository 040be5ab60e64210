"""Columns that must not be learned from: ids, dates, and those that give the outcome away."""

import re

import numpy as np

from models.risk.logistic import Floats
from models.risk.measures import auc_of_counts
from models.risk.protected import words
from models.risk.variables import Variable

_ID_NAME = re.compile(
    r"\b(id|uuid|guid|ssn|sid|identifier)$|^(id|index|key|unnamed|row|person|officer|name|surname)$"
    r"|^(first|last|full|given|family|person|offender|client|officer) ?name$"
    r"|^(case|docket|booking|inmate|person|offender|client|record|row|file|doc|phone) ?(id|no|nr|num|number)$"
)
_SPLIT_NAME = re.compile(
    r"(is )?(train|training|holdout)( sample| set| split| flag)?|(data |cv )?(split|fold)"
)
_DATE_NAME = re.compile(r"\b(date|dt|dob|birthdate|timestamp|born|released|enrolled|discharged)\b")
_OUTCOME_WORD = re.compile(r"recid|re ?arrest|re ?offen|re ?convict|re ?incarcer|outcome|revo[ck]")

LEAK_AUC = 0.95  # published recidivism models, with all their columns, reach 0.65 to 0.8


def named_as_id(name: str) -> bool:
    return bool(_ID_NAME.search(words(name)))


def why_not_a_fact(variable: Variable, people: int) -> str | None:
    """Why a column says which row this is, rather than something about the person."""
    name, size = words(variable.name), variable.size
    if variable.holds_dates() or _holds_day_numbers(variable):
        return "holds dates; turn them into an age or a length of time"
    if _SPLIT_NAME.fullmatch(name):
        return "marks a training split"
    if size > 2 and named_as_id(name):
        return "looks like an id, by its name"
    filled = int((variable.codes >= 0).sum())
    known = min(people, filled)
    if known < 30:
        return None
    if variable.numbers is None:
        return "looks like an id: most values occur once" if 2 * size > known else None
    numbers = variable.numbers
    if (0.98 * known <= size <= known or size >= 0.98 * filled) and (numbers % 1 == 0).all():
        in_order = (np.diff(variable.codes) >= 0).all()
        if in_order or np.ptp(numbers) < 3 * size or numbers[0] >= 1e6:
            return "looks like an id: whole numbers that do not repeat"
    return None


def _holds_day_numbers(variable: Variable) -> bool:
    """A date that lost its format is a spreadsheet's day number, YYYYMMDD or Unix time."""
    name, numbers = words(variable.name), variable.numbers
    named = _DATE_NAME.search(name)
    return bool(
        named
        and "to date" not in name
        and numbers is not None
        and len(numbers)
        and np.median(numbers) >= 10_000
    )


def why_a_leak(variable: Variable, y: Floats, outcome: str) -> str | None:
    """Why a column seems to have been recorded after the outcome. Being blank counts as a value."""
    rows, events = variable.counts(), variable.counts(y)
    others = rows - events
    if min(events.sum(), others.sum()) < 10:
        return None
    auc = 0.5
    if variable.numbers is not None and min(events[:-1].sum(), others[:-1].sum()) >= 10:
        auc = auc_of_counts(events[:-1], others[:-1])[0]
    if len(y) >= 20 * len(rows):  # with fewer rows a value, ranking values by their own rate proves nothing
        order = np.argsort(events / np.maximum(rows, 1))
        auc = 0.5 + max(abs(auc - 0.5), auc_of_counts(events[order], others[order])[0] - 0.5)
    if max(auc, 1 - auc) >= LEAK_AUC:
        return f"may leak the outcome: alone it has an AUC of {max(auc, 1 - auc):.2f}"

    name = words(variable.name)
    akin = bool(_OUTCOME_WORD.search(name) or set(name.split()) & set(words(outcome).split()))
    for same, opposite, large, verb in ((events, others, 0.25, "always"), (others, events, 0.5, "never")):
        block = _largest_pure_block(same, opposite, ordered=variable.numbers is not None)
        # A small group with one outcome is ordinary separation, which the fit handles.
        surprise = block * opposite.sum() / len(y)
        least = 0 if akin else 0.1 if surprise >= 200 else large
        if surprise >= 20 and block >= least * same.sum():
            return f"may leak the outcome, which {verb} occurs in {block:,.0f} rows that it singles out"
    return None


def _largest_pure_block(same: Floats, opposite: Floats, ordered: bool) -> float:
    """The most rows with one outcome, a few slips allowed, among one value or one end of the range."""
    usual = opposite.sum() / (same.sum() + opposite.sum())
    if ordered:
        same, opposite = (np.r_[c, c[:-1].cumsum(), c[-2::-1].cumsum()] for c in (same, opposite))
    return float(same[opposite <= 0.003 * usual * same].max(initial=0))
