"""Where to go: the incident of a flare-up around which a patrol's ground has most outrun its history."""

import math

import numpy as np

from models.compiled import kernel
from models.emerging.baseline import shelf_near, squared_steps
from models.emerging.city import before
from models.emerging.lattice import city_key, mark_of, whole
from models.emerging.shelves import PLACE, Pool, Slots, first_from, stretch
from models.geometry import Floats
from models.incidents import Rows

PATROL = 20  # steps: 250 m


@kernel
def best_spot(
    pool: Pool, slots: Slots, xyz: Floats, rows: Rows, group: int, hour: int, hours: int, lookback: int
) -> int:
    """The row with the highest Poisson likelihood ratio in the period; of equals, the last."""
    city = stretch(slots, city_key(group))
    earlier = before(pool, city, hour + 1 - hours)
    share = (before(pool, city, hour + 1) - earlier) / max(earlier - before(pool, city, hour - lookback), 1)
    best, chosen = -math.inf, rows[-1]
    for index in range(len(rows)):
        mark = mark_of(xyz, rows[index], group, hour)
        observed, history = 0, 0.5
        for corner in range(8):
            start, stop, x, y, z = shelf_near(pool, slots, mark, whole(PATROL), corner, hour - lookback)
            recent = first_from(pool, start, stop, hour + 1 - hours)
            for at in range(start, first_from(pool, start, stop, hour + 1)):
                if squared_steps(pool[PLACE, np.uint64(at)], x, y, z) <= PATROL * PATROL:
                    observed += at >= recent
                    history += at < recent
        expected = history * share
        score = observed * math.log(observed / expected) - observed + expected if observed > expected else 0.0
        if score >= best:
            best, chosen = score, rows[index]
    return chosen
