"""What is stored about supervised people, and where."""

import hashlib
import struct
import sys
from collections.abc import Iterator
from typing import Literal
from urllib.parse import quote

import msgspec

from alerts.recidivism import Watch
from models.supervision.timeline import Timeline
from models.units import NEVER

STATES = "supervision/states"  # by jurisdiction
MODELS_IN_USE = "supervision/models-in-use"  # by jurisdiction

Level = Literal["high", "rising", "uncertain", "standard", "unscored"]
OverrideLevel = Literal["high", "low"]

MAX_SCORES = 400
_SCORE = struct.Struct("<qIH")  # time, millionths, index into `versions`


class Tables:
    """The names of one jurisdiction's tables."""

    def __init__(self, jurisdiction: str) -> None:
        self._prefix = prefix = f"supervision/in/{quote(jurisdiction, safe='')}"
        self.people = f"{prefix}/people"  # person: Person
        self.events = f"{prefix}/events"  # hashed event id: whose it is, and what has been seen of it
        self.loose = f"{prefix}/loose"  # hashed id of an event that is nobody's: when that came about
        self.erased = f"{prefix}/erased"  # hashed person id: the time up to which events are refused
        self.totals = f"{prefix}/totals"
        self.looks = f"{prefix}/looks"  # person: when each user last looked
        self.discharged = f"{prefix}/discharged"  # person: Summary

    def caseload(self, officer: str | None) -> str:
        """person: Summary, for one officer's people, or for those who have no officer."""
        return sys.intern(f"{self._prefix}/officer/{officer or ''}")

    def list_of(self, summary: "Summary") -> str:
        return self.discharged if summary.discharged else self.caseload(summary.officer)


def hashed(name: str) -> str:
    """Stands for an id in records that outlive an erasure. An event's id often contains the person's."""
    return hashlib.blake2b(name.encode(), digest_size=12).hexdigest()


class State(msgspec.Struct):
    """One jurisdiction's clock and choice of model."""

    now: int = NEVER
    newest: int = NEVER  # the time of the newest event
    arrived: int | None = None  # the wall time at which it came
    choice: int = 0  # the number of the last activation or rollback that was applied
    confirmed: bool = False  # no activation can have passed it by while it was new
    activated: bool = False  # the model was chosen by an activation, not by the settings
    basis: int = 0  # counts changes of the model and the thresholds
    signature: str = ""  # of those
    threshold: float = 1.0  # for readers, whose own settings may differ from the processor's


class Override(msgspec.Struct, kw_only=True):
    """An officer's own judgement. It reorders the caseload and leaves the score alone."""

    id: str
    level: OverrideLevel | None  # None withdraws the one before
    reason: str
    by: str
    recorded: int  # wall time
    days: int
    until: int = 0  # on the jurisdiction's clock
    probability: float | None = None  # the score at the time


class Summary(msgspec.Struct, array_like=True, gc=False):
    """A person's line in a caseload."""

    person: str
    name: str | None
    officer: str | None
    community: str | None
    enrolled: bool
    discharged: bool
    probability: float | None
    level: Level
    override: OverrideLevel | None
    alert: str | None  # the id of the open one
    unknown: int  # how many of the model's inputs are not known
    violations: int
    last_time: int
    last_type: str
    serial: int
    basis: int
    bin: int  # of the score, among the model's reference bins
    due: int  # when time alone next changes the record


class Person(msgspec.Struct, array_like=True, gc=False):
    id: str
    timeline: Timeline = msgspec.field(default_factory=Timeline)
    serial: int = 0  # counts the changes that someone would want to know of
    touched: int = NEVER  # the clock when an event last arrived
    oldest: int | None = None  # the time of the oldest entry that retention has not yet considered
    watch: Watch = msgspec.field(default_factory=Watch)
    summary: Summary | None = None
    overrides: list[Override] = []
    versions: list[str] = []
    scores: bytes = b""  # packed, as it is rewritten at every event and seldom read

    def add_score(self, time: int, probability: float, version: str) -> None:
        if version not in self.versions:
            self.versions.append(version)
        packed = _SCORE.pack(time, round(probability * 1e6), self.versions.index(version))
        self.scores = self.scores[-(MAX_SCORES - 1) * _SCORE.size :] + packed

    def score_history(self) -> Iterator[tuple[int, float, str]]:
        """Time, probability and model version, oldest first."""
        for time, millionths, version in _SCORE.iter_unpack(self.scores):
            yield time, millionths / 1e6, self.versions[version]

    def forget_scores(self, through: int) -> None:
        """Drop the scores that had been replaced by `through`."""
        old = sum(time <= through for time, _, _ in self.score_history())
        self.scores = self.scores[max(0, old - 1) * _SCORE.size :]

    def override_at(self, now: int) -> Override | None:
        latest = self.overrides[-1] if self.overrides else None
        return latest if latest and latest.level and now < latest.until else None

    def end_low_override(self, now: int) -> None:
        """A judgement that the risk is low cannot cover what has happened since."""
        if (override := self.override_at(now)) and override.level == "low":
            override.until = now


encode = msgspec.json.Encoder().encode
decode_state = msgspec.json.Decoder(State).decode
_decode_person = msgspec.json.Decoder(Person).decode
decode_summary = msgspec.json.Decoder(Summary).decode


def encode_person(person: Person) -> bytes:
    """One line of JSON, and then the timeline's own lines, which are copied and not parsed."""
    lines, person.timeline.lines = person.timeline.lines, b""
    record = b"\n".join((encode(person), lines))
    person.timeline.lines = lines
    return record


def decode_person(record: bytes) -> Person:
    head, _, lines = record.partition(b"\n")
    person = _decode_person(head)
    person.timeline.lines = lines
    return person
