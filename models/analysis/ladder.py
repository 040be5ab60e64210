"""DBSCAN at one radius and a rising series of spans, each step starting from the last."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.analysis.growth import Growth, Ints, fill_cells, grow
from models.geometry import Floats
from models.units import DISTANCE_SLACK

_BESIDE = np.array([(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])


class Rung(NamedTuple):
    label: Ints  # by point: 0 for noise, or a number shared by its hotspot; numbers have gaps
    core: NDArray[np.bool_]
    size: Ints  # by number


def principal_axes(points: Floats) -> Floats:
    """Points on their three widest axes. No distance is longer there, so a grid on them misses no pair."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-4:-1]
    return np.pad(centred @ axes, [(0, 0), (0, 3 - axes.shape[1])])


class Ladder:
    """A grid over `points`, which may have any number of dimensions; `axes` is their `principal_axes`.

    >>> points = np.array([[0.0, 0], [400, 0], [800, 0], [5000, 0]])
    >>> ladder = Ladder(points, principal_axes(points), radius=500)
    >>> [rung.label.tolist() for rung in ladder.climb(np.array([0, 2, 4, 6]), [1, 2], min_points=3)]
    [[0, 0, 0, 0], [2, 2, 2, 0]]
    """

    def __init__(self, points: Floats, axes: Floats, radius: float) -> None:
        self._points = np.ascontiguousarray(points, float)
        self._limit = (radius + DISTANCE_SLACK) ** 2
        side = max(radius * (1 + 1e-9) + 2 * DISTANCE_SLACK, np.abs(axes).max() / 2**29)
        x, y = np.floor(axes[:, :2] / side).astype(np.int64).T
        keys, self._cell, size = np.unique((x << 32) + y, return_inverse=True, return_counts=True)
        self._starts = np.cumsum(size) - size
        wanted = keys[:, None] + ((_BESIDE[:, 0] << 32) + _BESIDE[:, 1])
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        empty = keys[found] != wanted
        self._around = np.take_along_axis(np.where(empty, -1, found), empty.argsort(kind="stable"), axis=1)

    def climb(
        self, time: Ints, spans: Iterable[int], min_points: int, order: Ints | None = None
    ) -> Iterator[Rung]:
        """The clustering at each span. `time` and `spans` ascend; point `order[i]` has `time[i]`."""
        points, cell = self._points, self._cell
        if order is not None:
            points, cell = points.take(order, axis=0), cell[order]
        members, count, parent, skip, label = np.full((5, len(time)), -1, np.int64)
        low, high = np.zeros((2, len(self._starts)), np.int64)
        g = Growth(
            points, time, cell, self._around, self._starts, members, low, high, count, parent, skip, label
        )
        fill_cells(g)
        giant = -1
        for span in spans:
            grow(g, self._limit, span, min_points, giant)
            size = np.bincount(label)
            giant = int(size[1:].argmax()) if len(size) > 1 else -1
            yield Rung(label.copy(), parent >= 0, size)
