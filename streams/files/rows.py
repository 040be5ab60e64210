"""A table's rows as checked events."""

import hashlib
from collections import Counter
from itertools import repeat
from typing import TYPE_CHECKING, Any

import msgspec
import polars as pl

from models.errors import InputError
from models.supervision.meaning import fact_name
from streams.checks import KEPT_PAYLOAD_BYTES, MAX_EVENT_BYTES, MAX_NAME_LENGTH, Gate, Refused
from streams.events import DEFAULT_JURISDICTION, Incident, Reason, Rejection, Stream, SupervisionEvent
from streams.files.cells import UNREADABLE, birth_dates, time_texts, to_datetimes
from streams.files.columns import (
    ATTRIBUTE,
    DATE_PARTS,
    OFFENDER,
    TIME_FIELDS,
    check_single,
    choose_columns,
    missing,
)
from streams.files.details import add_json, from_keys, holds_json
from streams.files.findings import Findings
from streams.files.joining import join_rows
from streams.files.numbers import to_booleans, to_numbers
from streams.files.options import FileOptions
from streams.files.places import read_places
from streams.files.sheets import Sheet, blanked, find_column, key, whole
from streams.files.times import date_order

if TYPE_CHECKING:
    from streams.files.planes import Plane

UNCATEGORISED = "incident"
_EVENTS: dict[Stream, Any] = {"incidents": Incident, "supervision": SupervisionEvent}
_NAMES = ("id", "category", "area", "jurisdiction", "person", "type", "officer", "community")
_IDS = ("id", "person", OFFENDER + "id")


