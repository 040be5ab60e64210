"""An alert together with what people have done about it. Times are wall time in microseconds."""

from typing import Literal

import msgspec

from alerts.alert import Alert, Severity

State = Literal["open", "acknowledged", "shelved", "resolved"]
STATES: tuple[State, ...] = ("open", "acknowledged", "shelved", "resolved")

Outcome = Literal["actioned", "no_action", "false_alarm", "duplicate", "bad_data"]
# Given without a person: the episode cooled, or nobody touched the alert for the whole retention.
Lapse = Literal["ended", "expired"]

Action = Literal[
    "raised",
    "worsened",
    "reassigned",
    "escalated",
    "acknowledged",
    "shelved",
    "reopened",
    "noted",
    "resolved",
]


class Step(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One line of an alert's history."""

    action: Action
    at: int
    by: str | None = None  # None: nearwatch itself
    note: str = ""
    until: int | None = None
    outcome: Outcome | Lapse | None = None


class Told(msgspec.Struct, frozen=True, gc=False):
    """What the receivers last heard."""

    severity: Severity
    opening: int
    escalated: bool
    resolved: bool
    officer: str | None
    count: int  # of notices so far
    receivers: tuple[str, ...]  # everyone who has had one


class Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    alert: Alert  # with no evidence
    evidence: msgspec.Raw  # kept as JSON: it is only ever passed on, and takes a fifth of the memory so
    peak: Severity  # the highest so far, so that a severity that wavers notifies once
    raised: int
    updated: int
    waiting_since: int  # when the wait for an acknowledgement began
    history: tuple[Step, ...]
    state: State = "open"
    opening: int = 1  # how many times it has asked for attention
    escalated: bool = False
    overseen: bool = False  # it was escalated at some time, so supervisors may see it
    handler: str | None = None  # who put it in its present state
    shelved_until: int | None = None
    outcome: Outcome | Lapse | None = None
    beats: tuple[str, ...] = ()
    former_officers: tuple[str | None, ...] = ()
    told: Told | None = None

    @property
    def confidential(self) -> bool:
        return self.alert.kind == "recidivism_risk"
