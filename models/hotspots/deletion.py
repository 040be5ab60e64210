"""Incidents leave: cores are lost, borders move, and hotspots shrink, end or split."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.compiled import step
from models.grid import remove
from models.hotspots.splitting import pass_on_numbers, split, touch
from models.hotspots.state import (
    FOUND,
    SPARE,
    SPOTS,
    STEP,
    TOUCHED,
    TOUCHED_ROWS,
    State,
    assign,
    choose_anchor,
    mark_changed,
    min_points,
    neighbours,
)


@step
def leave(s: State, moves: NDArray[np.int32]) -> None:
    """Take out the rows `~moves` all at once, so that a day's expiry is one check for splits."""
    s.counters[TOUCHED] = 0
    # Newest first: a pile's rows then still have their twins.
    for at in range(len(moves) - 1, -1, -1):
        _take_out(s, np.int64(~moves[at]))
    for at in range(s.counters[TOUCHED]):
        _recount(s, s.lists[TOUCHED_ROWS, at])
    first_part = s.counters[SPOTS] + 1
    split(s)
    for row in s.lists[TOUCHED_ROWS, : s.counters[TOUCHED]]:
        node = s.nodes[row]
        if node["inside"] and not node["core"] and node["anchor"] >= 0:
            if s.nodes[node["anchor"]]["core"]:
                assign(s, row, s.nodes[node["anchor"]]["spot"])
            else:
                choose_anchor(s, row, neighbours(s, row))
    pass_on_numbers(s, first_part)


@step
def _take_out(s: State, row: Any) -> None:
    remove(s.grid, row)
    count = neighbours(s, row)
    for other in s.lists[FOUND, :count]:
        s.nodes[other]["count"] -= 1
        touch(s, other)
    if s.nodes[row]["core"]:
        _lose_core(s, row, count)
    s.nodes[row]["inside"] = False
    assign(s, row, 0)
    mark_changed(s, row)


@step
def _recount(s: State, row: int) -> None:
    """A core's count is a lower bound: once it is too low, find the real one."""
    node, enough = s.nodes[row], min_points(s, row)
    if node["core"] and node["count"] < enough:
        count = neighbours(s, row)
        node["count"] = min(count + 1, enough + SPARE)
        if node["count"] < enough:
            _lose_core(s, row, count)
            mark_changed(s, row)


@step
def _lose_core(s: State, row: int, count: int) -> None:
    s.nodes[row]["core"] = False
    for other in s.lists[FOUND, :count]:
        s.nodes[other]["exposed"] = s.counters[STEP]
        touch(s, other)
