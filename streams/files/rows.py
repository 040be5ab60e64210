"""A table's rows as checked events."""

import hashlib
from collections import Counter
from itertools import repeat
from typing import TYPE_CHECKING, Any

import msgspec
import polars as pl

from models.errors import InputError
from streams.checks import KEPT_PAYLOAD_BYTES, MAX_EVENT_BYTES, MAX_NAME_LENGTH, Gate, Refused
from streams.events import DEFAULT_JURISDICTION, Incident, Reason, Rejection, Stream, SupervisionEvent
from streams.files.cells import time_texts, to_datetimes, typed
from streams.files.columns import ATTRIBUTE, DATE_PARTS, OFFENDER, check_single, choose_columns, missing
from streams.files.findings import Findings
from streams.files.joining import join_rows
from streams.files.numbers import to_booleans, to_numbers
from streams.files.options import FileOptions
from streams.files.places import read_places
from streams.files.sheets import Sheet, blanked, find_column, whole

if TYPE_CHECKING:
    from streams.files.planes import Plane

UNCATEGORISED = "incident"
_EVENTS: dict[Stream, Any] = {"incidents": Incident, "supervision": SupervisionEvent}
_NAMES = ("id", "category", "area", "jurisdiction", "person", "type", "officer", "community")
_UNKNOWN = {"unknown", "unk", "u"}
_JSON_CELLS = {"offenders": list[dict[str, Any]], "attributes": dict[str, Any]}


class RowReader:
    """Reads one sheet, a field at a time, keeping the first problem of each row."""

    def __init__(self, sheet: Sheet, gate: Gate, options: FileOptions, plane: "Plane | None") -> None:
        self._sheet, self._frame, self._gate, self._options, self._plane = (
            sheet,
            sheet.frame,
            gate,
            options,
            plane,
        )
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
            stream == "incidents"
            and OFFENDER + "age" not in chosen
            and (age := find_column(self._frame.columns, "age"))
        ):
            found.notes.append(
                f"{found.name}: {age!r} may be a victim's age. If an offender's: --column age={age}"
            )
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
        return whole(blanked(self._frame[self._chosen[field]]))

    def _refuse(self, rows: pl.Series, reason: Reason, field: str, problem: str, cells: pl.Series) -> None:
        for row in rows.arg_true():
            self._problems.setdefault(row, Refused(reason, f"`{field}` {problem}: {cells[row][:80]!r}"))

    def _read_places(self) -> None:
        places = read_places(self._frame, self._chosen, self._plane)
        self._chosen |= places.columns
        for field, values in (("lon", places.x), ("lat", places.y)):
            numbers = pl.Series(values, nan_to_null=True)
            self._values[field] = numbers.to_list()
            if numbers.has_nulls() and field in self._chosen:
                cells = self._cells(field)
                numbers = to_numbers(cells, small=True) if self._plane else numbers  # one bad axis loses both
                self._refuse(
                    numbers.is_null() & cells.is_not_null(), "wrong_type", field, "is no number", cells
                )

    def _read_times(self) -> None:
        for field, texts in time_texts(self._frame, self._chosen, self._options.date_order).items():
            self._values[field] = times = to_datetimes(texts)
            if times.count(None) > texts.null_count():
                unread = pl.Series([time is None for time in times]) & texts.is_not_null()
                self._refuse(unread, "bad_time", field, "is no date or time", texts.str.strip_prefix("?"))

    def _read_names(self) -> None:
        for field in self._chosen.keys() & _NAMES:
            cells = self._cells(field)
            if field in ("id", "person") and len(
                lost := cells.filter(cells.str.contains(r"^\d[.,]\d+E\+\d+$"))
            ):
                raise InputError(
                    f"a spreadsheet has rounded the {field}s in {cells.name!r} to the likes of {lost[0]}, "
                    "which would join unrelated rows. Export the file again with that column as text"
                )
            self._values[field] = (
                cells.fill_null(DEFAULT_JURISDICTION) if field == "jurisdiction" else cells
            ).to_list()
        self._values.setdefault("category", [UNCATEGORISED] * len(self._frame))

    def _read_identity(self) -> None:
        if "revision" in self._chosen:
            cells = self._cells("revision")
            numbers = cells.cast(pl.Int64, strict=False)
            self._refuse(
                numbers.is_null() & cells.is_not_null(), "wrong_type", "revision", "is no whole number", cells
            )
            self._values["revision"] = numbers.to_list()
        if "retracted" in self._chosen:
            cells = self._cells("retracted")
            flags = to_booleans(cells)
            self._values["retracted"] = flags.fill_null(False).to_list()
            for row in flags.arg_true():
                self._problems.pop(row, None)  # a retraction needs only its identity
            self._refuse(
                flags.is_null() & cells.is_not_null(),
                "wrong_type",
                "retracted",
                "is not true or false",
                cells,
            )

    def _read_details(self, field: str, prefix: str) -> None:
        """Offenders or attributes, from a column of JSON and from a column for each key."""
        keyed = {
            name.removeprefix(prefix): self._cells(name).to_list()
            if name == OFFENDER + "id"
            else typed(self._cells(name))
            for name in sorted(self._chosen)
            if name.startswith(prefix)
        }
        details: list[Any] = [None] * len(self._frame)
        for row, values in enumerate(zip(*keyed.values(), strict=True)):
            known = {key: value for key, value in zip(keyed, values, strict=True) if value is not None}
            if field == "offenders":
                known = {key: value for key, value in known.items() if str(value).lower() not in _UNKNOWN}
            if known:
                details[row] = [known] if field == "offenders" else known
        if field in self._chosen and self._cells(field).str.contains(r"^[\[{]").any():
            decode = msgspec.json.Decoder(_JSON_CELLS[field]).decode
            for row, text in enumerate(self._cells(field)):
                try:
                    if text and (value := _without_nulls(decode(text))):
                        details[row] = (
                            value + (details[row] or [])
                            if field == "offenders"
                            else value | (details[row] or {})
                        )
                except (msgspec.DecodeError, RecursionError) as error:
                    self._problems.setdefault(row, Refused("wrong_type", f"`{field}`: {error}"))
        else:
            self._chosen.pop(field, None)  # a count of offenders, say
        if keyed or field in self._chosen:
            self._values[field] = details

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
        refusals = {}
        for row, event in enumerate(events):
            try:
                if row in problems:
                    raise problems[row]
                event.id = event.id or ""
                check(event)
                if (event.attributes or getattr(event, "offenders", None)) and len(
                    msgspec.json.encode(event)
                ) > MAX_EVENT_BYTES:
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


def _without_nulls(value: Any) -> Any:
    """Parquet gives every record the keys of all the others."""
    if isinstance(value, list):
        return list(map(_without_nulls, value))
    return {key: item for key, item in value.items() if item is not None}


def _name_by_content(events: list[Any]) -> None:
    """Give each event an id that it gets again whenever it is read, wherever it stands in its file."""
    seen: Counter[str] = Counter()
    for event in events:
        content = [event.time, event.jurisdiction]
        if isinstance(event, Incident):
            content += [event.lon, event.lat, event.category]
        else:
            content += [event.person, event.type]
        digest = hashlib.blake2b(msgspec.json.encode(content), digest_size=8).hexdigest()
        seen[digest] += 1
        event.id = f"row-{digest}" if seen[digest] == 1 else f"row-{digest}-{seen[digest]}"
