"""A category's city-wide level: a running count of its marks, hour by hour."""

import numpy as np

from models.compiled import step
from models.emerging.lattice import HOURS_A_DAY, city_key
from models.emerging.shelves import HOUR, PLACE, Pool, Slots, close_gap, first_from, open_gap, stretch

TOTAL = PLACE  # on a city's shelf this column holds the marks up to and including each hour
SEASON = 84 * HOURS_A_DAY  # the usual level is that of this many recent hours
LEARNING = 28 * HOURS_A_DAY  # a category is judged once its history is this long
FEWEST = 10  # and holds this many marks


@step
def tally(pool: Pool, slots: Slots, group: int, hour: int, change: int) -> None:
    key = city_key(group)
    start, stop = stretch(slots, key)
    at = stop - 1 if stop > start and pool[HOUR, stop - 1] == hour else first_from(pool, start, stop, hour)
    earlier = pool[TOTAL, at - 1] if at > start else 0
    later = stop - at
    if at == stop or pool[HOUR, at] != hour:
        at = open_gap(pool, slots, key, at)
        pool[HOUR, at], pool[TOTAL, at] = hour, earlier
        later += 1
    for i in range(np.uint64(at), np.uint64(at + later)):
        pool[TOTAL, i] += change
    if pool[TOTAL, at] == earlier:
        close_gap(pool, slots, key, at)


@step
def before(pool: Pool, city: tuple[int, int], hour: int) -> int:
    """The marks before an hour. Old ones may have been dropped, so only differences mean anything."""
    at = first_from(pool, city[0], city[1], hour)
    return pool[TOTAL, at - 1] if at > city[0] else 0


@step
def level(pool: Pool, city: tuple[int, int], hour: int, lookback: int) -> tuple[int, int, float]:
    """As of an hour: the length of the history in hours, its marks, and the usual marks in an hour."""
    at = first_from(pool, city[0], city[1], hour - lookback)
    if at == city[1] or pool[HOUR, at] > hour:
        return 0, 0, 0.0
    length = hour + 1 - pool[HOUR, at]
    total = before(pool, city, hour + 1)
    season = min(length, SEASON)
    marks = total - (pool[TOTAL, at - 1] if at > city[0] else 0)
    return length, marks, (total - before(pool, city, hour + 1 - season)) / season


@step
def is_learnt(length: int, marks: int) -> bool:
    return length >= LEARNING and marks >= FEWEST
