"""Finding out whether hotspots that lost cores fell apart.

A search starts from each core that was next to a lost one. Searches take turns and join when they meet;
one that runs dry has found a part that broke off. When one search is left in a hotspot the work stops, so
it costs about the size of the small parts, however large the rest.
"""

from models.compiled import step
from models.hotspots.state import (
    FOUND,
    REACHED,
    ROOTS,
    SPOTS,
    STEP,
    TOUCHED,
    TOUCHED_ROWS,
    State,
    assign,
    earlier,
    link,
    mark_changed,
    neighbours,
    new_spot,
    push,
)


@step
def touch(s: State, row: int) -> None:
    """Note that a row's standing must be looked at again in this step."""
    if s.nodes[row]["touched"] != s.counters[STEP]:
        s.nodes[row]["touched"] = s.counters[STEP]
        push(s, TOUCHED_ROWS, TOUCHED, row)


@step
def split(s: State) -> None:
    """Move the cores of each part that broke off to a new hotspot, and touch their borders."""
    roots = reached = 0
    for row in s.lists[TOUCHED_ROWS, : s.counters[TOUCHED]]:
        node = s.nodes[row]
        if node["core"] and node["exposed"] == s.counters[STEP] and node["reached"] != s.counters[STEP]:
            s.spots[node["spot"]]["searches"] += 1
            node["search"], node["first"] = row, -1
            reached = _climb(s, row, row, reached)
            s.lists[ROOTS, roots] = row
            roots += 1
    while roots:
        waiting = 0
        for root in s.lists[ROOTS, :roots]:
            node = s.nodes[root]
            spot = s.spots[node["spot"]]
            if node["search"] != root:
                continue
            if spot["searches"] == 1:
                spot["searches"] = 0
            elif node["first"] < 0:
                spot["searches"] -= 1
                assign(s, root, new_spot(s, node["spot"]))
            else:
                reached = _expand(s, root, reached)
                s.lists[ROOTS, waiting] = root
                waiting += 1
        roots = waiting
    for row in s.lists[REACHED, :reached]:
        assign(s, row, s.nodes[_root(s, row)]["spot"])


@step
def _expand(s: State, root: int, reached: int) -> int:
    row = s.nodes[root]["first"]
    s.nodes[root]["first"] = s.nodes[row]["queued"]
    for other in s.lists[FOUND, : neighbours(s, row)]:
        if s.nodes[other]["core"]:
            root = _root(s, root)
            reached = _climb(s, other, root, reached)
            if s.nodes[root]["search"] != root:
                link(s, row, other)
        else:
            touch(s, other)
    return reached


@step
def _climb(s: State, row: int, root: int, reached: int) -> int:
    """Add a core to a search, and then the cores that its links lead through.

    Links remember how far-flung parts were connected, which joins most searches with no look at the grid.
    """
    while row >= 0 and s.nodes[row]["core"]:
        node = s.nodes[row]
        if node["reached"] == s.counters[STEP]:
            _join(s, root, _root(s, row))
            break
        node["reached"], node["search"], node["queued"] = s.counters[STEP], root, -1
        _enqueue(s, root, row, row)
        s.lists[REACHED, reached] = row
        reached += 1
        row = node["link"]
    return reached


@step
def _enqueue(s: State, root: int, first: int, last: int) -> None:
    search = s.nodes[root]
    if search["first"] < 0:
        search["first"] = first
    else:
        s.nodes[search["last"]]["queued"] = first
    search["last"] = last


@step
def _join(s: State, root: int, other: int) -> None:
    if root != other:
        search = s.nodes[root]
        search["search"] = other
        s.spots[search["spot"]]["searches"] -= 1
        if search["first"] >= 0:
            _enqueue(s, other, search["first"], search["last"])


@step
def _root(s: State, row: int) -> int:
    while s.nodes[row]["search"] != row:
        s.nodes[row]["search"] = s.nodes[s.nodes[row]["search"]]["search"]
        row = s.nodes[row]["search"]
    return row


@step
def pass_on_numbers(s: State, first_part: int) -> None:
    """In each hotspot that split, leave its identity with the part that holds the newest incident."""
    for part in range(first_part, s.counters[SPOTS] + 1):
        own, parent = s.spots[part], s.spots[s.spots[part]["parent"]]
        row = own["newest"] = own["head"]
        while row >= 0:
            if earlier(s, own["newest"], row):
                own["newest"] = row
            row = s.nodes[row]["next"]
        if parent["heir"] < first_part or earlier(s, s.spots[parent["heir"]]["newest"], own["newest"]):
            parent["heir"] = part
    for part in range(first_part, s.counters[SPOTS] + 1):
        own, parent = s.spots[part], s.spots[s.spots[part]["parent"]]
        if parent["heir"] != part:
            continue
        row = parent["head"]
        while row >= 0 and earlier(s, row, own["newest"]):
            row = s.nodes[row]["next"]
        if row < 0:
            own["head"], parent["head"] = parent["head"], own["head"]
            own["size"], parent["size"] = parent["size"], own["size"]
            _claim_members(s, part)
            _claim_members(s, own["parent"])


@step
def _claim_members(s: State, spot: int) -> None:
    row = s.spots[spot]["head"]
    while row >= 0:
        s.nodes[row]["spot"] = spot
        mark_changed(s, row)
        row = s.nodes[row]["next"]
