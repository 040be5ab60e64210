"""Who may see an alert, and who may act on it."""

from typing import NamedTuple

from alerts.alert import Kind
from alerts.lifecycle.record import Record

HANDLE_PLACES = frozenset({"operator", "supervisor", "admin"})
SEE_PLACES = HANDLE_PLACES | {"analyst"}


class Audience(NamedTuple):
    """All that decides who sees an alert."""

    jurisdiction: str
    kind: Kind
    officer: str | None
    overseen: bool

    @classmethod
    def of(cls, record: Record) -> "Audience":
        alert = record.alert
        return cls(alert.jurisdiction, alert.kind, alert.officer, record.confidential and record.overseen)


class Viewer(NamedTuple):
    name: str
    role: str
    officer: str | None = None
    jurisdictions: tuple[str, ...] = ()  # none: all of them
    offenders: bool = False  # may see the offender details of an alert about a place

    def covers(self, jurisdiction: str) -> bool:
        return not self.jurisdictions or jurisdiction in self.jurisdictions

    def may_see_kind(self, kind: Kind) -> bool:
        return self.role in (("officer", "supervisor") if kind == "recidivism_risk" else SEE_PLACES)

    def among(self, audience: Audience) -> bool:
        if not (self.covers(audience.jurisdiction) and self.may_see_kind(audience.kind)):
            return False
        if audience.kind != "recidivism_risk":
            return True
        if audience.officer is not None and audience.officer == self.officer:
            return True
        return self.role == "supervisor" and (audience.officer is None or audience.overseen)

    def sees(self, record: Record) -> bool:
        return self.among(Audience.of(record))

    def once_saw(self, record: Record) -> bool:
        audience = Audience.of(record)
        return any(self.among(audience._replace(officer=officer)) for officer in record.former_officers)

    def handles(self, record: Record) -> bool:
        return self.sees(record) and (record.confidential or self.role in HANDLE_PLACES)
