"""All that a person's events add up to, taken one at a time in the order in which they happened."""

from collections.abc import Iterable
from typing import Any

import msgspec

from models.supervision.entry import Entry

# Only these name a person's officer and community with authority. A colleague may cover a check-in.
_ASSIGNING = frozenset({"enrolled", "updated", "transferred"})


class Course(msgspec.Struct, array_like=True, gc=False):
    facts: dict[str, Any] = {}
    times: dict[str, list[int]] = {}  # by mark, in order
    officer: str | None = None
    community: str | None = None
    assigned: bool = False  # the officer was named with authority
    placed: bool = False  # so was the community
    enrolled: int | None = None  # when the latest period of supervision began
    renewed: int | None = None  # the latest enrolment of someone already under supervision
    discharged: bool = False

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Course":
        course = cls()
        for entry in entries:
            course.add(entry)
        return course

    def add(self, entry: Entry) -> None:
        kind, mark = entry.type, entry.mark
        if mark and (mark != "job_losses" or self.facts.get("unemployed") is not True):
            self.times.setdefault(mark, []).append(entry.time)
        if entry.facts:
            self.facts.update(entry.facts)
        if kind in _ASSIGNING:
            if kind == "enrolled":
                self._enrol(entry.time)
            if entry.officer or (kind == "transferred" and not entry.community):
                self.officer, self.assigned = entry.officer, True
            if entry.community:
                self.community, self.placed = entry.community, True
        elif kind == "discharged":
            if self.renewed == entry.time:
                self.enrolled = entry.time  # one order ended as the next began
            else:
                self.discharged = True
        else:
            if entry.officer and not self.assigned:
                self.officer = entry.officer
            if entry.community and (not self.placed or kind == "residence"):
                self.community, self.placed = entry.community, kind == "residence"

    def _enrol(self, time: int) -> None:
        if self.enrolled is not None and not self.discharged and self.enrolled < time:
            self.renewed = time
            return
        if self.discharged:
            self.officer, self.assigned = None, False
        self.enrolled, self.discharged = time, False
