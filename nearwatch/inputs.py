"""Files or frames, read and settled into the tables that every analysis starts from."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack
from zoneinfo import ZoneInfo

from models.errors import InputError
from models.incidents import IncidentTable
from nearwatch.settings import Settings, load_settings
from streams.events import DEFAULT_JURISDICTION, Rejection
from streams.files.frames import as_sheet
from streams.files.options import DateOrder, FileOptions
from streams.files.reader import Reading, read_files

if TYPE_CHECKING:
    from streams.ledger import Tally


class ReadOptions(TypedDict, total=False):
    """The keywords of every function that reads incidents. They mirror the command-line options."""

    columns: Mapping[str, str] | None
    crs: str | None
    encoding: str | None
    date_order: DateOrder | None
    timezone: str | None
    category: str | Iterable[str] | None
    jurisdiction: str | None
    start: date | str | None  # inclusive local dates
    end: date | str | None
    radius: float | None
    span: float | None
    min_points: int | None
    config: str | Path | None


@dataclass
class Inputs:
    settings: Settings
    reading: Reading
    seed: int = 0

    @cached_property
    def _settled(self) -> "tuple[dict[str, IncidentTable], Tally]":
        from streams.ledger import settle

        if self.reading.supervision and not self.reading.incidents:
            raise InputError("these are supervision events, and this analysis needs incidents")
        return settle(self.reading.incidents, self.settings.categories, self.reading.space)

    @property
    def tables(self) -> dict[str, IncidentTable]:
        """Each jurisdiction's current incidents, sorted by time and id."""
        return self._settled[0]

    @property
    def jurisdiction(self) -> str:
        """The one jurisdiction that has incidents."""
        names = sorted(name for name, table in self.tables.items() if len(table))
        if len(names) > 1:
            raise InputError(
                f"jurisdictions never mix; choose one with --jurisdiction: {', '.join(names[:30])}"
            )
        return names[0] if names else DEFAULT_JURISDICTION

    @property
    def table(self) -> IncidentTable:
        """The incidents of the one jurisdiction; never empty."""
        table = self.tables.get(self.jurisdiction)
        if not table:
            self.require_usable()
            counts = self.counts
            raise InputError(
                f"there are no incidents: {counts['read']:,} rows read, {counts['filtered']:,} filtered out"
            )
        return table

    @property
    def zone(self) -> ZoneInfo | None:
        return self.settings.zone(self.jurisdiction)

    @property
    def rejections(self) -> list[Rejection]:
        return self.reading.rejections

    @property
    def counts(self) -> dict[str, int]:
        """What became of every row."""
        return self.account(self._settled[1], unused=len(self.reading.supervision))

    def account(self, tally: "Tally", unused: int = 0) -> dict[str, int]:
        """What became of every row, given what became of the events."""
        return {
            "read": self.reading.read,
            "accepted": tally.accepted,
            "rejected": len(self.rejections),
            "duplicates": tally.duplicates + self.reading.joined,
            "filtered": tally.filtered + self.reading.filtered + unused,
        }

    def rejection_note(self) -> str | None:
        return rejection_note(self.rejections, self.reading.read)

    def require_usable(self) -> None:
        """Raise if rows were rejected and none was good."""
        if self.rejections and not (self.reading.incidents or self.reading.supervision):
            raise InputError(f"no row can be used. {self.rejection_note()}")


def rejection_note(rejections: list[Rejection], rows: int) -> str | None:
    """How many rows were rejected, and the commonest causes."""
    if not rejections:
        return None
    first: dict[str, Rejection] = {}
    causes: Counter[str] = Counter()
    for rejection in rejections:
        causes[cause := rejection.detail.partition(": ")[0].partition(" (byte")[0]] += 1
        first.setdefault(cause, rejection)
    listed = (f"{first[c].detail} ({n:,}, first at {first[c].position})" for c, n in causes.most_common(3))
    return f"{len(rejections):,} of {rows:,} rows rejected: {'; '.join(listed)}"


def read_inputs(
    data: Any,
    overrides: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    arrival_order: bool = False,
    **options: Unpack[ReadOptions],
) -> Inputs:
    """Read paths, a data frame, a dict of columns or a list of records. `overrides` are dotted settings."""
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    scale = {f"hotspots.{name}": options.get(name) for name in ("radius", "span", "min_points")}
    settings = load_settings(
        options.get("config"), {"timezone": options.get("timezone"), **scale, **(overrides or {})}
    )
    first, last, category = _day(options.get("start")), _day(options.get("end")), options.get("category")
    if first and last and first > last:
        raise InputError(f"the first day, {first}, is after the last, {last}")
    file_options = FileOptions(
        columns=options.get("columns") or {},
        attributes=settings.hotspots.attributes,
        crs=options.get("crs"),
        encoding=options.get("encoding") or FileOptions.encoding,
        date_order=options.get("date_order"),
        zones=settings,
        categories=(category,) if isinstance(category, str) else tuple(category or ()),
        groups=settings.categories.groups,
        jurisdiction=options.get("jurisdiction"),
        first_day=first,
        last_day=last,
        arrival_order=arrival_order,
    )
    if isinstance(data, str | os.PathLike):
        data = [data]
    elif isinstance(data, Iterable) and not hasattr(data, "items") and not hasattr(data, "shape"):
        data = list(data)
    paths = isinstance(data, list) and all(isinstance(item, str | os.PathLike) for item in data)
    return Inputs(settings, read_files(data if paths else [as_sheet(data)], file_options), seed)


def as_inputs(data: Any, overrides: Mapping[str, Any] | None = None, **options: Any) -> Inputs:
    """`read_inputs` for public functions: rows are never dropped without a warning."""
    inputs = read_inputs(data, overrides, **options)
    inputs.require_usable()
    if note := inputs.rejection_note():
        warnings.warn(note, stacklevel=3)
    return inputs


def as_table(data: Any, **options: Unpack[ReadOptions]) -> IncidentTable:
    """One jurisdiction's incidents, from anything that `read_inputs` takes. A table passes through."""
    return data if isinstance(data, IncidentTable) else as_inputs(data, None, **options).table


def _day(value: date | str | None) -> date | None:
    try:
        return date.fromisoformat(str(value)[:10]) if value else None
    except ValueError:
        raise InputError(f"{value!r} is not a date; write it as YYYY-MM-DD") from None
