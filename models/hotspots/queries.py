"""Questions about one hotspot, answered from its list of members."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.compiled import kernel


@kernel
def list_members(nodes: NDArray[Any], head: int, members: NDArray[np.int32]) -> None:
    for at in range(len(members)):
        members[at], head = head, nodes[head]["next"]


@kernel
def count_since(nodes: NDArray[Any], time: NDArray[np.int64], head: int, since: int, enough: int) -> int:
    """How many members are no older than `since`; it stops counting at `enough`."""
    count = 0
    while head >= 0 and count < enough:
        count += time[head] >= since
        head = nodes[head]["next"]
    return count


@kernel
def find_spot(spots: NDArray[Any], last: int, number: int) -> int:
    """The place in `spots` of the hotspot with this number, or 0."""
    for spot in range(last, 0, -1):
        if spots[spot]["number"] == number:
            return spot
    return 0
