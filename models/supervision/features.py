"""A person's features as of a date. Live scoring and training both get them here."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any

import msgspec

from models.errors import InputError
from models.supervision.course import Course
from models.supervision.entry import Entry
from models.supervision.meaning import MARKS, fact_name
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


class Standing(msgspec.Struct, gc=False):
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
        self._periods: dict[str, list[tuple[str, int]]] = {}
        for name in wanted:
            if found := counted(name):
                mark, days = found
                if days > LONGEST_PERIOD:
                    raise InputError(f"`{name}` counts over more than {LONGEST_PERIOD} days")
                self._zeros[name] = 0
                self._periods.setdefault(mark, []).append((name, days * DAY))

    def as_of(self, entries: Iterable[Entry], now: int) -> Standing:
        """`entries` are in timeline order. Those after `now` are ignored."""
        return self.read(Course.of(entry for entry in entries if entry.time <= now), now)

    def read(self, course: Course, now: int) -> Standing:
        """The course holds nothing later than `now`."""
        facts, changes, enrolled = course.facts | self._zeros, FOREVER, course.enrolled
        for mark, times in course.times.items():
            for name, period in self._periods.get(mark, ()):
                if times[-1] > now - period:
                    first = bisect_right(times, now - period)
                    facts[name] = len(times) - first
                    if times[first] + period < changes:
                        changes = times[first] + period
        for name, opposite in _OPPOSITES:
            if name in facts and isinstance(facts.get(opposite), bool | None):
                facts[name] = None if facts.get(opposite) is None else not facts[opposite]
        if "birth_date" in facts and (age := _age(facts.pop("birth_date"), now)):
            facts["age"], birthday = age
            changes = min(changes, birthday)
        if self._months and enrolled is not None:
            facts[MONTHS_SUPERVISED] = months = (now - enrolled) // MONTH
            changes = min(changes, enrolled + (months + 1) * MONTH)
        return Standing(facts, course.officer, course.community, enrolled, course.discharged, changes)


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
