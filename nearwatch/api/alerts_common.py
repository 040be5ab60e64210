"""What the routes for alerts, silences and delivery share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

from fastapi import HTTPException
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from alerts.lifecycle.access import Viewer
from alerts.lifecycle.shown import ShownAlert
from alerts.lifecycle.transitions import WrongState
from models.errors import InputError
from models.units import MINUTE, to_micros
from nearwatch.access.roles import User
from nearwatch.api.context import Service
from streams.alerting.desk import Forbidden, NotFound

Text = Annotated[str, Field(max_length=2000)]
Names = Annotated[tuple[Annotated[str, Field(min_length=1, max_length=256)], ...], Field(max_length=1000)]


class Body(BaseModel):
    # A misspelt `areas` must not quietly mean everywhere.
    model_config = ConfigDict(extra="forbid")


class Period(Body):
    minutes: Annotated[float, Field(gt=0, le=1e7)] | None = None
    until: AwareDatetime | None = None

    def end(self, start: int) -> int:
        if self.until is not None and self.minutes is None:
            return to_micros(self.until)
        if self.until is None and self.minutes is not None:
            return start + round(self.minutes * MINUTE)
        raise InputError("give either `minutes` or `until`")


def viewer_of(user: User) -> Viewer:
    return Viewer(user.name, user.role, user.officer, user.jurisdictions, user.sees_offenders)


def audit_reading(service: Service, user: User, alerts: Sequence[ShownAlert]) -> None:
    """Record a read of personal data. Admins read the audit log, so it names alerts and not people."""
    personal: dict[str, list[str]] = {}
    for alert in alerts:
        if alert.person or alert.personal:
            personal.setdefault(alert.jurisdiction, []).append(alert.id)
    for jurisdiction, ids in personal.items():
        if len(ids) == 1:
            service.audit.record(user, "alert.read", ids[0], jurisdiction)
        else:
            service.audit.record(user, "alert.list", None, jurisdiction, count=len(ids))


@contextmanager
def refusals() -> Iterator[None]:
    try:
        yield
    except (NotFound, Forbidden, WrongState) as error:
        status = {NotFound: 404, Forbidden: 403, WrongState: 409}[type(error)]
        raise HTTPException(status, str(error)) from None
