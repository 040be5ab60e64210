"""A table's cells as the values of event fields."""

import re
from datetime import datetime
from typing import Any

import msgspec
import polars as pl

from streams.files.columns import CLOCK_FIELDS, DATE_PARTS, TIME_FIELDS
from streams.files.options import DateOrder
from streams.files.sheets import blanked
from streams.files.times import MIDNIGHT, date_order, month_number, to_times, with_clock

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?", re.ASCII)  # "007" is a code, and stays text


def time_texts(frame: pl.DataFrame, chosen: dict[str, str], order: DateOrder | None) -> dict[str, pl.Series]:
    """RFC 3339 text for each time field: null if blank, and as written if unreadable.

    Columns that turn out not to be needed are taken out of `chosen`.
    """
    written = {field: blanked(frame[chosen[field]]) for field in TIME_FIELDS if field in chosen}
    if "time" not in written:
        year, month, day = (frame[chosen[part]] for part in DATE_PARTS[:3])
        numbers = {name: str(month_number(name)) for name in month.drop_nulls().unique()}
        written["time"] = year + "-" + month.replace(numbers) + "-" + day
    order = order or date_order(written.values())
    texts = {}
    for field, cells in written.items():
        times = to_times(cells, order)
        clock = CLOCK_FIELDS[field] if CLOCK_FIELDS[field] in chosen or field != "time" else "hour"
        if clock in chosen and _only_dates(times):
            clocks = blanked(frame[chosen[clock]])
            if field == "time" and "minute" in chosen:
                clocks = clocks + ":" + frame[chosen["minute"]].fill_null("0").str.zfill(2)
            times, cells = with_clock(times, clocks), cells + " " + clocks.fill_null("")
        elif chosen.pop(clock, None) and field == "time":
            chosen.pop("minute", None)
        texts[field] = times.fill_null("?" + cells)
    return texts


def _only_dates(times: pl.Series) -> bool:
    """Whether every time is midnight."""
    clocks = times.drop_nulls().str.slice(11, 8)
    return bool((clocks == MIDNIGHT).all())


def to_datetimes(texts: pl.Series) -> list[datetime | None]:
    """RFC 3339 texts as datetimes; None for any that is not one."""

    def converted(texts: list[str | None]) -> list[datetime | None]:
        try:
            return msgspec.convert(texts, list[datetime | None])
        except msgspec.ValidationError:
            half = len(texts) // 2
            return converted(texts[:half]) + converted(texts[half:]) if half else [None]

    return converted(texts.set(texts.str.starts_with("?").fill_null(False), None).to_list())


def typed(cells: pl.Series) -> list[Any]:
    """Cells as JSON would hold them: numbers, booleans, or else text."""
    cells = blanked(cells)
    values: dict[str | None, Any] = {None: None}
    for text in cells.drop_nulls().unique():
        if _PLAIN_NUMBER.fullmatch(text):
            values[text] = int(number) if (number := float(text)).is_integer() else number
        else:
            values[text] = {"true": True, "false": False}.get(text.lower(), text)
    return list(map(values.__getitem__, cells.to_list()))
