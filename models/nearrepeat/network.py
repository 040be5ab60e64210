"""The near-repeat network: how many pairs lead from each cell to each other, kept exact as rows move."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.arrays import with_room
from models.incidents import IncidentTable, Rows
from models.nearrepeat import buckets
from models.nearrepeat.cells import Ints, is_flat
from models.units import DISTANCE_SLACK, from_days

KINDS = ("isolated", "originator", "near_repeat", "repeat")
_NO_KINDS = np.zeros(0, np.int8)


class Reach(NamedTuple):
    """What makes a pair in one category, and the grids on which pairs are counted."""

    radius: float  # metres
    span: float  # days
    sides: tuple[float, ...]  # metres


class Totals(NamedTuple):
    pairs: int
    simultaneous: int  # neighbours with no direction, which are not among the pairs
    routes: int  # with at least one pair, on any grid


class Network:
    """The pairs among the rows that have entered, each category apart.

    Five neighbours at five times are ten pairs, and four of them follow another:

    >>> table = IncidentTable.of(lon=[-75.1] * 5, lat=40 + np.arange(5) / 1e4, time=np.arange(5))
    >>> network = Network(table, lambda category: Reach(radius=500, span=7, sides=(500,)))
    >>> network.move(np.arange(5))
    >>> network.totals().pairs, [KINDS[kind] for kind in network.kinds(np.arange(5))].count("near_repeat")
    (10, 4)
    """

    def __init__(self, table: IncidentTable, reach_of: Callable[[str], Reach], grids: int = 1) -> None:
        """`grids` is the most cell sides that `reach_of` gives any category."""
        self.table, self.grids = table, grids
        self.reaches: list[Reach] = []  # by group
        self.cells = np.zeros((0, grids), np.int64)  # of each row that has entered, on each grid
        self._reach_of = reach_of
        self._flat = is_flat(table)
        self._scales = np.zeros((0, 2 + grids))
        self._totals = np.zeros((0, 3), np.int64)
        self._home = np.zeros(0, np.int32)
        self._clear(np.array([64, 16, 16]))

    def move(self, moves: Rows) -> None:
        """Let each `row` enter and each `~row` leave, in order."""
        moves = moves.astype(np.int32, copy=False)
        self._keep_up()
        if not len(moves) or self._walk(moves, _NO_KINDS):
            return
        # A table is full. Starting afresh in larger ones also sheds empty buckets and routes.
        inside = self._home > 0
        inside[np.maximum(moves, ~moves)] = moves >= 0  # a row's last move stands
        rows = np.flatnonzero(inside).astype(np.int32)
        rows = rows[np.argsort(self.table.time[rows], kind="stable")]
        while True:
            sizes = np.array([len(self._pool), len(self._buckets), len(self._routes)])
            # Small tables grow faster, to be rebuilt less often.
            sizes *= np.where(self._used * [2, 4, 4] <= sizes, 1, np.where(sizes < 2**16, 4, 2))
            sizes[0] = max(sizes[0], 6 * len(rows))
            self._clear(sizes)
            if self._walk(rows, _NO_KINDS):
                return

    def rows(self) -> Rows:
        """The rows that are in the network, in row order."""
        return np.flatnonzero(self._home > 0)

    def totals(self, group: int | None = None) -> Totals:
        return Totals(*(self._totals.sum(axis=0) if group is None else self._totals[group]).tolist())

    def counts(self, group: int, grid: int = 0) -> Ints:
        """Rows of (from cell, to cell, pairs), in order. From a cell to itself is its stable count."""
        routes = self._routes[self._routes[:, buckets.GRID] == 1 + group * self.grids + grid, 1:]
        routes = routes[routes[:, 2] > 0]
        return routes[np.lexsort((routes[:, 1], routes[:, 0]))]

    def kinds(self, rows: Rows | Sequence[int]) -> NDArray[np.int8]:
        """Each row's place in `KINDS`.

        A repeat follows an incident at its own address, a near repeat follows only incidents elsewhere, and
        an originator follows none but is followed.
        """
        kinds = np.zeros(len(rows), np.int8)
        self._walk(np.asarray(rows, np.int32), kinds)
        return kinds

    def _keep_up(self) -> None:
        """Make room for the table's new rows and categories."""
        if len(self._home) < len(self.table):
            self._home = with_room(self._home, len(self.table))
            self.cells = with_room(self.cells, len(self.table))
        for name in self.table.groups.names[len(self.reaches) :]:
            reach, group = self._reach_of(name), len(self.reaches)
            self.reaches.append(reach)
            self._scales = with_room(self._scales, group + 1)
            self._totals = with_room(self._totals, group + 1)
            scale = (reach.radius + DISTANCE_SLACK, from_days(reach.span), *reach.sides)
            self._scales[group, : len(scale)] = scale

    def _clear(self, sizes: Ints) -> None:
        self._pool = np.zeros(sizes[0], np.int32)
        self._buckets = np.zeros((sizes[1], 7), np.int64)
        self._routes = np.zeros((sizes[2], 4), np.int64)
        self._used = np.zeros(3, np.int64)
        self._totals[:] = 0
        self._home[:] = 0

    def _walk(self, moves: NDArray[np.int32], kinds: NDArray[np.int8]) -> bool:
        table = self.table
        incidents = table.xyz, table.time, table.group, self._scales, self._flat
        index: Any = self._home, self.cells, self._buckets, self._pool, self._routes, self._totals, self._used
        return buckets.walk(moves, kinds, *incidents, *index)
