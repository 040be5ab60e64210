"""Settings of the life cycle."""

from typing import Annotated

from msgspec import Meta

from models.scale import Days, Section

Minutes = Annotated[float, Meta(ge=0, le=525_600)]


class Escalation(Section):
    """Minutes that an alert may go unacknowledged; 0 means that it is never escalated."""

    info: Minutes = 0
    warning: Minutes = 120
    critical: Minutes = 15
    # Whatever the severity. It cannot be turned off: it is how a supervisor learns of an unanswered alert.
    recidivism_risk: Annotated[float, Meta(gt=0, le=525_600)] = 1440


class LifecycleSettings(Section):
    escalate_after: Escalation = Escalation()
    keep_days: Days = 90
    keep_count: Annotated[int, Meta(ge=1, le=1_000_000)] = 50_000
