"""A table's cells as the values of event fields."""

import re
import unicodedata
from datetime import datetime, timedelta
from typing import Any

import msgspec
import polars as pl

from models.errors import InputError
from streams.files.columns import CLOCK_FIELDS, DATE_PARTS, TIME_FIELDS
from streams.files.options import DateOrder
from streams.files.sheets import blanked, whole
from streams.files.times import MIDNIGHT, date_order, month_number, to_clocks, to_times

UNREADABLE = "?"
# "007" and "1E5" are codes, and stay text.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?", re.ASCII)


def time_texts(frame: pl.DataFrame, chosen: dict[str, str], order: DateOrder | None) -> dict[str, pl.Series]:
    """RFC 3339 text for each time field: null if blank, or else UNREADABLE and the cell as written.

    Columns that turn out not to be needed are taken out of `chosen`.
    """

    def cells_of(field: str) -> pl.Series:
        return whole(blanked(frame[chosen[field]]))

    written = {field: cells_of(field) for field in TIME_FIELDS if field in chosen}
    if "time" not in written:
        year, month, day = map(cells_of, DATE_PARTS[:3])
        numbers = {name: str(month_number(name)) for name in month.drop_nulls().unique()}
        written["time"] = year + "-" + month.replace(numbers) + "-" + day
    order = order or date_order(written.values())
    texts = {}
    for field, cells in written.items():
        times = to_times(cells, order)
        clock = CLOCK_FIELDS[field] if CLOCK_FIELDS[field] in chosen or field != "time" else "hour"
        if clock in chosen and (days := _bare_days(times, cells.name)) is not None:
            clocks = cells_of(clock)
            if field == "time" and "minute" in chosen:
                clocks = clocks + ":" + cells_of("minute").fill_null("0").str.zfill(2)
            times, cells = _combined(times, days, to_clocks(clocks)), cells + " " + clocks.fill_null("")
        elif chosen.pop(clock, None) and field == "time":
            chosen.pop("minute", None)
        texts[field] = times.fill_null(UNREADABLE + cells)
    return texts


def _bare_days(times: pl.Series, name: str) -> pl.Series | None:
    """The dates, if the column's own times of day say nothing; null for a stray row whose time does."""
    days, clocks = times.str.slice(0, 10), times.str.slice(11, 8)
    if (clocks == MIDNIGHT).sum() >= 0.9 * clocks.count():
        return days.set(clocks.ne_missing(MIDNIGHT), None)
    # ArcGIS writes local midnight in UTC: one whole hour in winter, and another in summer.
    shifted = times.str.contains(r":00:00(\.0+)?(Z|\+00:00)$").all() and clocks.drop_nulls().n_unique() <= 2
    if shifted and "time" not in name.lower():
        moments = times.str.slice(0, 19).str.to_datetime("%FT%T", strict=False)
        return (moments + timedelta(hours=11)).dt.to_string("%F")
    return None


def _combined(times: pl.Series, days: pl.Series, clocks: pl.Series) -> pl.Series:
    """A time of day is local. A date's offset holds for it, unless that is an exporter's blanket UTC."""
    offsets = times.str.extract(r"([-+]\d\d:\d\d)$").replace("+00:00", None).fill_null("")
    offsets = offsets.set(clocks.str.contains("[-+Z]").fill_null(False), "")
    return (days + "T" + clocks + offsets).zip_with(days.is_not_null(), times)


def birth_dates(cells: pl.Series, order: DateOrder | None) -> pl.Series:
    """Dates of birth as YYYY-MM-DD, in their own order or else the file's. What is none stays as written."""
    dated = cells.set(cells.str.contains(r"^\d{4}$").fill_null(False), None)  # a year is no day number
    if len(short := dated.filter(dated.str.contains(r"^\d\d?[-/. ]\w+[-/. ]\d\d$"))):
        raise InputError(f"{short[0]} in the column {cells.name!r} has no century; write the year in full")
    if not dated.count():
        return cells
    return to_times(dated, date_order([dated]) or order).str.slice(0, 10).fill_null(cells).alias(cells.name)


def to_datetimes(texts: pl.Series) -> list[datetime | None]:
    """RFC 3339 texts as datetimes; None for any that is not one."""

    def converted(texts: list[str | None]) -> list[datetime | None]:
        try:
            return msgspec.convert(texts, list[datetime | None])
        except msgspec.ValidationError:
            half = len(texts) // 2
            return converted(texts[:half]) + converted(texts[half:]) if half else [None]

    return converted(texts.set(texts.str.starts_with(UNREADABLE).fill_null(False), None).to_list())


def typed(cells: pl.Series) -> list[Any]:
    """Cells as JSON would hold them: numbers, booleans, or else text."""
    cells = blanked(cells)
    values: dict[str | None, Any] = {None: None}
    for text in cells.drop_nulls().unique():
        if _PLAIN_NUMBER.fullmatch(plain := unicodedata.normalize("NFKC", text)):
            values[text] = (
                int(number) if (number := float(plain)).is_integer() and abs(number) < 2**53 else number
            )
        else:
            values[text] = {"true": True, "false": False}.get(text.lower(), text)
    return list(map(values.__getitem__, cells.to_list()))
