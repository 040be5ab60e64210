"""An incident enters: neighbours become cores, and hotspots grow, appear or merge."""

from models.compiled import step
from models.grid import insert
from models.hotspots.state import (
    FOUND,
    GAINED,
    MERGED,
    MERGED_SPOTS,
    SPARE,
    STEP,
    State,
    assign,
    choose_anchor,
    link,
    mark_changed,
    min_points,
    neighbours,
    new_spot,
    offer_anchor,
    push,
)


@step
def enter(s: State, row: int) -> None:
    enough = min_points(s, row)
    count = neighbours(s, row)
    insert(s.grid, row)
    node = s.nodes[row]
    node["inside"], node["anchor"] = True, -1
    node["count"] = min(count + 1, enough + SPARE)
    mark_changed(s, row)
    gained = 0
    for other in s.lists[FOUND, :count]:
        neighbour = s.nodes[other]
        neighbour["count"] = min(neighbour["count"] + 1, enough + SPARE)
        if neighbour["count"] >= enough and not neighbour["core"]:
            s.lists[GAINED, gained] = other
            gained += 1
    if node["count"] >= enough:
        _promote(s, row, count)
    else:
        choose_anchor(s, row, count)
    for other in s.lists[GAINED, :gained]:
        _promote(s, other, neighbours(s, other))


@step
def _promote(s: State, row: int, count: int) -> None:
    """Make a row a core, given its `count` found neighbours."""
    node = s.nodes[row]
    spot = 0
    if node["left"] == s.counters[STEP]:
        # A hotspot that lost its last core earlier in this step, as during a correction, lives on.
        former = s.spots[node["former"]]
        if former["size"] == 0 and former["into"] == 0:
            spot = node["former"]
    node["core"], node["anchor"], node["link"] = True, row, -1
    borders = 0
    for other in s.lists[FOUND, :count]:
        neighbour = s.nodes[other]
        if neighbour["core"]:
            if neighbour["spot"] != spot:
                if spot:
                    link(s, other, row)
                    spot = _merge(s, spot, neighbour["spot"])
                else:
                    node["link"], spot = other, neighbour["spot"]
        else:
            s.lists[FOUND, borders] = other
            borders += 1
    assign(s, row, spot if spot else new_spot(s, 0))
    mark_changed(s, row)
    for other in s.lists[FOUND, :borders]:
        offer_anchor(s, other, row)


@step
def _merge(s: State, a: int, b: int) -> int:
    """Join two hotspots, and return the older, which survives."""
    if _age_rank(s, b) < _age_rank(s, a):
        a, b = b, a
    while s.spots[b]["head"] >= 0:
        assign(s, s.spots[b]["head"], a)
    s.spots[b]["into"] = a
    if s.spots[b]["number"]:
        push(s, MERGED_SPOTS, MERGED, b)
    return a


@step
def _age_rank(s: State, spot: int) -> tuple[int, int]:
    """Numbered hotspots by age, then parts split off in this step, then wholly new ones, largest first."""
    own = s.spots[spot]
    if own["number"]:
        return 0, own["number"]
    if own["parent"]:
        return 1, s.spots[own["parent"]]["number"]
    return 2, -own["size"]
