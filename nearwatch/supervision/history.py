"""A training table from event history: features as of each date, and whether an arrest followed."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from models.errors import InputError
from models.risk.model import RiskModel
from models.supervision.entry import Entry, order
from models.supervision.features import FOREVER, STANDARD, Features
from models.units import DAY, to_datetime, to_micros
from nearwatch.supervision.follow_up import usable
from streams.events import SupervisionEvent
from streams.supervision.entries import entry_of
from streams.supervision.identities import Seen

if TYPE_CHECKING:
    from datetime import tzinfo

OUTCOME = "arrest"
NOT_FEATURES = ("person", "as_of", "jurisdiction", "community")
MAX_ROWS = 5_000_000


class History(NamedTuple):
    frame: pl.DataFrame
    notes: list[str]  # what was assumed and left out, for a person to check


class Life(NamedTuple):
    entries: list[Entry]  # in timeline order
    reported: dict[str, int]  # by event id, for those that became known later than they happened

    def known_at(self, moment: int) -> list[Entry]:
        if not self.reported:
            return self.entries
        return [entry for entry in self.entries if self.reported.get(entry.id, moment) <= moment]


def lives(events: Iterable[SupervisionEvent]) -> dict[tuple[str, str], Life]:
    """By jurisdiction and person. Duplicates, corrections and retractions are settled as they are live."""
    seen: dict[tuple[str, str], Seen] = {}
    standing: dict[tuple[str, str], SupervisionEvent] = {}
    for event in events:
        identity = event.jurisdiction, event.id
        if seen.setdefault(identity, Seen()).admit(event):
            standing[identity] = event
    found: dict[tuple[str, str], Life] = {}
    for event in standing.values():
        if not event.retracted:
            person, entry = entry_of(event, for_audit=True)
            life = found.setdefault((event.jurisdiction, person), Life([], {}))
            life.entries.append(entry)
            if event.reported and (reported := to_micros(event.reported)) > entry.time:
                life.reported[entry.id] = reported
    for life in found.values():
        life.entries.sort(key=order)
    return dict(sorted(found.items()))


def history_table(
    events: Any,
    *,
    horizon_days: int = 365,
    every_days: int = 90,
    until: date | str | None = None,
    followed_after_discharge: bool = False,
    features: Sequence[str] = (),
    seed: int = 0,
    **reading: Any,
) -> History:
    """One row for each person at enrolment and every `every_days` after it, from files or a data frame.

    `arrest` is 1 if one followed within `horizon_days`. The history is taken as complete through the date
    `until`, by default up to its newest event. Arrests are taken to go unrecorded after a discharge, unless
    `followed_after_discharge`. `features` names further counts, such as `missed_appointments_90d`.
    `reading` takes `timezone`, `columns`, `jurisdiction` and the like.
    """
    if min(horizon_days, every_days) < 1 or max(horizon_days, every_days) > 36_500:
        raise InputError("the horizon and the days between rows must be from 1 to 36,500")
    events, notes, zone = _read(events, reading)
    people = lives(events)
    ends: dict[str, int] = {}
    for (jurisdiction, _), life in people.items():
        ends[jurisdiction] = max(ends.get(jurisdiction, -FOREVER), life.entries[-1].time)
    if until:
        ends = dict.fromkeys(ends, _end_of(until, zone))

    horizon, as_of = horizon_days * DAY, Features([*STANDARD, *features]).as_of
    rows: list[dict[str, Any]] = []
    follow_up: list[tuple[int, int, int]] = []
    too_recent = 0
    for (jurisdiction, person), life in people.items():
        arrests = [entry.time for entry in life.entries if entry.type == "arrest"]
        for step, moment, leaves in _dates(life.entries, every_days * DAY, ends[jurisdiction]):
            # Whatever its outcome: to keep the arrests that are already known would overstate the risk.
            if moment + horizon > ends[jurisdiction]:
                too_recent += 1
            elif (standing := as_of(life.known_at(moment), moment)).supervised:
                arrest = next((time for time in arrests if time > moment), FOREVER) - moment
                follow_up.append((arrest, FOREVER if followed_after_discharge else leaves - moment, step))
                about = person, to_datetime(moment).isoformat(), jurisdiction, standing.community
                standing.features.pop("name", None)
                rows.append(standing.features | dict(zip(NOT_FEATURES, about, strict=True)))
                if len(rows) > MAX_ROWS:
                    raise InputError(
                        f"the table would have over {MAX_ROWS:,} rows; put more days between them"
                    )
    if not rows:
        raise InputError(
            f"the history ends less than {horizon_days} days after every enrolment; choose a shorter horizon"
            if too_recent
            else "nobody in the history has an `enrolled` event"
        )

    arrest_in, leaves_in, steps = np.array(follow_up, np.int64).T
    keep = usable(arrest_in, leaves_in, steps, horizon, np.random.default_rng(seed).random(len(rows)))
    if not keep.any():
        raise InputError(
            f"nobody stayed under supervision for {horizon_days} days; choose a shorter horizon, "
            "or say that arrests are followed after discharge"
        )
    outcome = pl.Series(OUTCOME, (arrest_in <= np.minimum(leaves_in, horizon)).astype(np.int8))
    frame = _frame(rows).with_columns(outcome).filter(pl.Series(keep))
    notes.append(
        f"{len(frame):,} rows for {frame.n_unique(['jurisdiction', 'person']):,} people. Left out: "
        f"{too_recent:,} too near the end of the history to have {horizon_days} days of follow-up, and "
        f"{np.count_nonzero(~keep):,} for discharges within that time."
    )
    return History(frame, notes)


def train_on_history(
    events: Any,
    *,
    horizon_days: int = 365,
    exclude: Sequence[str] = (),
    name: str | None = None,
    **options: Any,
) -> RiskModel:
    """A model of arrest within the horizon, fitted on `history_table(events, **options)`."""
    from nearwatch.risk.training import train_risk

    frame = history_table(events, horizon_days=horizon_days, **options).frame
    unwanted = [*NOT_FEATURES[1:], *([exclude] if isinstance(exclude, str) else exclude)]
    return train_risk(frame, OUTCOME, exclude=unwanted, person="person", horizon_days=horizon_days, name=name)


def _read(events: Any, options: dict[str, Any]) -> tuple[list[SupervisionEvent], list[str], "tzinfo"]:
    if isinstance(events, list) and events and isinstance(events[0], SupervisionEvent):
        return events, [], UTC
    from nearwatch.inputs import as_inputs

    inputs = as_inputs(events, **options)
    if not inputs.reading.supervision:
        raise InputError("there are no supervision events; they need `id`, `time`, `person` and `type`")
    found = inputs.reading.supervision
    return found, inputs.reading.notes, inputs.settings.zone(found[0].jurisdiction) or UTC


def _end_of(day: date | str, zone: "tzinfo") -> int:
    try:
        following = date.fromisoformat(str(day)[:10]) + timedelta(days=1)
    except (ValueError, OverflowError):
        raise InputError(f"{day!r} is not a date; write it as YYYY-MM-DD") from None
    return to_micros(datetime.combine(following, time(), zone))


def _dates(entries: list[Entry], every: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Each row's number within its period of supervision, its date, and when that period ended."""
    milestones = [entry for entry in entries if entry.type in ("enrolled", "discharged")]
    as_of, start = Features(()).as_of, None
    for moment in [*sorted({entry.time for entry in milestones}), FOREVER]:
        supervised = moment != FOREVER and as_of(milestones, moment).supervised
        if start is None and supervised:
            start = moment
        elif start is not None and not supervised:
            for step, day in enumerate(range(start, min(moment, end + 1), every)):
                yield step, day, moment
            start = None


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """A fact whose values are of several types becomes text, which training reads as it would a file's."""
    names = dict.fromkeys([*NOT_FEATURES, *(name for row in rows for name in row)])
    if OUTCOME in names:
        raise InputError(f"an attribute is called `{OUTCOME}`, as the outcome is; rename it")
    columns = []
    for name in names:
        values = [row.get(name) for row in rows]
        kinds = set(map(type, values)) - {type(None)}
        if kinds == {bool} or (kinds == {int} and all(abs(value or 0) < 2**63 for value in values)):
            columns.append(pl.Series(name, values))
        elif kinds <= {float, int}:
            columns.append(pl.Series(name, [v if v is None else float(v) for v in values], pl.Float64))
        else:
            columns.append(pl.Series(name, [v if v is None else str(v) for v in values], pl.String))
    return pl.DataFrame(columns)
