"""The hours of the day at which some incidents usually happen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.geometry import Floats
from models.units import DAY, HOUR

FEWEST = 3
SHARE = 0.75  # the usual hours hold at least this share of the incidents
WIDEST = 12  # hours. Incidents that need more have no usual hours.

_STARTS = np.arange(24) * HOUR
_SPANS = (np.arange(24)[:, None] + np.arange(WIDEST)) % 24


class UsualHours(NamedTuple):
    start: int
    end: int  # exclusive; below `start` if they run past midnight
    share: float


def by_hour(local: NDArray[np.int64], length: NDArray[np.int64]) -> Floats:
    """Incidents in each hour of the day. Each is spread evenly from its local time over its length.

    >>> by_hour(np.array([23 * HOUR, 90 * 60_000_000]), np.array([2 * HOUR, 0]))[[23, 0, 1]].tolist()
    [0.5, 0.5, 1.0]
    """
    length = np.maximum(length, 1)
    days, rest = np.divmod(np.stack([local + length, local])[..., None], DAY)
    passed = days * HOUR + np.minimum(np.maximum(rest - _STARTS, 0), HOUR)
    return ((passed[0] - passed[1]) / length[:, None]).sum(axis=0)


def usual_hours(counts: Floats) -> UsualHours | None:
    """The shortest run of hours that holds most of the incidents, if there are enough and it is short.

    >>> usual_hours(np.bincount([23, 0, 1, 12], minlength=24).astype(float))
    UsualHours(start=23, end=2, share=0.75)
    """
    total = round(counts.sum())
    if total < FEWEST:
        return None
    shares = (counts[_SPANS].cumsum(axis=1) / total).round(9)
    width = int((shares.max(axis=0) < SHARE).sum())
    if width == WIDEST:
        return None
    start = int(shares[:, width].argmax())
    return UsualHours(start, (start + width + 1) % 24, round(float(shares[start, width]), 2))
