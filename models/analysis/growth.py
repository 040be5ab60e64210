"""Compiled passes that carry one clustering on to a longer span.

Points come in order of time, so two cursors in each cell of a grid bound the points within the span.
No pair is stored, and none is looked at inside a hotspot that has already formed.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.compiled import kernel, step
from models.units import DISTANCE_SLACK

Ints = NDArray[np.int64]


class Growth(NamedTuple):
    points: NDArray[np.float64]
    time: Ints
    cell: Ints  # by point
    around: Ints  # by cell: itself and the occupied cells beside it, then -1
    starts: Ints  # by cell: where its points begin in `members`
    members: Ints  # points, cell by cell
    low: Ints  # by cell: the cursors
    high: Ints
    neighbours: Ints  # by point: how many, itself included, counted until it is a core
    parent: Ints  # by point: union-find over cores; -1 for others
    skip: Ints  # by place in `members`: the next place whose core is of another hotspot
    label: Ints  # by point: 1 + the root of its hotspot, or 0


@step
def _rewind(g: Growth) -> None:
    for cell in range(len(g.starts)):
        g.low[cell] = g.high[cell] = g.starts[cell]


@step
def _advance(g: Growth, point: int, span: int, oldest: int, newest: int) -> tuple[int, int]:
    while g.time[oldest] < g.time[point] - span:
        g.low[g.cell[oldest]] += 1
        oldest += 1
    while newest < len(g.time) and g.time[newest] <= g.time[point] + span:
        g.high[g.cell[newest]] += 1
        newest += 1
    return oldest, newest


@step
def _squared(g: Growth, a: int, b: int) -> float:
    total = 0.0
    for axis in range(g.points.shape[1]):
        total += (g.points[np.uint64(a), axis] - g.points[np.uint64(b), axis]) ** 2
    return total


@step
def _root(g: Growth, point: int) -> int:
    while g.parent[point] != point:
        g.parent[point] = g.parent[g.parent[point]]
        point = g.parent[point]
    return point


@step
def _join(g: Growth, a: int, b: int) -> None:
    a, b = _root(g, a), _root(g, b)
    g.parent[max(a, b)] = min(a, b)


@step
def _find_cores(g: Growth, limit: float, span: int, min_points: int) -> None:
    _rewind(g)
    oldest = newest = 0
    for point in range(len(g.time)):
        if g.parent[point] >= 0:
            continue
        oldest, newest = _advance(g, point, span, oldest, newest)
        count = 0
        for cell in g.around[g.cell[point]]:
            if cell < 0 or count >= min_points:
                break
            for at in range(g.low[cell], g.high[cell]):
                count += _squared(g, point, g.members[at]) <= limit
                if count >= min_points:
                    g.parent[point] = point
                    break
        g.neighbours[point] = count


@step
def _mark_runs(g: Growth, limit: float, span: int) -> None:
    """Join each core to the next in `members` if they are neighbours, which makes a pile one run."""
    following = len(g.members)
    for at in range(len(g.members) - 1, -1, -1):
        point = g.members[at]
        g.skip[at] = following
        if g.parent[point] < 0:
            continue
        if following < len(g.members):
            other = g.members[following]
            if abs(g.time[other] - g.time[point]) <= span and _squared(g, point, other) <= limit:
                _join(g, point, other)
            if _root(g, point) == _root(g, other):
                g.skip[at] = g.skip[following]
        following = at


@step
def _link_cores(g: Growth, limit: float, span: int, giant: int) -> None:
    _rewind(g)
    oldest = newest = 0
    for point in range(len(g.time)):
        # A link that matters has an end outside the largest hotspot, so only those ends need search.
        if g.parent[point] < 0 or (giant >= 0 and _root(g, point) == _root(g, giant)):
            continue
        oldest, newest = _advance(g, point, span, oldest, newest)
        for cell in g.around[g.cell[point]]:
            if cell < 0:
                break
            at = g.low[cell]
            while at < g.high[cell]:
                other = g.members[at]
                if g.parent[other] < 0 or _root(g, other) == _root(g, point):
                    at = g.skip[at]
                elif _squared(g, point, other) <= limit:
                    _join(g, point, other)
                else:
                    at += 1


@step
def _label(g: Growth, limit: float, span: int) -> None:
    _rewind(g)
    oldest = newest = 0
    for point in range(len(g.time)):
        anchor = point if g.parent[point] >= 0 else -1
        nearest = 2**62
        if anchor < 0 and g.neighbours[point] > 1:
            oldest, newest = _advance(g, point, span, oldest, newest)
            for cell in g.around[g.cell[point]]:
                if cell < 0:
                    break
                for at in range(g.low[cell], g.high[cell]):
                    other = g.members[at]
                    if g.parent[other] >= 0 and _squared(g, point, other) <= limit:
                        # In whole steps of the slack, so that equal distances tie as they do in the monitor.
                        distance = round(math.sqrt(_squared(g, point, other)) / DISTANCE_SLACK)
                        if distance < nearest or (distance == nearest and other < anchor):
                            anchor, nearest = other, distance
        g.label[point] = _root(g, anchor) + 1 if anchor >= 0 else 0


@kernel
def fill_cells(g: Growth) -> None:
    _rewind(g)
    for point, cell in enumerate(g.cell):
        g.members[g.high[cell]] = point
        g.high[cell] += 1


@kernel
def grow(g: Growth, limit: float, span: int, min_points: int, giant: int) -> None:
    """Cluster at a squared radius `limit`, and a span no shorter than before. `giant` is any core, or -1."""
    _find_cores(g, limit, span, min_points)
    _mark_runs(g, limit, span)
    _link_cores(g, limit, span, giant)
    _label(g, limit, span)
