"""Picking out alerts, as silences and routes do."""

from typing import Annotated

from msgspec import Meta

from alerts.alert import Kind, Severity
from alerts.lifecycle.record import Record
from models.incidents import fold
from models.scale import Section

Name = Annotated[str, Meta(min_length=1, max_length=256)]
Names = Annotated[tuple[Name, ...], Meta(max_length=1000)]


class Match(Section):
    """An alert must fit every list that is not empty, and any one item of a list will do."""

    jurisdictions: Names = ()
    kinds: tuple[Kind, ...] = ()
    severities: tuple[Severity, ...] = ()
    categories: Names = ()
    areas: Names = ()  # the alert's `area`, or a beat that holds its place

    def fits(self, record: Record) -> bool:
        alert = record.alert
        return (
            (not self.jurisdictions or alert.jurisdiction in self.jurisdictions)
            and (not self.kinds or alert.kind in self.kinds)
            and (not self.severities or alert.severity in self.severities)
            and (not self.categories or _shared(self.categories, alert.category))
            and (not self.areas or _shared(self.areas, alert.area, *record.beats))
        )


def _shared(wanted: tuple[str, ...], *names: str | None) -> bool:
    return not {fold(name) for name in names if name}.isdisjoint(map(fold, wanted))
