"""Silences: for a time, matching alerts notify no one. They are still recorded and shown."""

from collections.abc import Iterable

import msgspec

from alerts.lifecycle.access import HANDLE_PLACES, Viewer
from alerts.lifecycle.matching import Match
from alerts.lifecycle.record import Record
from models.errors import InputError
from models.units import DAY

LONGEST_SILENCE = 90 * DAY


class Silence(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    match: Match
    starts: int
    until: int
    by: str
    reason: str
    created: int
    lifted_by: str | None = None
    closed: bool = False  # it is over, and the alerts that it held back have been released

    def check(self) -> None:
        if self.match == Match():
            raise InputError("a silence needs a jurisdiction, kind, severity, category or area to match")
        if not self.reason.strip():
            raise InputError("a silence needs a reason")
        if not max(self.starts, self.created) < self.until <= self.created + LONGEST_SILENCE:
            raise InputError(
                f"a silence must end after it starts, and within the next {LONGEST_SILENCE // DAY} days"
            )

    def covers(self, record: Record, now: int) -> bool:
        # A silence on a district is not meant to keep an officer from hearing about a person who lives there.
        if record.confidential and "recidivism_risk" not in self.match.kinds:
            return False
        return self.starts <= now < self.until and self.match.fits(record)

    def shown_to(self, viewer: Viewer) -> bool:
        places = self.match.jurisdictions
        kinds = self.match.kinds or ("hotspot_emerging",)
        return (not places or any(map(viewer.covers, places))) and any(map(viewer.may_see_kind, kinds))

    def managed_by(self, viewer: Viewer) -> bool:
        """Nobody may silence, or stop silencing, more than they handle."""
        places = self.match.jurisdictions
        within = all(map(viewer.covers, places)) if places else not viewer.jurisdictions
        roles = {"supervisor"} if "recidivism_risk" in self.match.kinds else HANDLE_PLACES
        return within and viewer.role in roles


def silencing(silences: Iterable[Silence], record: Record, now: int) -> list[str]:
    """The ids of the silences that cover the record."""
    return [silence.id for silence in silences if silence.covers(record, now)]
