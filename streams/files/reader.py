"""Files in, checked events out, with every row accounted for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta, timezone, tzinfo
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from models.errors import InputError
from models.geometry import Space, on_earth
from models.incidents import fold
from streams.checks import Gate, wall_clock
from streams.events import Incident, Rejection, Stream, SupervisionEvent
from streams.files.columns import stream_of
from streams.files.findings import Findings
from streams.files.lines import holds_events, read_lines
from streams.files.options import FileOptions
from streams.files.records import is_json, json_bytes
from streams.files.rows import RowReader
from streams.files.selection import Selection, in_time_order
from streams.files.sheets import Sheet, key
from streams.files.sources import Source, naming, open_sources
from streams.files.tables import read_sheets
from streams.settings import Zones

if TYPE_CHECKING:
    from streams.files.planes import Plane

STREAMS: tuple[Stream, ...] = ("incidents", "supervision")
# The zone of a time that had no offset when no zone was set. It counts as UTC, and can be told from it.
AS_WRITTEN = timezone(timedelta(0), "as written")


@dataclass
class Reading:
    """`read` rows became the events, the rejections, and the `joined` and `filtered` ones."""

    incidents: list[Incident] = field(default_factory=list)
    supervision: list[SupervisionEvent] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    read: int = 0
    joined: int = 0  # rows that were merged into another with the same id
    filtered: int = 0
    notes: list[str] = field(default_factory=list)  # what was chosen or assumed, for a person to check
    as_written: bool = False  # whether any time is in the zone AS_WRITTEN
    space: Space = on_earth


def read_files(items: Iterable[str | Path | Sheet], options: FileOptions) -> Reading:
    """The events in files or sheets, sorted by time and id unless the options ask for arrival order."""
    return _Reader(options).read(items)


class _Clocks:
    """Stands for the zones at the gate, and notes when a time had to be taken as written."""

    def __init__(self, zones: Zones) -> None:
        self.zone = cache(lambda jurisdiction: zones.zone(jurisdiction) or self._assume())
        self.assumed = False

    def _assume(self) -> tzinfo:
        self.assumed = True
        return AS_WRITTEN


class _Reader:
    def __init__(self, options: FileOptions) -> None:
        self._options = options
        self._clocks = _Clocks(options.zones)
        wall = wall_clock()
        self._gates = {stream: Gate(stream, cast(Zones, self._clocks), wall) for stream in STREAMS}
        self._plane = _plane(options.crs)

    def read(self, items: Iterable[str | Path | Sheet]) -> Reading:
        findings = [found for part in self._opened(iter(items)) for found in self._find(part)]
        reading = Reading(notes=_column_notes(findings) + [note for f in findings for note in f.notes])
        for stream in STREAMS:
            setattr(reading, stream, self._select([f for f in findings if f.stream == stream], reading))
        reading.notes += _spelling_notes(reading.incidents, self._options)
        reading.as_written = self._clocks.assumed
        if self._plane and self._plane.projected:
            reading.space = self._plane
            placed = next((event for event in reading.incidents if event.lon and event.lat), None)
            if placed and abs((stretch := self._plane.stretch(placed.lon or 0, placed.lat or 0)) - 1) > 0.01:
                reading.notes.append(
                    f"In {self._plane.name} a metre on the ground measures {stretch:.2f} here."
                )
        return reading

    def _opened(self, items: Iterator[str | Path | Sheet]) -> Iterator[Sheet | Source]:
        """Unpacking and parsing release the interpreter, so they run a few files ahead of the checks."""
        with ThreadPoolExecutor(2) as pool:
            ahead = [pool.submit(self._open, item) for item in islice(items, 2)]
            while ahead:
                parts = ahead.pop(0).result()
                ahead += [pool.submit(self._open, item) for item in islice(items, 1)]
                yield from parts

    def _open(self, item: str | Path | Sheet) -> list[Sheet | Source]:
        if isinstance(item, Sheet):
            return [item]
        parts: list[Sheet | Source] = []
        options = self._options
        for source in open_sources(item):
            if is_json(source) and not options.columns and not options.crs:
                with naming(source.name):
                    data = json_bytes(source, options.encoding)
                if holds_events(data, self._gates):
                    parts.append(Source(source.name, data))
                    continue
            parts += read_sheets(source, options.encoding)
        return parts

    def _find(self, part: Sheet | Source) -> list[Findings]:
        if isinstance(part, Source):
            return read_lines(part.name, part.data, self._gates)
        if not part.frame.columns:
            for line, problem, _ in part.broken:
                raise InputError(f"{part.name}, line {line}: {problem}")
            return []
        with naming(part.name):
            gate = self._gates[stream_of(part.frame.columns, self._options.columns)]
            return [RowReader(part, gate, self._options, self._plane or _plane(part.crs)).read()]

    def _select(self, findings: list[Findings], reading: Reading) -> list[Any]:
        options = self._options
        events = [event for found in findings for event in found.events]
        refused = [refusal for found in findings for refusal in found.refused]
        joined = sum((found.joined for found in findings), Counter[tuple[str, str]]())
        read = len(events) + len(refused) + joined.total()
        _to_local_time(events, options.zones)
        selection = Selection(options)
        if unwanted := selection.unwanted(events):
            _check_names(events, options, reading)
            events = [event for event in events if (event.jurisdiction, event.id) not in unwanted]
        rejections = [rejection for rejection, event in refused if not (event and selection.excludes(event))]
        kept_joined = sum(count for identity, count in joined.items() if identity not in unwanted)
        reading.read += read
        reading.rejections += rejections
        reading.joined += kept_joined
        reading.filtered += read - len(events) - len(rejections) - kept_joined
        return events if options.arrival_order else in_time_order(events)


def _plane(crs: str | None) -> "Plane | None":
    if not crs:
        return None
    from streams.files.planes import Plane

    return Plane(crs)


def _to_local_time(events: list[Any], zones: Zones) -> None:
    if not zones.timezone and not zones.timezones:
        return
    by_jurisdiction = {name: zones.zone(name) for name in {event.jurisdiction for event in events}}
    for event in events:
        if (zone := by_jurisdiction[event.jurisdiction]) and event.time:
            event.time = event.time.astimezone(zone)
            if event.reported:
                event.reported = event.reported.astimezone(zone)
            if getattr(event, "time_end", None):
                event.time_end = event.time_end.astimezone(zone)


def _check_names(events: list[Any], options: FileOptions, reading: Reading) -> None:
    """A filter that names nothing in the files is most likely mistyped."""
    if options.jurisdiction and options.jurisdiction not in (
        names := {event.jurisdiction for event in events}
    ):
        raise InputError(
            f"no jurisdiction {options.jurisdiction!r}. There are: {', '.join(sorted(names)[:30])}"
        )
    counts = (
        Counter(getattr(event, "category", None) for event in events) if options.categories else Counter()
    )
    present = {fold(name) for name in counts if name}
    absent = [name for name in options.categories if present and not options.members(name) & present]
    if absent:
        shown = ", ".join(name for name, _ in counts.most_common(40) if name)
        problem = f"no incident has the category {absent[0]!r}. The commonest are: {shown}"
        if len(absent) == len(options.categories):
            raise InputError(problem)
        reading.notes.append(problem[0].upper() + problem[1:])


def _spelling_notes(incidents: list[Incident], options: FileOptions) -> list[str]:
    """A stray full stop makes a category of its own, whose incidents join no hotspot."""
    grouped = {fold(name) for names in options.groups.values() for name in names}
    spellings: dict[str, set[str]] = {}
    for name in {incident.category or "" for incident in incidents}:
        spellings.setdefault(key(fold(name)), set()).add(fold(name))
    return [
        f"The categories {' and '.join(map(repr, sorted(names)))} differ only in punctuation, and are "
        "analysed apart. The setting categories.groups can join them."
        for _, names in sorted(spellings.items())
        if len(names) > 1 and names - grouped
    ]


def _column_notes(findings: list[Findings]) -> list[str]:
    by_choice: dict[str, list[str]] = {}
    for found in findings:
        if found.columns:
            choice = ", ".join(f"{field}={column}" for field, column in found.columns.items())
            if "id" not in found.columns:
                choice += "; no id, so each row is its own event"
            if found.stream == "incidents" and "category" not in found.columns:
                choice += "; no category, so all are analysed together"
            by_choice.setdefault(choice, []).append(found.name)
    return [
        f"Columns of {names[0]}{f' and {len(names) - 1} more' if names[1:] else ''}: {choice}"
        for choice, names in by_choice.items()
    ]
