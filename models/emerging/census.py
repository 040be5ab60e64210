"""A circle in plain figures: what it holds now, and what its own history leads one to expect."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.compiled import kernel, step
from models.emerging.baseline import ECHO, UNKNOWN, measure, shelf_near, squared_steps
from models.emerging.city import before, level
from models.emerging.lattice import HOURS_A_DAY, METRES, Mark, city_key, unpacked
from models.emerging.marks import EARLIER, Links
from models.emerging.shelves import HOUR, LAST, PLACE, SHADOW, WEIGHT, Pool, Slots, first_from, stretch

LISTED = 500  # the most rows that are listed
COPIES = 5  # and the most of one mark
POINTS = 14  # in the series


class Census(NamedTuple):
    events: int  # in the period, leaving out those that were only entered again
    expected: float
    spread: float  # the variance of the count over its mean; 1 for a Poisson count
    matched: int  # earlier periods of this length that held as many events
    history: int  # hours
    step: int  # hours between the points of the series
    observed_series: list[int]  # newest first
    expected_series: list[float]
    rows: list[int]
    is_event: list[int]  # for each row. One row of each event is marked.


# What `take_census` fills in. Of the last two fields, only the first `listed` entries mean anything.
CENSUS = np.dtype(
    [
        ("events", "i8"),
        ("expected", "f8"),
        ("spread", "f8"),
        ("matched", "i8"),
        ("history", "i8"),
        ("step", "i8"),
        ("observed_series", "i8", POINTS),
        ("expected_series", "f8", POINTS),
        ("listed", "i8"),
        ("rows", "i4", LISTED),
        ("is_event", "u1", LISTED),
    ],
    align=True,
)


@kernel
def take_census(
    pool: Pool,
    slots: Slots,
    links: Links,
    group: int,
    hour: int,
    hours: int,
    metres: float,
    centre: tuple[float, float, float],
    lookback: int,
    periods: NDArray[np.int64],
    censuses: NDArray[Any],
) -> None:
    """Count a circle in the `hours` up to `hour`. `periods` is scratch space that covers the lookback."""
    census = censuses[0]
    census["listed"] = census["matched"] = 0
    for period in range(lookback // hours + 1):
        periods[period] = 0
    for point in range(POINTS):
        census["observed_series"][point] = 0
    middle = Mark(
        group, hour, round(centre[0] / METRES), round(centre[1] / METRES), round(centre[2] / METRES)
    )
    # One step more, since the centre was rounded to the lattice.
    radius = metres / METRES + 0.87
    census["step"] = HOURS_A_DAY * (1 if hours <= 7 * HOURS_A_DAY else 7)
    for corner in range(8):
        start, stop, x, y, z = shelf_near(pool, slots, middle, int(radius) + 1, corner, hour - lookback)
        for at in range(first_from(pool, start, stop, hour + 1) - 1, start - 1, -1):
            if squared_steps(pool[PLACE, np.uint64(at)], x, y, z) > radius * radius:
                continue
            age = hour - pool[HOUR, at]
            if age < hours:
                if pool[WEIGHT, at] == UNKNOWN:
                    east, north, up = unpacked(pool[PLACE, at])
                    mark = Mark(
                        group, hour - age, middle.x + x + east, middle.y + y + north, middle.z + z + up
                    )
                    measure(pool, slots, mark, at, lookback)
                _list(links, pool[LAST, at], pool[SHADOW, at] < ECHO, census)
                if pool[SHADOW, at] >= ECHO:
                    continue
            periods[age // hours] += 1
            if age < POINTS * census["step"]:
                census["observed_series"][age // census["step"]] += 1
    _expect(pool, stretch(slots, city_key(group)), hour, hours, lookback, periods, census)


@step
def _list(links: Links, row: int, is_event: bool, census: Any) -> None:
    for copy in range(COPIES):
        if row < 0 or census["listed"] == LISTED:
            return
        census["rows"][census["listed"]] = row
        census["is_event"][census["listed"]] = is_event and copy == 0
        census["listed"] += 1
        row = links[row, EARLIER]


@step
def _expect(
    pool: Pool,
    city: tuple[int, int],
    hour: int,
    hours: int,
    lookback: int,
    periods: NDArray[np.int64],
    census: Any,
) -> None:
    length, marks, usual = level(pool, city, hour, lookback)
    oldest, total = before(pool, city, hour - lookback), before(pool, city, hour + 1)
    later = before(pool, city, hour + 1 - hours)
    recent, history = max(total - later, usual * hours), max(marks - (total - later), 1)
    own = 0.5  # half an incident, so that a place without history still expects something
    for period in range(1, lookback // hours + 1):
        own += periods[period]
    share = own / history
    # How much more than chance this circle's count has swung between earlier periods of this length.
    squares = 0.0
    for period in range(1, (length + hours - 1) // hours):
        earlier = max(before(pool, city, hour + 1 - (period + 1) * hours), oldest)
        squares += (periods[period] - share * (later - earlier)) ** 2
        census["matched"] += periods[period] >= periods[0]
        later = earlier
    census["events"], census["expected"], census["history"] = periods[0], share * recent, length
    census["spread"] = max(squares / own, 1.0) * (1 + recent / history)  # the share is itself uncertain
    for point in range(POINTS):
        earlier = max(before(pool, city, hour + 1 - (point + 1) * census["step"]), oldest)
        census["expected_series"][point] = np.rint(1000 * share * (total - earlier)) / 1000
        total = earlier


def tail(count: int, mean: float, spread: float) -> float:
    """The chance of at least `count` from a negative binomial whose variance is `spread` times its mean.

    >>> round(tail(2, 1.0, 2.0), 6)
    0.25
    """
    more = 1 - 1 / spread
    size = mean / (spread - 1)
    logarithm, below = -size * math.log(spread), 0.0
    for seen in range(count):
        below += math.exp(logarithm)
        logarithm += math.log(more * (size + seen) / (seen + 1))
    return max(1 - below, 0.0)
