"""What a place's own history says of a mark: how usual its place is, and whether it only repeats another.

Both are sums over earlier marks. They are worked out when first needed, and then kept exact by adding or
taking away the part of any earlier mark that arrives late or is withdrawn.
"""

import numpy as np
from numpy import int32

from models.compiled import step
from models.emerging.lattice import BITS, EDGE, HOURS_A_DAY, Mark, cell_near, unpacked, whole
from models.emerging.shelves import HOUR, PLACE, SHADOW, WEIGHT, Pool, Slots, first_from, stretch

UNKNOWN = -1

# The density of history is a blend of the densities within 62.5, 125, 250 and 500 m, in shares of 0.3, 0.1,
# 0.2 and 0.4, so a place with little history of its own leans on its surroundings. Each weight is a share
# over an area.
REACH = 40  # steps
ONE = 10  # the weight of one incident spread over the widest circle
PRIOR = 2 * ONE  # added everywhere, so that no place is thought impossible

SAME_EVENT = 2  # steps. A mark this near to one in the same or the last hour is that event entered again.
SAME_ADDRESS = 2  # steps squared: a lattice point next door
REPEAT_HOURS = 28 * HOURS_A_DAY
ECHO = 1 << 15  # the shadow of the same event; an earlier one at the same address casts 1
HIDDEN = 3  # a shadow this deep takes a mark out of the odds, so one address gives three at most


@step
def _weight(squared: int32) -> int32:
    near = int32(192 if squared <= 25 else 0) + int32(16 if squared <= 100 else 0)
    return int32(near + int32(8 if squared <= 400 else 0) + int32(4 if squared <= REACH * REACH else 0))


@step
def _shadow(hours: int, x: int, y: int, z: int) -> int:
    """The shadow that a mark casts on one this much later and this far away."""
    squared = x * x + y * y + z * z
    if squared > SAME_EVENT * SAME_EVENT:
        return 0
    if hours == 1 or (hours == 0 and (x * 16 + y) * 16 + z > 0):
        return ECHO
    return 1 if 0 < hours <= REPEAT_HOURS and squared <= SAME_ADDRESS else 0


@step
def squared_steps(place: int, x: int, y: int, z: int) -> int32:
    """The squared distance to a place in the cell whose corner is at (x, y, z), in 32 bits for speed."""
    east, north = int32(x + (place >> 2 * BITS)), int32(y + (place >> BITS & EDGE))
    up = int32(z + (place & EDGE))
    return int32(int32(east * east) + int32(north * north) + int32(up * up))


@step
def shelf_near(
    pool: Pool, slots: Slots, mark: Mark, reach: int, corner: int, since: int
) -> tuple[int, int, int, int, int]:
    """Like `cell_near`, but in place of the key, the stretch of the cell's marks since an hour."""
    key, x, y, z = cell_near(mark, reach, corner)
    if key == 0:
        return 0, 0, x, y, z
    start, stop = stretch(slots, key)
    return first_from(pool, start, stop, since), stop, x, y, z


@step
def measure(pool: Pool, slots: Slots, mark: Mark, at: int, lookback: int) -> None:
    """Work out the weight and the shadow of the mark that is kept at a position."""
    weight, shadow = 0, 0
    for corner in range(8):
        start, stop, x, y, z = shelf_near(pool, slots, mark, whole(REACH), corner, mark.hour - lookback)
        if start == stop:
            continue
        end = first_from(pool, start, stop, mark.hour)
        total = int32(0)
        for i in range(np.uint64(start), np.uint64(end)):
            total = int32(total + _weight(squared_steps(pool[PLACE, i], x, y, z)))
        weight += int(total)
        if cell_near(mark, whole(SAME_EVENT), corner)[0]:
            for other in range(first_from(pool, start, stop, mark.hour - REPEAT_HOURS), stop):
                if pool[HOUR, np.uint64(other)] > mark.hour:
                    break
                east, north, up = unpacked(pool[PLACE, np.uint64(other)])
                shadow += _shadow(mark.hour - pool[HOUR, np.uint64(other)], -x - east, -y - north, -z - up)
    pool[WEIGHT, at], pool[SHADOW, at] = weight, shadow


@step
def amend(pool: Pool, slots: Slots, mark: Mark, change: int, lookback: int) -> None:
    """Add a mark's part to the later marks around it, or with a `change` of -1 take it away."""
    for corner in range(8):
        start, stop, x, y, z = shelf_near(pool, slots, mark, whole(REACH), corner, mark.hour)
        for at in range(start, stop):
            other = np.uint64(at)
            hours = pool[HOUR, other] - mark.hour
            if hours > lookback:
                break
            if pool[WEIGHT, other] != UNKNOWN:
                east, north, up = unpacked(pool[PLACE, other])
                pool[SHADOW, other] += change * _shadow(hours, x + east, y + north, z + up)
                if hours:
                    pool[WEIGHT, other] += change * _weight(squared_steps(pool[PLACE, other], x, y, z))
