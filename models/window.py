"""How a run of inputs changed a jurisdiction's rolling window."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.units import DAY


class Changes(NamedTuple):
    """What a run of inputs did, one step for each event that changed something and each tick of the clock."""

    added: NDArray[np.int32]  # per step: the row that became current, or -1. It may be older than the window.
    removed: NDArray[np.int32]  # per step: the row that stopped being current, or -1
    now: NDArray[np.int64]  # per step: the clock after it. It can go back, as when the newest is retracted.
    moves: NDArray[np.int32]  # `~row` leaves the window, `row` enters it; within a step, leavers come first
    ends: NDArray[np.int32]  # step i made moves[ends[i - 1] : ends[i]]

    def new_days(self, before: int) -> list[int]:
        """The steps at which the clock, which stood at `before`, came to another day."""
        days = self.now // DAY
        turns = (np.flatnonzero(days[1:] != days[:-1]) + 1).tolist() if len(days) > 1 else []
        return turns if days[0] == before // DAY else [0, *turns]
