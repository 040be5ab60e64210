"""Filing incidents under their marks, and taking them out again."""

import numpy as np
from numpy.typing import NDArray

from models.compiled import step
from models.emerging.baseline import UNKNOWN
from models.emerging.city import tally
from models.emerging.lattice import Mark, cell_key, packed, whole
from models.emerging.shelves import (
    HOUR,
    LAST,
    PLACE,
    WEIGHT,
    Pool,
    Slots,
    close_gap,
    first_from,
    open_gap,
    stretch,
)

# By row: the rows filed before and after it under the same mark, or -1, and 1 while it is filed.
Links = NDArray[np.int32]
EARLIER, LATER, FILED = range(3)


@step
def locate(pool: Pool, slots: Slots, mark: Mark) -> tuple[int, bool]:
    """Where a mark belongs on its cell's shelf, and whether it is there."""
    start, stop = stretch(slots, cell_key(mark.group, mark.x, mark.y, mark.z))
    at, place = first_from(pool, start, stop, mark.hour), packed(mark)
    while at < stop and pool[HOUR, at] == mark.hour and pool[PLACE, at] < place:
        at += 1
    return at, at < stop and pool[HOUR, at] == mark.hour and pool[PLACE, at] == place


@step
def file_row(pool: Pool, slots: Slots, links: Links, mark: Mark, row: int) -> int:
    """File a row. Returns the position of its mark if that is new, and otherwise -1."""
    at, found = locate(pool, slots, mark)
    links[row, EARLIER], links[row, LATER] = pool[LAST, at] if found else -1, -1
    links[row, FILED] = 1
    if found:
        links[pool[LAST, at], LATER] = pool[LAST, at] = row
        return -1
    at = open_gap(pool, slots, cell_key(mark.group, mark.x, mark.y, mark.z), at)
    pool[HOUR, at], pool[PLACE, at], pool[LAST, at], pool[WEIGHT, at] = mark.hour, packed(mark), row, UNKNOWN
    tally(pool, slots, mark.group, mark.hour, whole(1))
    return at


@step
def withdraw_row(pool: Pool, slots: Slots, links: Links, mark: Mark, row: int) -> bool:
    """Take out a row. Returns whether its mark went with it."""
    at = locate(pool, slots, mark)[0]
    earlier, later = links[row, EARLIER], links[row, LATER]
    links[row, FILED] = 0
    if earlier >= 0:
        links[earlier, LATER] = later
    if later >= 0:
        links[later, EARLIER] = earlier
    else:
        pool[LAST, at] = earlier
    if earlier >= 0 or later >= 0:
        return False
    close_gap(pool, slots, cell_key(mark.group, mark.x, mark.y, mark.z), at)
    tally(pool, slots, mark.group, mark.hour, whole(-1))
    return True
