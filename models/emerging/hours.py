"""The hours of the day at which some incidents usually happen."""

import numpy as np
from numpy.typing import NDArray

from models.compiled import kernel
from models.geometry import Floats
from models.units import DAY, HOUR

FEWEST = 3
SHARE = 0.75  # the usual hours hold at least this share of the incidents
WIDEST = 12  # hours. Incidents that need more have no usual hours.
SLACK = 1e-9  # shares closer than this are equal


def by_hour(local: NDArray[np.int64], length: NDArray[np.int64]) -> Floats:
    """Incidents in each hour of the day. Each is spread evenly from its local time over its length.

    >>> by_hour(np.array([23 * HOUR, 90 * 60_000_000]), np.array([2 * HOUR, 0]))[[23, 0, 1]].tolist()
    [0.5, 0.5, 1.0]
    """
    counts = np.zeros(24)
    _spread(np.ascontiguousarray(local), np.ascontiguousarray(length), counts)
    return counts


@kernel
def _spread(local: NDArray[np.int64], length: NDArray[np.int64], counts: Floats) -> None:
    for i in range(len(local)):
        span = max(length[i], 1)
        first = local[i] % DAY
        days, last = divmod(first + span, DAY)
        for hour in range(24):
            passed = min(max(last - hour * HOUR, 0), HOUR) - min(max(first - hour * HOUR, 0), HOUR)
            counts[hour] += (days * HOUR + passed) / span


@kernel
def usual_hours(counts: Floats) -> tuple[int, int, float]:
    """The shortest run of hours that holds most of the incidents: its start, its end and its share.

    The end is exclusive, and below the start if the run passes midnight. The share is 0 if there are too
    few incidents or no short run.

    >>> usual_hours(np.bincount([23, 0, 1, 12], minlength=24).astype(float))
    (23, 2, 0.75)
    """
    total, found, narrowest = 0.0, (0, 0, 0.0), WIDEST
    for count in counts:
        total += count
    for start in range(24 if round(total) >= FEWEST else 0):
        held = 0.0
        for width in range(1, narrowest + 1):
            held += counts[(start + width - 1) % 24]
            share = held / round(total)
            if share >= SHARE - SLACK and (width < narrowest or share > found[2] + SLACK):
                found, narrowest = (start, (start + width) % 24, share), width
                break
    return found
