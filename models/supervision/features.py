"""A person's features as of a date. Live scoring and training both get them here."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from models.errors import InputError
from models.supervision.meaning import MARKS, fact_name
from models.supervision.timeline import ASSIGNING, Entry
from models.units import DAY, to_datetime, to_micros

FOREVER = 2**62
MONTH = 30 * DAY
LONGEST_PERIOD = 365  # days over which a feature may count
PERIODS = (30, 180)

MONTHS_SUPERVISED = "months_supervised"
STANDARD = (MONTHS_SUPERVISED, *(f"{mark}_{days}d" for mark in MARKS for days in PERIODS))

_COUNT = re.compile(rf"({'|'.join(MARKS)})_([1-9]\d*)d")
# Facts that restate another, which the events keep current.
_OPPOSITES = (("employed", "unemployed"), ("homeless", "fixed_residence"))


class Standing(NamedTuple):
    """Where a person stands on a date."""

    features: dict[str, Any]
    officer: str | None
    community: str | None
    enrolled: int | None  # when the latest period of supervision began
    discharged: bool
    changes: int  # when time alone next changes a feature; FOREVER if it never does

    @property
    def supervised(self) -> bool:
        return self.enrolled is not None and not self.discharged


def counted(name: str) -> tuple[str, int] | None:
    """The mark and the days of a feature that counts events.

    >>> counted("Missed Appointments 90d"), counted("age")
    (('missed_appointments', 90), None)
    """
    match = _COUNT.fullmatch(fact_name(name))
    return (match[1], int(match[2])) if match else None


class Features:
    """Computes all of a person's facts, and those of the features in `names` that come from time.

    A count over N days covers (date - N days, date].

    >>> entries = [Entry(0, "a", "enrolled", facts={"age": 30}), Entry(DAY, "b", "arrest", mark="arrests")]
    >>> [Features(["arrests_30d"]).as_of(entries, day * DAY).features for day in (30, 31)]
    [{'age': 30, 'arrests_30d': 1}, {'age': 30, 'arrests_30d': 0}]
    """

    def __init__(self, names: Iterable[str] = STANDARD) -> None:
        wanted = dict.fromkeys(map(fact_name, names))
        self._months = MONTHS_SUPERVISED in wanted
        self._zeros: dict[str, int] = {}
        self._periods: dict[str | None, list[tuple[str, int]]] = {}
        for name in wanted:
            if found := counted(name):
                mark, days = found
                if days > LONGEST_PERIOD:
                    raise InputError(f"`{name}` counts over more than {LONGEST_PERIOD} days")
                self._zeros[name] = 0
                self._periods.setdefault(mark, []).append((name, days * DAY))

    def as_of(self, entries: Iterable[Entry], now: int) -> Standing:
        """`entries` are in timeline order. Those after `now` are ignored."""
        facts: dict[str, Any] = {}
        counts, periods = self._zeros.copy(), self._periods
        officer = community = enrolled = renewed = None
        assigned = placed = discharged = False
        changes = FOREVER
        for entry in entries:
            time, kind, mark = entry.time, entry.type, entry.mark
            if time > now:
                break
            if mark in periods and (mark != "job_losses" or facts.get("unemployed") is not True):
                for name, period in periods[mark]:
                    if (leaves := time + period) > now:
                        counts[name] += 1
                        if leaves < changes:
                            changes = leaves
            if entry.facts:
                facts.update(entry.facts)
            if kind in ASSIGNING:
                if kind == "enrolled":
                    if enrolled is not None and not discharged and enrolled < time:
                        renewed = time
                    else:
                        if discharged:
                            officer, assigned = None, False
                        enrolled, discharged = time, False
                if entry.officer or (kind == "transferred" and not entry.community):
                    officer, assigned = entry.officer, True
                if entry.community:
                    community, placed = entry.community, True
            elif kind == "discharged":
                # With an enrolment at the same moment, one order ended and the next began.
                enrolled, discharged = (time, False) if renewed == time else (enrolled, True)
            else:
                if not assigned and entry.officer:
                    officer = entry.officer
                if entry.community and (not placed or kind == "residence"):
                    community, placed = entry.community, kind == "residence"

        facts.update(counts)
        for name, opposite in _OPPOSITES:
            if name in facts and isinstance(facts.get(opposite), bool | None):
                facts[name] = None if facts.get(opposite) is None else not facts[opposite]
        if "birth_date" in facts and (age := _age(facts.pop("birth_date"), now)):
            facts["age"], birthday = age
            changes = min(changes, birthday)
        if self._months and enrolled is not None:
            facts[MONTHS_SUPERVISED] = months = (now - enrolled) // MONTH
            changes = min(changes, enrolled + (months + 1) * MONTH)
        return Standing(facts, officer, community, enrolled, discharged, changes)


def _age(birth_date: object, now: int) -> tuple[int, int] | None:
    """Whole years of age and the start of the next birthday in UTC, or None if the date is not ISO 8601."""
    try:
        born = date.fromisoformat(str(birth_date).strip()[:10])
    except ValueError:
        return None
    today = to_datetime(now)
    to_come = (today.month, today.day) < (born.month, born.day)
    month = datetime(today.year + (not to_come), born.month, 1, tzinfo=UTC)
    return today.year - born.year - to_come, to_micros(month) + (born.day - 1) * DAY
