"""A simulated cohort under supervision. Its people have ids and no names, and describe nobody real.

Each is steady or strained, a state that is never recorded and that changes from fortnight to fortnight.
Strain shows in missed appointments, tests, work and housing, and with age and prior arrests it sets the
chance of an arrest.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from streams.events import DEFAULT_JURISDICTION, SupervisionEvent

if TYPE_CHECKING:
    from models.risk.model import RiskModel

FORTNIGHT = timedelta(days=14)
HORIZON_DAYS = 180

_DECLINE: list[tuple[str, dict[str, Any] | None]] = [
    ("employment", {"status": "unemployed"}),
    ("missed_appointment", None),
    ("drug_test", {"result": "positive"}),
    ("residence", {"status": "homeless"}),
    ("missed_appointment", None),
    ("monitoring_violation", {"condition": "curfew"}),
]

# Gives an event of the person at hand: its time, type, attributes and any other fields.
Note = Callable[..., SupervisionEvent]


@dataclass(frozen=True, kw_only=True)
class Cohort:
    """`people` are enrolled evenly over the `days` before `end`, for one to three years each."""

    people: int = 300
    days: int = 540
    seed: int = 0
    end: datetime = datetime(2025, 1, 1, tzinfo=UTC)
    officers: Sequence[str] = tuple(f"unit-{number}" for number in range(1, 7))
    communities: Sequence[str] = ("north", "east", "south", "west")
    jurisdiction: str = DEFAULT_JURISDICTION

    @property
    def subject(self) -> str:
        """The person who does well until `decline`. Their officer is `officers[0]`."""
        return self._name(0)

    @cached_property
    def events(self) -> list[SupervisionEvent]:
        """The history up to `end`, in order of time."""
        events = [event for number in range(self.people) for event in self.life(number)]
        return sorted(events, key=lambda event: (event.time, event.id))

    def decline(
        self, start: datetime | None = None, step: timedelta = timedelta(days=2)
    ) -> list[SupervisionEvent]:
        """The subject loses their job and home, and stops complying. By default it ends at `end`."""
        start = start or self.end - step * (len(_DECLINE) - 1)
        return [
            SupervisionEvent(
                f"{self.subject}-decline-{i}",
                start + i * step,
                self.subject,
                kind,
                self.jurisdiction,
                attributes=about,
            )
            for i, (kind, about) in enumerate(_DECLINE)
        ]

    def life(self, number: int) -> Iterator[SupervisionEvent]:
        """One person's events, which depend only on the seed and their number."""
        draw, person, count = random.Random(f"{self.seed}/{number}"), self._name(number), 0

        def note(time: datetime, kind: str, attributes: Any = None, **fields: Any) -> SupervisionEvent:
            nonlocal count
            count += 1
            return SupervisionEvent(
                f"{person}-{count}", time, person, kind, self.jurisdiction, attributes=attributes, **fields
            )

        is_subject = number == 0
        facts = _facts(draw) | (_STEADY if is_subject else {})
        since = min(self.days, 300) if is_subject else draw.uniform(0, self.days)
        start = self.end - timedelta(minutes=round(since * 1440))
        term = start + timedelta(days=1000 if is_subject else draw.randint(365, 1095))
        officer, community = self.officers[number % len(self.officers)], draw.choice(self.communities)
        yield note(start, "enrolled", facts, officer=officer, community=community)

        course = _Course(draw, facts, note)
        for fortnight in range(1, (min(term, self.end - FORTNIGHT * is_subject) - start) // FORTNIGHT + 1):
            time = start + fortnight * FORTNIGHT
            if is_subject:
                yield note(time, "check_in")
                if fortnight % 2:
                    yield note(time, "drug_test", {"result": "negative"})
            else:
                yield from course.fortnight(time, tested=fortnight % 2 == 1)
                if draw.random() < 0.003:
                    yield note(time, "transferred", officer=draw.choice(self.officers))
        if term <= self.end:
            yield note(term, "discharged")

    def _name(self, number: int) -> str:
        return f"p{number + 1:0{max(4, len(str(self.people)))}d}"


_STEADY = {"age": 27, "prior_arrests": 3, "unemployed": False, "fixed_residence": True, "drug_use": False}


def _facts(draw: random.Random) -> dict[str, Any]:
    return {
        "sex": "male" if draw.random() < 0.82 else "female",
        "age": min(70, 18 + int(draw.gammavariate(2.2, 7))),
        "residence": "urban" if draw.random() < 0.7 else "rural",
        "education": draw.choices(("primary", "junior_high", "high_school", "higher"), (2, 4, 3, 1))[0],
        "prior_arrests": min(15, int(draw.expovariate(0.35))),
        "unemployed": draw.random() < 0.3,
        "fixed_residence": draw.random() < 0.88,
        "drug_use": draw.random() < 0.35,
    }


class _Course:
    """How one person's life runs on."""

    def __init__(self, draw: random.Random, facts: dict[str, Any], note: Note) -> None:
        self._draw, self._note = draw, note
        self._unemployed, self._housed = facts["unemployed"], facts["fixed_residence"]
        self._uses = facts["drug_use"]
        self._leaning = 0.09 * min(facts["prior_arrests"], 10) - 0.025 * (facts["age"] - 30)
        self._strained = draw.random() < 0.08 + 0.1 * self._unemployed

    def _chance(self, steady: float, strained: float) -> bool:
        return self._draw.random() < (strained if self._strained else steady)

    def fortnight(self, end: datetime, tested: bool) -> Iterator[SupervisionEvent]:
        def note(kind: str, attributes: dict[str, Any] | None = None) -> SupervisionEvent:
            return self._note(end - timedelta(minutes=self._draw.randrange(13 * 1440)), kind, attributes)

        if self._chance(0.008 * (1 + self._unemployed + 2 * (not self._housed)), 0.06):
            self._strained = not self._strained
        yield note("missed_appointment" if self._chance(0.03, 0.4) else "check_in")
        if tested:
            positive = self._chance(0.06, 0.55) if self._uses else self._chance(0.01, 0.2)
            yield note("drug_test", {"result": "positive" if positive else "negative"})
        if self._chance(0.08, 0.02) if self._unemployed else self._chance(0.012, 0.12):
            self._unemployed = not self._unemployed
            yield note("employment", {"status": "unemployed" if self._unemployed else "employed"})
        if self._chance(0.004, 0.05) if self._housed else self._chance(0.08, 0.03):
            self._housed = not self._housed
            yield note("residence", {"status": "stable" if self._housed else "homeless"})
        if self._chance(0.01, 0.15):
            yield note("monitoring_violation", {"condition": "curfew"})
        if self._chance(0.15, 0.06):
            yield note("programme", {"status": "missed" if self._chance(0.1, 0.5) else "attended"})
        hazard = math.exp(self._leaning + 0.3 * self._unemployed + 0.4 * (not self._housed))
        if self._chance(0.004 * hazard, 0.04 * hazard):
            yield note("arrest")


def simulated_model(seed: int = 0, people: int = 1200) -> "RiskModel":
    """A model of arrest within 180 days, trained on a simulated cohort. It says nothing about real people."""
    import msgspec

    from nearwatch.supervision.history import train_on_history

    events = Cohort(people=people, days=900, seed=seed + 1_000_003).events
    model = train_on_history(events, horizon_days=HORIZON_DAYS, name="simulated")
    note = "Trained on simulated people. It is for demonstration only."
    return msgspec.structs.replace(model, notes=(note, *model.notes))
