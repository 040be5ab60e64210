"""Which column holds which field, by the names that police portals and case systems use."""

import re
from collections.abc import Iterator, Mapping

import polars as pl

from models.errors import InputError
from streams.events import Stream
from streams.files.sheets import blanked, find_column, key, whole

_CASE = "(incident|crime|offen[cs]e|event|complaint|cmplnt|occurrence|arrest|case|report)"
_NUMBER = "(id|key|number|num|no|nbr|uniqueid)"
_WHEN = "(datetime|dateandtime|timestamp|date|dat|dt|time)"
_OCCURRED = "(occ|occur|occurr?ed|occurr?ence|incident|crime|offen[cs]e|event|arrest)"


def _whens(stem: str) -> str:
    """Patterns for the columns that date something. A full timestamp is preferred to a date."""
    forms = (f"{stem}(on|at)?{{0}}(utc|local)?", f"{{0}}1?(of)?{stem}")
    return (
        " ".join(form.format(when) for when in _WHEN[1:-1].split("|") for form in forms) + f" {stem}(on|at)"
    )


_REPORTED = f"reported {_whens('(report|reported|rpt|rptd|recorded)')}"
_SHARED = {"jurisdiction": "jurisdiction", "revision": "revision", "retracted": "retracted"}

# For each field, patterns for the `key` of its column, best first.
PATTERNS: dict[Stream, dict[str, str]] = {
    "incidents": {
        # A portal's row numbers come last: they change from one export to the next.
        "id": f"id (offen[cs]e|arrest)(id|key) {_CASE}{_NUMBER} ccn drno uid objectid featureid",
        "time": f"time datetime timestamp {_whens('(first)?' + _OCCURRED + '(from|start)?')} occurr?ed "
        f"{_whens('(offen[cs]e|cmplnt)?(start|from|fr|begin)')} dateandtime date datesingle when datum fecha "
        f"{_whens('(dispatch|call|received)')} {_REPORTED} day month",
        "time_end": f"timeend {_whens('(offen[cs]e|cmplnt|occurr?ed|occurr?ence)?(end|to)')} "
        f"lastoccurrence{_WHEN}",
        "reported": _REPORTED,
        "category": "category primarytype textgeneralcode ofnsdesc crmcddesc "
        "(crime|offen[cs]e|incident|mci|nibrs|ucr)(category|categoryid|type|group) offen[cs]e crime "
        "(crime|offen[cs]e|nibrs|ucr)(description|desc|name) highestoffensedescription ucrliteral type",
        "area": "area areaname (police)?district dcdist (arrest|police)?precinct addrpctcd division beat "
        "neighbou?rhood",
        **_SHARED,
        "offenders": "offenders",
        "attributes": "attributes",
    },
    "supervision": {
        "id": "id eventid",
        "time": f"time datetime timestamp {_whens('event')} date",
        "person": "person (person|client|offender|subject)(id|number|no)",
        "type": "type eventtype event",
        "officer": "officer officerid",
        "community": "community",
        "reported": _REPORTED,
        **_SHARED,
        "attributes": "attributes",
    },
}
# Pairs of patterns for longitude and latitude, then for coordinates that may be in any system.
DEGREES = [
    ("lon|long|lng|longitude", "lat|latitude"),
    (r"\w*(longitude|lon|lng|long)(wgs84|dd|deg)?", r"\w*(latitude|lat)(wgs84|dd|deg)?"),
]
AXES = [
    ("geometryx", "geometryy"),
    ("x", "y"),
    ("(point|geo|coord)x", "(point|geo|coord)y"),
    ("x(coord|coordinate|coordcd|block|m|ft)", "y(coord|coordinate|coordcd|block|m|ft)"),
    ("eastings?", "northings?"),
]
POINTS = "point location geometry geom thegeom wkt lonlat latlon latlong geolocation coordinates"

