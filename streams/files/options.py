"""What a person can say about their files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from models.incidents import fold
from streams.settings import Zones

DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # field -> column; "" reads no column
    attributes: tuple[str, ...] = ()  # further columns to keep, of the incident or its offenders
    crs: str | None = None
    encoding: str = "utf-8-sig"
    date_order: DateOrder | None = None
    zones: Zones = field(default_factory=Zones)
    categories: tuple[str, ...] = ()
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a group's name selects its members
    jurisdiction: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    arrival_order: bool = False

    def members(self, category: str) -> set[str]:
        """The folded names that a category filter stands for."""
        groups = (names for group, names in self.groups.items() if fold(group) == fold(category))
        return {fold(category), *(fold(name) for names in groups for name in names)}
