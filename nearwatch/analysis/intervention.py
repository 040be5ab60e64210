"""Judging an intervention in an area."""

from datetime import date
from typing import Any

import msgspec
import numpy as np

from models.analysis.displacement import Change, Impact, Periods, judge
from models.errors import InputError
from models.units import DAY
from nearwatch.analysis.areas import metres_outside
from nearwatch.analysis.source import as_source, day_number

USUAL_DAYS = 90
FEWEST_DAYS = 7
WIDEST_BUFFER = 100_000


def impact(
    data: Any,
    area: Any,
    began: date | str,
    *,
    control: Any = None,
    days: int | None = None,
    buffer: float = 400,
    **options: Any,
) -> dict[str, Any]:
    """Compare the `days` from `began` with the `days` before, in an area and within `buffer` metres of it.

    `area` and `control` are each `(lon, lat, metres)`, GeoJSON or its path, or the name of an area.
    The control is by default everywhere else. `days` is by default 90, or as many as the data allow.

    >>> from nearwatch.simulator.city import City
    >>> impact(City().table(), (-98.6, 39.4, 1500), "2024-09-01")["verdict"]
    'unclear'
    """
    if not 0 <= buffer <= WIDEST_BUFFER:
        raise InputError(f"the buffer must be from 0 to {WIDEST_BUFFER:,} m")
    source = as_source(data, **options)
    periods = _periods(source.local_time, day_number(began), days)
    away = metres_outside(source.table, area, buffer)
    controls, control_ring = away > buffer, None
    if control is not None:
        from_control = metres_outside(source.table, control, buffer)
        if (~controls & (from_control == 0)).any():
            raise InputError(
                "the control overlaps the area or its surroundings; move it, or narrow the buffer"
            )
        control_ring = np.sort(source.local_time[controls & (from_control > 0) & (from_control <= buffer)])
        controls = from_control == 0
    inside, ring, elsewhere = (
        np.sort(source.local_time[where]) for where in (away == 0, (away > 0) & (away <= buffer), controls)
    )
    found = judge(inside, ring, elsewhere, control_ring, periods)
    asked = {"began": str(began)[:10], "days": periods.length // DAY, "buffer": buffer}
    return asked | msgspec.to_builtins(found) | {"finding": " ".join(_sentences(found))}


def _periods(local_time: np.ndarray, start: int, days: int | None) -> Periods:
    first, last = int(local_time.min() // DAY), int(local_time.max() // DAY)
    most = min(start - first, last + 1 - start)
    days = max(min(most, USUAL_DAYS), FEWEST_DAYS) if days is None else days
    if days < FEWEST_DAYS:
        raise InputError(f"compare periods of at least {FEWEST_DAYS} days")
    if days > most:
        raise InputError(
            f"the incidents run from {np.datetime64(first, 'D')} to {np.datetime64(last, 'D')}, "
            f"which is not {days} days on each side of the start"
        )
    return Periods(first * DAY, start * DAY, days * DAY)


def _sentences(found: Impact) -> list[str]:
    area = found.area
    said = [
        f"The area went from {area.before:,} to {area.after:,} incidents, where the control's trend would "
        f"give {area.expected:,.0f}: {_interval(area)}.",
        {
            "fall": "That is a clear fall.",
            "rise": "That is a clear rise.",
            "unclear": "That is within what chance gives.",
            "regression_to_the_mean": "The fall is what regression to the mean would give, within chance.",
        }[found.verdict],
    ]
    if found.against_usual is None and area.effect < 0:
        said.append(
            "There is too little earlier history to rule out regression to the mean, which is likely if the "
            "area was chosen for a recent high."
        )
    elif found.against_usual and found.unusually_high:
        said.append(
            "The period before was unusually high for this area; against its usual level the change is "
            f"{_interval(found.against_usual)}."
        )
    ring = found.surroundings
    if ring.before + ring.after:
        fell = found.verdict == "fall"
        meaning = "no clear change"
        if ring.low > 0:
            meaning = "a rise, which suggests displacement" if fell else "a rise"
        elif ring.high < 0:
            meaning = "a fall, which suggests that the benefit spread" if fell else "a fall"
        said.append(
            f"The surroundings show {meaning}: {_interval(ring)}. Together: {_interval(found.total)}."
        )
    return said


def _interval(change: Change) -> str:
    return f"{round(change.effect):+,} (95% interval {round(change.low):+,} to {round(change.high):+,})"