TIME_FIELDS = ("time", "time_end", "reported")
CLOCK_FIELDS = {"time": "time_of_day", "time_end": "time_end_of_day", "reported": "reported_of_day"}
DATE_PARTS = ("year", "month", "day", "hour", "minute")
OFFENDER, ATTRIBUTE = "offender.", "attributes."
_OFFENDER_PREFIX = "(offenders?|perpetrator|perp|suspect|susp|arrestee)"
_OFFENDER_KEYS = {"id": _NUMBER, "age": "age(group|band|range)?", "hometown": "hometown", "sex": "sex|gender"}
_ALIASES = {"x": "lon", "y": "lat", "longitude": "lon", "latitude": "lat", "date": "time"}
_CLOCK_ONLY = (
    r"(?i)^(18\d\d-\d\d-\d\d[T ].*|\d\d?[:h]\d\d.*|\d\d?\.\d\d(\.\d\d)?|\d{1,4}|0\.\d+|\d\d? ?[ap]m)$"
)


def stream_of(columns: list[str], given: Mapping[str, str]) -> Stream:
    """Supervision events have a person and a type. An incident's person is its offender."""
    if {"person", "type"} & given.keys():
        return "supervision"
    placed = any(pairs(columns, DEGREES + AXES)) or {"lon", "x"} & given.keys()
    person = any(matches(columns, "person" if placed else PATTERNS["supervision"]["person"]))
    return "supervision" if person and any(matches(columns, PATTERNS["supervision"]["type"])) else "incidents"


def matches(columns: list[str], patterns: str) -> Iterator[str]:
    keys = [(key(column), column) for column in columns]
    for pattern in patterns.split():
        yield from (column for name, column in keys if re.fullmatch(pattern, name))


