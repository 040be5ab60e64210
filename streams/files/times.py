"""Dates and times as people write them, respelled as RFC 3339."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date

import polars as pl

from models.errors import InputError
from streams.files.options import DateOrder

_RFC_3339 = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d(:\d\d)?)?$"
_CLOCK_START = r"(?i)(T|,? +(at )?)\d{1,2}(:\d\d|h\d\d|\.\d\d(\.\d\d)?$| ?[ap]\.?m)|T\d{4}"
_CLOCK = re.compile(
    r"(?:(\d{1,2})(?:[:.h](\d\d)(?:[:.](\d\d)([.,]\d+)?)?)?|(\d\d?)(\d\d)(\d\d)?) ?(?:([ap])\.?m\.?)?"
    r" ?(z|utc|gmt)? ?(?:([-+])(\d\d?):?(\d\d)?)?"
)
_NUMERIC_DATE = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?")
_SHORT_START = r"(^|\s)\d\d?[-/] ?\d\d?[-/]"  # the dates whose order differs from country to country
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+")
_MONTH_ONLY = r"(?i)^(\d{4}([-/.]\d\d?)?|\d\d?[-/.]\d{4}|[a-z]{3,9}[- ]\d\d(\d\d)?|(19|20)\d\d[01]\d)$"
_MONTHS = ["january", "february", "march", "april", "may", "june", "july", "august", "september"]
_MONTHS += ["october", "november", "december"]
_EXCEL_EPOCH_DAYS = 25_569  # from Excel's day 0 to 1970
MIDNIGHT = "00:00:00"


def to_times(cells: pl.Series, order: DateOrder | None = None) -> pl.Series:
    """Cells as RFC 3339 text, with an offset only where one was written; null where a cell is no time.

    >>> to_times(pl.Series(["03/15/2014 12:30 AM", "2 Jan 2016", "2016-01-12 05:00:00+00", "?"])).to_list()
    ['2014-03-15T00:30:00', '2016-01-02T00:00:00', '2016-01-12T05:00:00+00:00', None]
    """
    if cells.str.contains(_RFC_3339).all():
        spelled = cells.str.replace(" ", "T", literal=True)
        return (spelled + ":00").zip_with(
            spelled.str.slice(-3, 1).is_in(["+", "-"]).fill_null(False), spelled
        )
    _refuse_months(cells)
    days, clocks = _split(_from_counts(cells))
    if not (order := order or date_order([days])):
        _refuse_doubt(days)
    return _each(days, lambda text: _date(text, order)) + "T" + _each(clocks, _clock)


def to_clocks(cells: pl.Series) -> pl.Series:
    """Times of day such as 22:10, 10:10 PM, 2210 or 22, as RFC 3339 text. A blank one is midnight.

    >>> to_clocks(pl.Series(["5", "2210", None, "2561"])).to_list()
    ['00:05:00', '22:10:00', '00:00:00', None]
    """
    numbers = cells.cast(pl.Float64, strict=False)
    # A column of hours may use 99 for "unknown"; under any other name, one large number means HHMM.
    allowed = numbers.count() / 2 if "hour" in cells.name.lower() else 0
    if numbers.count() and numbers.is_between(0, 1).all() and (numbers % 1 > 0).any():
        cells = ((numbers * 86_400).round() % 86_400 * 1e9).cast(pl.Int64).cast(pl.Time).dt.to_string()
    elif (numbers > 24).sum() > allowed or cells.str.contains(r"^0\d\d+$").any():
        digits = 6 if (numbers > 2400).sum() * 2 > numbers.count() else 4
        cells = cells.str.zfill(digits).zip_with(cells.str.contains(r"^\d+$").fill_null(False), cells)
    # Excel puts a time of day on a day of its own choosing.
    return _each(cells.str.replace(r"^\d{4}-\d\d-\d\d[T ]", "").fill_null(MIDNIGHT), _clock)


def date_order(columns: Iterable[pl.Series]) -> DateOrder | None:
    """Whether the day or the month comes first, if some dates can be read in only one way."""
    votes: Counter[DateOrder] = Counter()
    examples = {}
    for cells in columns:
        if not cells.str.contains(_SHORT_START).any():
            continue
        for text, count in _split(cells)[0].drop_nulls().alias("day").value_counts().iter_rows():
            if len(readings := _readings(text)) == 1 and re.search(_SHORT_START, text):
                (order,) = readings
                votes[order] += count
                examples[order] = text
    ranked = votes.most_common()
    if len(ranked) > 1 and ranked[1][1] * 20 > ranked[0][1]:
        first, second = sorted(examples[order] for order, _ in ranked[:2])
        raise InputError(
            f"dates such as {first} and {second} disagree on whether the day or the month comes first; "
            "write them all as YYYY-MM-DD"
        )
    return ranked[0][0] if ranked else None


def month_number(text: str) -> int | None:
    if text.isdecimal():
        return int(text)
    return next((n for n, name in enumerate(_MONTHS, 1) if text[2:] and name.startswith(text.lower())), None)


def _each(cells: pl.Series, read: Callable[[str], str | None]) -> pl.Series:
    """A column has few distinct days and times of day, so each is read once."""
    distinct = cells.drop_nulls().unique()
    meanings = pl.Series([read(text) for text in distinct], dtype=pl.String)
    return cells.replace_strict(distinct, meanings, default=None, return_dtype=pl.String)


def _split(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    text = pl.first().str.replace_all("[\u00a0\u202f]", " ")
    at = pl.first().str.find(_CLOCK_START)
    parts = (
        cells.to_frame()
        .select(text)
        .select(day=pl.first().str.slice(0, at), clock=pl.first().str.slice(at.fill_null(999)))
    )
    clocks = parts["clock"].str.strip_chars_start("Tt, a")
    return parts["day"].alias(cells.name), clocks.replace("", MIDNIGHT)


def _from_counts(cells: pl.Series) -> pl.Series:
    """Respell times that are one number: Excel's days, Unix seconds or milliseconds, or YYYYMMDDhhmmss."""
    if not cells.cast(pl.Float64, strict=False).count():
        return cells
    text, number = pl.first(), pl.first().cast(pl.Float64, strict=False)

    def since_1970(seconds: pl.Expr, suffix: str) -> pl.Expr:
        micros = (seconds.clip(-1e10, 1e10) * 1e6).round().cast(pl.Int64, strict=False)
        return micros.cast(pl.Datetime("us")).dt.to_string("%FT%T%.f") + suffix

    return (
        cells.to_frame()
        .select(
            pl.when(number.is_between(10_000, 80_000))
            .then(since_1970(((number - _EXCEL_EPOCH_DAYS) * 86_400).round(), ""))
            .when(text.str.contains(r"^(19|20)\d\d[01]\d[0-3]\d([0-2]\d[0-5]\d(\d\d)?)?$"))
            .then((text.str.slice(0, 8) + "T" + text.str.slice(8)).str.strip_suffix("T"))
            .when(number.is_between(3e8, 4e9))
            .then(since_1970(number, "Z"))
            .when(number.is_between(3e11, 4e12))
            .then(since_1970(number / 1000, "Z"))
            .otherwise(text)
            .alias(cells.name)
        )
        .to_series()
    )


