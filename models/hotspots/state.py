"""The arrays in which compiled code keeps hotspots, and the small operations on them."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.compiled import step
from models.grid import Index, near, squared_distance, twins
from models.units import DISTANCE_SLACK

# One for each row of the table.
NODE = np.dtype(
    [
        ("count", "i4"),  # neighbours, itself included: exact below `min_points`, a lower bound from there
        ("spot", "i4"),  # its hotspot's place in `spots`; 0 for none
        ("anchor", "i4"),  # itself for a core, the nearest core for a border, -1 for noise
        ("next", "i4"),  # the hotspot's members are a doubly linked list
        ("prev", "i4"),
        ("link", "i4"),  # a neighbour, or -1. Only a hint: links mostly span a hotspot as a tree.
        ("former", "i4"),  # the hotspot that it left in step `left`
        ("left", "i4"),
        ("touched", "i4"),  # the last step in which a neighbour left
        ("exposed", "i4"),  # the last step in which a neighbouring core was lost
        ("reached", "i4"),  # the last step in which a search reached it
        ("search", "i4"),  # union-find over those searches
        ("queued", "i4"),  # the next row in its search's queue
        ("first", "i4"),  # in a search's root: the ends of its queue
        ("last", "i4"),
        ("inside", "?"),
        ("core", "?"),
        ("changed", "?"),
    ],
    align=True,
)

# One for each hotspot since the last rebuild. Place 0 is unused.
SPOT = np.dtype(
    [
        ("number", "i8"),  # its public identity; 0 until the end of the step that made it
        ("size", "i4"),
        ("head", "i4"),
        ("parent", "i4"),  # what it split from
        ("into", "i4"),  # what it merged into
        ("searches", "i4"),  # while checking for a split: how many searches in it are still apart
        ("heir", "i4"),  # while splitting: the part that holds the newest incident
        ("newest", "i4"),
        ("muted", "?"),  # no need to pause for it
    ],
    align=True,
)

# Places in `State.counters`.
STEP, SPOTS, NUMBER, CHANGED, TOUCHED, MERGED, LINEAGE = range(7)
COUNTERS = 7

# Rows of `State.lists`, each as long as the table.
FOUND, GAINED, TOUCHED_ROWS, REACHED, ROOTS, MERGED_SPOTS, CHANGED_ROWS = range(7)
LISTS = 7

# Counts stop this far above `min_points`, so a crowd is recounted seldom and a pile needs few twins.
SPARE = 29


class State(NamedTuple):
    grid: Index
    nodes: NDArray[Any]
    spots: NDArray[Any]
    lists: NDArray[np.int32]
    counters: NDArray[np.int64]
    names: NDArray[np.uint8]  # the ids in UTF-8, end to end, for breaking ties
    name_ends: NDArray[np.int64]


@step
def min_points(s: State, row: int) -> int:
    return s.grid.reach[s.grid.group[row]]["min_points"]


@step
def neighbours(s: State, row: int) -> int:
    """List the row's neighbours under FOUND, and return their number.

    In a pile at one address most are passed over. Whatever is a neighbour of enough twins is a core with or
    without this row, and is connected through them, so only the twins and the time past their span matter.
    """
    time, span, found = s.grid.time[row], s.grid.reach[s.grid.group[row]]["span"], s.lists[FOUND]
    wanted = min_points(s, row) + SPARE
    if twins(s.grid, row, wanted, found):
        covered = s.grid.time[found[wanted - 1]] + span
        return wanted + near(s.grid, row, covered + 1, time + span, found[wanted:])
    return near(s.grid, row, time - span, time + span, found)


@step
def push(s: State, rows: int, counter: int, value: int) -> None:
    s.lists[rows, s.counters[counter]] = value
    s.counters[counter] += 1


@step
def mark_changed(s: State, row: int) -> None:
    if not s.nodes[row]["changed"]:
        s.nodes[row]["changed"] = True
        push(s, CHANGED_ROWS, CHANGED, row)


@step
def assign(s: State, row: int, spot: int) -> None:
    """Move a row to a hotspot, or to none."""
    node = s.nodes[row]
    if node["spot"] == spot:
        return
    if node["spot"]:
        old = s.spots[node["spot"]]
        old["size"] -= 1
        if node["prev"] >= 0:
            s.nodes[node["prev"]]["next"] = node["next"]
        else:
            old["head"] = node["next"]
        if node["next"] >= 0:
            s.nodes[node["next"]]["prev"] = node["prev"]
        node["former"], node["left"] = node["spot"], s.counters[STEP]
    node["spot"] = spot
    if spot:
        new = s.spots[spot]
        node["prev"], node["next"] = -1, new["head"]
        if new["head"] >= 0:
            s.nodes[new["head"]]["prev"] = row
        new["head"] = row
        new["size"] += 1
    mark_changed(s, row)


@step
def link(s: State, row: int, other: int) -> None:
    """Hang a core's tree from a neighbour in another, by turning round the path to its root."""
    at, behind = row, -1
    while at >= 0 and s.nodes[at]["core"]:
        onward = s.nodes[at]["link"]
        s.nodes[at]["link"] = behind
        at, behind = onward, at
    s.nodes[row]["link"] = other


@step
def new_spot(s: State, parent: int) -> int:
    s.counters[SPOTS] += 1
    spot = s.counters[SPOTS]
    s.spots[spot]["head"], s.spots[spot]["parent"] = -1, parent
    return spot


@step
def earlier(s: State, a: int, b: int) -> bool:
    """Whether row `a` comes before row `b` by time, then by id, then by row."""
    if s.grid.time[a] != s.grid.time[b]:
        return s.grid.time[a] < s.grid.time[b]
    i, j = s.name_ends[a], s.name_ends[b]
    while i < s.name_ends[a + 1] and j < s.name_ends[b + 1]:
        if s.names[i] != s.names[j]:
            return s.names[i] < s.names[j]
        i, j = i + 1, j + 1
    return j < s.name_ends[b + 1] or (i == s.name_ends[a + 1] and a < b)


@step
def offer_anchor(s: State, border: int, core: int) -> None:
    """Join the border to this core, if it has no nearer one."""
    current = s.nodes[border]["anchor"]
    if current >= 0:
        # Whole steps of the slack, so that equal distances tie despite rounding, and ties are transitive.
        new = round(math.sqrt(squared_distance(s.grid, border, core)) / DISTANCE_SLACK)
        old = round(math.sqrt(squared_distance(s.grid, border, current)) / DISTANCE_SLACK)
        if new > old or (new == old and not earlier(s, core, current)):
            return
    s.nodes[border]["anchor"] = core
    assign(s, border, s.nodes[core]["spot"])


@step
def choose_anchor(s: State, border: int, count: int) -> None:
    """Join a row to the nearest core among its `count` found neighbours, or make it noise."""
    s.nodes[border]["anchor"] = -1
    for other in s.lists[FOUND, :count]:
        if s.nodes[other]["core"]:
            offer_anchor(s, border, other)
    if s.nodes[border]["anchor"] < 0:
        assign(s, border, 0)
