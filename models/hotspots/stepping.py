"""One step of the window: leavers, then entrants, then identities for what is new."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.compiled import kernel, step
from models.grid import Index, squared_distance
from models.hotspots.deletion import leave
from models.hotspots.insertion import enter
from models.hotspots.queries import count_since
from models.hotspots.state import LINEAGE, MERGED, MERGED_SPOTS, NUMBER, ROOTS, SPOTS, STEP, State

SPLIT, MERGE = 0, 1


@kernel
def run_steps(
    xyz: NDArray[np.float64],
    time: NDArray[np.int64],
    group: NDArray[np.int32],
    reach: NDArray[Any],
    cells: NDArray[Any],
    entries: NDArray[np.int32],
    used: NDArray[np.int64],
    nodes: NDArray[Any],
    spots: NDArray[Any],
    lists: NDArray[np.int32],
    counters: NDArray[np.int64],
    names: NDArray[np.uint8],
    name_ends: NDArray[np.int64],
    lineage: NDArray[np.int64],
    added: NDArray[np.int32],
    removed: NDArray[np.int32],
    now: NDArray[np.int64],
    moves: NDArray[np.int32],
    ends: NDArray[np.int32],
    start: int,
    stop: int,
    size: int,
    growth: int,
) -> tuple[int, bool]:
    """Run steps `start` to `stop` - 1. Returns the next step, and whether the last crossed a threshold.

    It also returns early when `spots` or `lineage` could overflow. Arguments are flat because Numba takes
    many microseconds to recognise a named tuple.
    """
    s = State(
        Index(xyz, time, group, reach, cells, entries, used), nodes, spots, lists, counters, names, name_ends
    )
    for at in range(start, stop):
        if counters[SPOTS] + len(time) >= len(spots) or counters[LINEAGE] + len(time) > len(lineage):
            return at, False
        counters[STEP] += 1
        counters[MERGED] = 0
        first_new = counters[SPOTS] + 1
        first = entering = ends[at - 1] if at else 0
        while entering < ends[at] and moves[entering] < 0:
            entering += 1
        if entering > first:
            leave(s, moves[first:entering])
        if added[at] >= 0 and removed[at] >= 0:
            _inherit(s, added[at], removed[at])
        for row in moves[entering : ends[at]]:
            enter(s, row)
        if counters[SPOTS] >= first_new or counters[MERGED]:
            _number(s, first_new)
            _record(s, first_new, lineage, now[at])
        if added[at] >= 0 and _crosses(s, added[at], now[at], size, growth):
            return at + 1, True
    return stop, False


@step
def _inherit(s: State, row: int, old: int) -> None:
    """A correction that stays a neighbour of its old self has the same claim on the hotspot it left."""
    reach = s.grid.reach[s.grid.group[row]]
    if (
        s.grid.group[row] == s.grid.group[old]
        and abs(s.grid.time[row] - s.grid.time[old]) <= reach["span"]
        and squared_distance(s.grid, row, old) <= reach["radius"] ** 2
    ):
        s.nodes[row]["former"], s.nodes[row]["left"] = s.nodes[old]["former"], s.nodes[old]["left"]


@step
def _number(s: State, first_new: int) -> None:
    """Number the step's new hotspots in order of their first rows, which a restart does not change."""
    order, count = s.lists[ROOTS], 0
    for spot in range(first_new, s.counters[SPOTS] + 1):
        lowest = row = s.spots[spot]["head"]
        while row >= 0:
            lowest, row = min(lowest, row), s.nodes[row]["next"]
        if lowest >= 0:
            order[count] = lowest
            count += 1
    _sort(order[:count])
    for row in order[:count]:
        s.counters[NUMBER] += 1
        s.spots[s.nodes[row]["spot"]]["number"] = s.counters[NUMBER]


@step
def _sort(values: NDArray[np.int32]) -> None:
    """Shell sort: Numba's own sort allocates."""
    gap = len(values)
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for at in range(gap, len(values)):
            while at >= gap and values[at - gap] > values[at]:
                values[at - gap], values[at] = values[at], values[at - gap]
                at -= gap


@step
def _record(s: State, first_new: int, lineage: NDArray[np.int64], now: int) -> None:
    for spot in s.spots[first_new : s.counters[SPOTS] + 1]:
        if spot["number"] and spot["parent"]:
            _note(s, lineage, (now, SPLIT, s.spots[spot["parent"]]["number"], spot["number"]))
    for merged in s.lists[MERGED_SPOTS, : s.counters[MERGED]]:
        survivor = merged
        while s.spots[survivor]["into"]:
            survivor = s.spots[survivor]["into"]
        _note(s, lineage, (now, MERGE, s.spots[survivor]["number"], s.spots[merged]["number"]))


@step
def _note(s: State, lineage: NDArray[np.int64], record: tuple[int, int, int, int]) -> None:
    at = s.counters[LINEAGE]
    lineage[at, 0] = s.counters[STEP]
    lineage[at, 1], lineage[at, 2], lineage[at, 3], lineage[at, 4] = record
    s.counters[LINEAGE] += 1


@step
def _crosses(s: State, row: int, now: int, size: int, growth: int) -> bool:
    """Whether the row's hotspot has `size` members, or `growth` of them within the last span."""
    spot = s.spots[s.nodes[row]["spot"]]
    if spot["size"] < min(size, growth) or spot["muted"]:
        return False
    since = now - s.grid.reach[s.grid.group[row]]["span"]
    return spot["size"] >= size or count_since(s.nodes, s.grid.time, spot["head"], since, growth) >= growth