def _readings(text: str, stated: DateOrder | None = None) -> dict[DateOrder, str]:
    """The valid dates that a text could mean, by the order of its parts."""
    text = _WEEKDAY.sub("", text.lower())
    orders: list[DateOrder]
    if match := _NUMERIC_DATE.fullmatch(text):
        first, mark, second, third = match.groups()
        parts = [first, second, third]
        orders = ["ymd"] if first[2:] else ["dmy"] if mark == "." else ["dmy", "mdy"]
        if (mark == "-" or stated == "ymd") and len(first) == len(third) == 2:
            orders.append("ymd")
    elif re.fullmatch(r"\d{8}", text):
        parts, orders = [text[:4], text[4:6], text[6:]], ["ymd"]
    else:
        parts = re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
        if len(parts) != 3 or not any(part.isalpha() for part in parts[:2]):
            return {}
        orders = ["mdy"] if parts[0].isalpha() else ["ymd"] if parts[0][2:] else ["dmy"]
    readings = {}
    for order in orders:
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        try:
            century = {2: 1900 if year >= "69" else 2000, 4: 0}[len(year)]
            readings[order] = date(century + int(year), month_number(month) or 0, int(day)).isoformat()
        except (ValueError, KeyError, OverflowError):
            continue
    return readings


def _date(text: str, order: DateOrder | None) -> str | None:
    readings = _readings(text, order)
    if order and re.search(_SHORT_START, text):
        return readings.get(order)
    return readings.get(order or "dmy") or next(iter(readings.values()), None)


def _clock(text: str) -> str | None:
    if not (match := _CLOCK.fullmatch(text.lower())):
        return None
    hour, minute, second = (int(match[group] or match[group + 4] or 0) for group in (1, 2, 3))
    fraction, half, utc, sign, east_hours, east_minutes = match.group(4, 8, 9, 10, 11, 12)
    if half:
        if hour > 12 and half == "a":
            return None
        hour = hour % 12 + 12 * (half == "p")
    if (hour, minute, second) == (24, 0, 0):
        hour, minute, second = 23, 59, 59  # the end of the day that is written beside it
    if hour > 23 or minute > 59 or second > 59:
        return None
    offset = f"{sign}{east_hours:0>2}:{east_minutes or '00'}" if sign else "Z" if utc else ""
    return f"{hour:02}:{minute:02}:{second:02}{(fraction or '').replace(',', '.')}{offset}"


def _refuse_months(cells: pl.Series) -> None:
    coarse = cells.filter(cells.str.contains(_MONTH_ONLY))
    if len(coarse) * 2 > cells.count():
        raise InputError(
            f"the column {cells.name!r} gives only a month or a year, such as {coarse[0]}; the day is needed"
        )


def _refuse_doubt(days: pl.Series) -> None:
    for text in days.drop_nulls().unique(maintain_order=True):
        if len(meanings := sorted(set(_readings(text).values()))) > 1:
            raise InputError(
                f"the date {text} in the column {days.name!r} is ambiguous ({' or '.join(meanings)}): "
                "say whether the day or the month comes first with --date-order dmy, mdy or ymd"
            )