def pairs(columns: list[str], patterns: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for east, north in patterns:
        yield from zip(matches(columns, east), matches(columns, north), strict=False)


def choose_columns(
    frame: pl.DataFrame, stream: Stream, given: Mapping[str, str], attributes: tuple[str, ...]
) -> dict[str, str]:
    """The column for each field that has one. Coordinates are left to `places`, unless they are given."""
    given = _resolved(given, frame.columns, stream)
    free = [column for column in frame.columns if column not in given.values()]
    chosen = dict(given)
    parts = _date_parts(free) if "time" not in given else {}
    for field, patterns in PATTERNS[stream].items():
        candidates = matches(free, patterns)
        if field in TIME_FIELDS:
            candidates = (column for column in candidates if _holds_dates(frame[column]))
        column = max(candidates, key=lambda name: frame[name].count() > 0, default=None)
        if (
            field == "time"
            and (parts or "year" in given)
            and (not column or any(matches([column], _REPORTED)))
        ):
            chosen = parts | chosen
        elif column and field not in given:
            chosen[field] = column
            free.remove(column)
    for field, clock in CLOCK_FIELDS.items():
        if chosen.get(field) and (column := _clock_column(frame, chosen[field], free, field == "time")):
            chosen.setdefault(clock, column)
    if any(matches([chosen.get("time_of_day", "")], r"\w*hour")):
        chosen = dict(zip(["minute"], matches(free, f"{_OCCURRED}?minute"), strict=False)) | chosen
    free = [column for column in free if column not in chosen.values()]
    extras = _offender_columns(frame.columns, free, attributes) if stream == "incidents" else {}
    for column in free:
        wanted = next((name for name in attributes if key(name) == key(column) not in _OFFENDER_KEYS), None)
        if column.lower().startswith(ATTRIBUTE):
            extras[ATTRIBUTE + column[len(ATTRIBUTE) :]] = column
        elif (stream == "supervision" or wanted) and column not in extras.values():
            extras[ATTRIBUTE + (wanted or column)] = column
    chosen |= {field: column for field, column in extras.items() if field not in chosen}
    return {field: column for field, column in chosen.items() if column}


def check_single(frame: pl.DataFrame, chosen: Mapping[str, str], given: Mapping[str, str]) -> None:
    """Refuse to choose between two columns of one name that disagree."""
    for field, column in chosen.items():
        twin = f"{column} (2)"
        if field not in given and twin in frame.columns and not frame[column].equals(frame[twin]):
            raise InputError(
                f"two columns are {column!r}; choose with --column '{field}={column}' or '{field}={twin}'"
            )


def missing(field: str, columns: list[str]) -> InputError:
    if field == "time" and all(any(matches(columns, f"{_OCCURRED}?{part}")) for part in DATE_PARTS[:2]):
        return InputError(
            "the file gives only a year and a month, and the day is needed; or use --column day=NAME"
        )
    shown = ", ".join(column[:40] for column in columns[:40]) or "none"
    return InputError(
        f"no column for `{field}`; name it with --column {field}=NAME. The columns are: {shown}"
    )


def _resolved(given: Mapping[str, str], columns: list[str], stream: Stream) -> dict[str, str]:
    fields = [*PATTERNS[stream], *CLOCK_FIELDS.values(), *DATE_PARTS]
    fields += ["lon", "lat", "point"] if stream == "incidents" else []
    if {"date", "time"} <= given.keys():
        given = {**given, "time_of_day": given["time"], "time": given["date"]}
    resolved = {}
    for field, name in given.items():
        field = re.sub(r"^offenders?[._]|^(?=(age|hometown)$)", OFFENDER, _ALIASES.get(field, field))
        if field not in fields and not field.startswith((OFFENDER, ATTRIBUTE)):
            raise InputError(
                f"--column: there is no field `{field}`. The fields of {stream} are {', '.join(fields)}, "
                f"{OFFENDER}KEY and {ATTRIBUTE}KEY"
            )
        column = find_column(columns, name) if name else ""
        if column is None:
            raise InputError(f"there is no column {name!r}. The columns are: {', '.join(columns[:40])}")
        resolved[field] = column
    return resolved


def _holds_dates(cells: pl.Series) -> bool:
    sample = whole(blanked(cells.drop_nulls().head(100))).drop_nulls()
    dated = sample.str.contains(r"\d") & ~sample.str.contains(_CLOCK_ONLY)
    return dated.sum() * 2 > len(sample) or cells.is_empty()


def _date_parts(columns: list[str]) -> dict[str, str]:
    for prefix in (_OCCURRED, ""):
        parts = {part: column for part in DATE_PARTS for column in matches(columns, prefix + part)}
        if {"year", "month", "day"} <= parts.keys():
            return parts
    return {}


def _clock_column(frame: pl.DataFrame, dates: str, free: list[str], main: bool) -> str | None:
    """The column that gives a date column's time of day, such as OCCUR_TIME for OCCUR_DATE."""
    patterns = [re.sub("date|dt$", word, key(dates)) for word in ("time", "tm", "hour")]
    if main:
        patterns += ["time", "timeofday", f"{_OCCURRED}time", "hhmm", "hour"]
    usable = (c for c in matches(free, " ".join(patterns)) if frame[c].count() and not _holds_dates(frame[c]))
    return next(usable, None)


def _offender_columns(columns: list[str], free: list[str], attributes: tuple[str, ...]) -> dict[str, str]:
    """Victims have ages too, so a bare `age` is an offender's only where the file is plainly about them."""
    about_offenders = any(matches(columns, rf"{_OFFENDER_PREFIX}\w+ arrest(key|id|date) hometown"))
    found = {}
    for name, pattern in ({name: key(name) for name in attributes} | _OFFENDER_KEYS).items():
        patterns = f"{_OFFENDER_PREFIX}({pattern})"
        if name == "id":
            patterns += " offender suspect"
        elif about_offenders and name in _OFFENDER_KEYS:
            patterns += f" {pattern}"
        if column := next(matches(free, patterns), None):
            found[OFFENDER + name] = column
    return found