class RowReader:
    """Reads one sheet, a field at a time, keeping the first problem of each row."""

    def __init__(self, sheet: Sheet, gate: Gate, options: FileOptions, plane: "Plane | None") -> None:
        self._sheet, self._frame = sheet, sheet.frame
        self._gate, self._options, self._plane = gate, options, plane
        self._chosen = choose_columns(sheet.frame, gate.stream, options.columns, options.attributes)
        self._values: dict[str, list[Any]] = {}
        self._problems: dict[int, Refused] = {}

    def read(self) -> Findings:
        stream, chosen = self._gate.stream, self._chosen
        if stream == "incidents":
            self._read_places()
        needed = DATE_PARTS[:3] if "year" in chosen and "time" not in chosen else ("time",)
        for field in needed + (("person", "type") if stream == "supervision" else ()):
            if field not in chosen:
                raise missing(field, self._frame.columns)
        check_single(self._frame, chosen, self._options.columns)
        self._read_times()
        self._read_names()
        self._read_identity()
        self._read_details("offenders", OFFENDER)
        self._read_details("attributes", ATTRIBUTE)
        found = Findings(self._sheet.name, stream, columns=chosen, notes=list(self._sheet.notes))
        if (
            "lon" in self._values
            and OFFENDER + "age" not in chosen
            and find_column(self._frame.columns, "age")
        ):
            found.notes.append(f"{found.name}: `age` may be a victim's. If an offender's: --column age=age")
        self._check(self._events(), found)
        # A row that can hold all its offenders, or a line of a log, is a whole version of its event.
        by_offender = any(field.startswith(OFFENDER) for field in chosen)
        if by_offender or not (self._sheet.is_log or "offenders" in chosen):
            join_rows(found)
        for line, problem, text in self._sheet.broken:
            place = f"{found.name}:{line}"
            found.refused.append(
                (Rejection(stream, "undecodable", problem, place, text[:KEPT_PAYLOAD_BYTES]), None)
            )
        return found

    def _cells(self, field: str) -> pl.Series:
        cells = whole(blanked(self._frame[self._chosen[field]]))
        if field in _IDS and len(rounded := cells.filter(cells.str.contains(r"^\d[.,]\d+E\+\d+$"))):
            raise InputError(
                f"a spreadsheet has rounded the ids in {cells.name!r} to the likes of {rounded[0]}, "
                "which would join unrelated rows. Export the file again with that column as text"
            )
        return cells

    def _refuse_unread(self, field: str, cells: pl.Series, values: pl.Series, expected: str) -> None:
        """Refuse the rows whose cell is filled but gave no value."""
        reason: Reason = "bad_time" if field in TIME_FIELDS else "wrong_type"
        for row in (values.is_null() & cells.is_not_null()).arg_true():
            self._problems.setdefault(
                row, Refused(reason, f"`{field}` is not {expected}: {cells[row][:80]!r}")
            )

    def _read_places(self) -> None:
        places = read_places(self._frame, self._chosen, self._plane)
        self._chosen |= places.columns
        for field, values in (("lon", places.x), ("lat", places.y)):
            numbers = pl.Series(values, nan_to_null=True)
            self._values[field] = numbers.to_list()
            if numbers.has_nulls() and field in self._chosen:
                cells = self._cells(field)
                numbers = to_numbers(cells, small=True) if self._plane else numbers  # one bad axis loses both
                self._refuse_unread(field, cells, numbers, "a number")

    def _read_times(self) -> None:
        for field, texts in time_texts(self._frame, self._chosen, self._options.date_order).items():
            self._values[field] = times = to_datetimes(texts)
            if times.count(None) > texts.null_count():
                readable = pl.Series([time and True for time in times], dtype=pl.Boolean)
                self._refuse_unread(field, texts.str.strip_prefix(UNREADABLE), readable, "a date or time")

    def _read_names(self) -> None:
        for field in self._chosen.keys() & _NAMES:
            cells = self._cells(field)
            self._values[field] = (
                cells.fill_null(DEFAULT_JURISDICTION) if field == "jurisdiction" else cells
            ).to_list()
        self._values.setdefault("category", [UNCATEGORISED] * len(self._frame))

    def _read_identity(self) -> None:
        if "retracted" in self._chosen:
            flags = to_booleans(cells := self._cells("retracted"))
            self._values["retracted"] = flags.fill_null(False).to_list()
            for row in flags.arg_true():
                self._problems.pop(row, None)  # a retraction needs only its identity
            self._refuse_unread("retracted", cells, flags, "true or false")
        if "revision" in self._chosen:
            numbers = (cells := self._cells("revision")).cast(pl.Int64, strict=False)
            self._values["revision"] = numbers.to_list()
            self._refuse_unread("revision", cells, numbers, "a whole number")

    def _read_details(self, field: str, prefix: str) -> None:
        keyed = [name for name in sorted(self._chosen) if name.startswith(prefix)]
        if keyed:
            columns = {name.removeprefix(prefix): self._cells(name) for name in keyed}
            if self._gate.stream == "supervision":
                order = self._options.date_order or date_order(
                    self._frame[self._chosen[name]] for name in TIME_FIELDS if name in self._chosen
                )
                for name in columns:
                    if fact_name(name) == "birth_date":
                        columns[name] = birth_dates(columns[name], order)
            self._values[field] = from_keys(field, columns)
        if field in self._chosen and holds_json(cells := self._cells(field)):
            details = self._values.setdefault(field, [None] * len(cells))
            self._problems = add_json(field, cells, details) | self._problems
        else:
            self._chosen.pop(field, None)

    def _events(self) -> list[Any]:
        kind = _EVENTS[self._gate.stream]
        blank = kind("")
        ids = self._values.setdefault("id", [None] * len(self._frame))
        fields = (
            self._values.get(name) or repeat(getattr(blank, name), len(ids))
            for name in kind.__struct_fields__
        )
        events = list(map(kind, *fields))
        if None in ids:
            _name_by_content([event for event in events if event.id is None and not event.retracted])
        return events

    def _check(self, events: list[Any], found: Findings) -> None:
        check, problems, keep = self._gate.check, self._problems, found.events.append
        detailed = "offenders" in self._values or "attributes" in self._values  # else no event is large
        refusals = {}
        for row, event in enumerate(events):
            try:
                if row in problems:
                    raise problems[row]
                event.id = event.id or ""
                check(event)
                if detailed and len(msgspec.json.encode(event)) > MAX_EVENT_BYTES:
                    raise Refused("too_large", f"the event is over {MAX_EVENT_BYTES} bytes")
                keep(event)
            except Refused as refusal:
                refusals[row] = (refusal.reason, str(refusal))
        rows = list(refusals)
        shown = self._frame.select(dict.fromkeys(self._chosen.values()).keys())[rows].iter_rows(named=True)
        for row, line, cells in zip(rows, self._sheet.lines[rows], shown, strict=True):
            payload = msgspec.json.encode(cells)[:KEPT_PAYLOAD_BYTES].decode(errors="replace")
            whose = events[row].jurisdiction[:MAX_NAME_LENGTH]
            rejection = Rejection(found.stream, *refusals[row], f"{found.name}:{line}", payload, whose)
            found.refused.append((rejection, events[row]))


def _name_by_content(events: list[Any]) -> None:
    """Give each event an id that it gets again whenever it is read, wherever it stands in its file."""
    seen: Counter[str] = Counter()
    for event in events:
        content = [event.time, event.jurisdiction]
        if isinstance(event, Incident):
            content += [event.lon, event.lat, event.category]
        else:
            content += [event.person, event.type, {key(k): v for k, v in (event.attributes or {}).items()}]
        digest = hashlib.blake2b(msgspec.json.encode(content, order="sorted"), digest_size=8).hexdigest()
        seen[digest] += 1
        event.id = f"row-{digest}" if seen[digest] == 1 else f"row-{digest}-{seen[digest]}"
