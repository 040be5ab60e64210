"""What clustering says about each row, and about each hotspot's descent."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

NOISE = 0
OUTSIDE = -1


class Labels(NamedTuple):
    hotspot: NDArray[np.int64]  # the hotspot's number, NOISE, or OUTSIDE the window
    core: NDArray[np.bool_]


class Descent(NamedTuple):
    """`other` merged into `hotspot`, or split off from it."""

    time: int
    kind: Literal["merge", "split"]
    hotspot: int
    other: int
