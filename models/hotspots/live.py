"""Hotspots of a window that changes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import with_room
from models.columns import append_names
from models.grid import Grid, reaches
from models.hotspots import state
from models.hotspots.labels import OUTSIDE, Descent, Labels
from models.hotspots.queries import count_since, find_spot, list_members
from models.hotspots.stepping import MERGE, run_steps
from models.incidents import IncidentTable, Rows
from models.scale import Scale
from models.window import Changes

NO_THRESHOLD = 2**62


class LiveHotspots:
    """After every step, equal to batch ST-DBSCAN on the rows in the window, with identities that last.

    Three incidents at one address make hotspot 1, and it ends when they leave the window:

    >>> from models.units import DAY
    >>> from models.rolling import NO_ROW, RollingWindow
    >>> table = IncidentTable.of(lon=[-75] * 4, lat=[40] * 4, time=[0, 1, 2, 100 * DAY])
    >>> window, hotspots = RollingWindow(days=90), LiveHotspots(table, lambda category: Scale())
    >>> for row in range(4):
    ...     hotspots.apply(window.advance(table.time, np.int32([row]), NO_ROW))
    ...     print(hotspots.labels().hotspot.tolist())
    [0, -1, -1, -1]
    [0, 0, -1, -1]
    [1, 1, 1, -1]
    [-1, -1, -1, 0]
    """

    def __init__(self, table: IncidentTable, scale: Callable[[str], Scale]) -> None:
        self.table = table
        self.lineage: list[Descent] = []  # since `take_changes`
        self._scale = scale
        self._grid = Grid()
        self._reach = reaches([])
        self._nodes = np.zeros(0, state.NODE)
        self._spots = np.zeros(1, state.SPOT)
        self._lists = np.zeros((state.LISTS, 0), np.int32)
        self._counters = np.zeros(state.COUNTERS, np.int64)
        self._descents = np.zeros((0, 5), np.int64)
        self._names = np.zeros(0, np.uint8)
        self._name_ends = np.zeros(1, np.int64)
        self._named = 0
        self._step = 0

    def begin(self, changes: Changes) -> None:
        """Take on a run of steps, to be worked through by `advance`."""
        self._changes, self._step = changes, 0
        self._grid.reserve(len(changes.moves))
        if len(self._reach) < len(self.table.groups.names):
            self._reach = reaches([self._scale(name) for name in self.table.groups.names])
        size = len(self.table.ids)
        if size >= len(self._nodes):
            self._nodes = with_room(self._nodes, size + 1)
            self._descents = np.zeros((2 * len(self._nodes), 5), np.int64)
            old, self._lists = self._lists, np.zeros((state.LISTS, len(self._nodes)), np.int32)
            changed = self._counters[state.CHANGED]
            self._lists[state.CHANGED_ROWS, :changed] = old[state.CHANGED_ROWS, :changed]
        if size > self._named:
            self._learn_names()

    def advance(self, stop: int, size: int = NO_THRESHOLD, growth: int = NO_THRESHOLD) -> Iterator[int]:
        """Work up to before step `stop`, pausing after each step that adds to a hotspot over a threshold.

        That is one with `size` members, or `growth` within the last span, which has not been muted.
        """
        table, grid = self.table, self._grid
        while self._step < stop:
            # One step could make a hotspot of every row. Room that is never written to takes no memory.
            used = self._counters.item(state.SPOTS) + 1
            self._spots = with_room(self._spots, used + self._named * 9 // 8 + 8, used)
            arguments: tuple[Any, ...] = (
                *(table.xyz, table.time, table.group, self._reach, grid.cells, grid.entries, grid.used),
                *(self._nodes, self._spots, self._lists, self._counters, self._names, self._name_ends),
                *(self._descents, *self._changes, self._step, stop, size, growth),
            )
            self._step, crossed = run_steps(*arguments)
            if count := self._counters.item(state.LINEAGE):
                self._counters[state.LINEAGE] = 0
                self.lineage += [
                    Descent(time, "merge" if kind == MERGE else "split", hotspot, other)
                    for _, time, kind, hotspot, other in sorted(self._descents[:count].tolist())
                ]
            if crossed:
                yield self._step - 1

    def apply(self, changes: Changes) -> None:
        """Work through all of the steps."""
        self.begin(changes)
        for _ in self.advance(len(changes.ends)):
            pass

    def fill(self, rows: Rows) -> None:
        """Let rows enter an empty window, as one step."""
        order = rows[np.argsort(self.table.time[rows], kind="stable")].astype(np.int32)
        nothing = np.array([-1], np.int32)
        self.apply(Changes(nothing, nothing, np.zeros(1, np.int64), order, np.array([len(order)], np.int32)))

    def adopt(self, known: Labels, last_number: int) -> None:
        """After `fill`, give hotspots back the numbers that their cores had.

        If the scale has changed since, each old number goes to one hotspot and the others get new ones.
        """
        nodes, numbers = self._nodes[: len(known.core)], self._spots["number"]
        witnesses = np.flatnonzero(nodes["core"] & known.core)
        old, first = np.unique(known.hotspot[witnesses], return_index=True)
        heirs, oldest = np.unique(nodes["spot"][witnesses[first]], return_index=True)
        new = np.setdiff1d(np.flatnonzero(numbers), heirs)
        numbers[heirs] = old[oldest]
        numbers[new] = last_number + 1 + np.arange(len(new))
        self._counters[state.NUMBER] = last_number + len(new)

    @property
    def last_number(self) -> int:
        return int(self._counters[state.NUMBER])

    def __len__(self) -> int:
        return int(np.count_nonzero(self._spots["size"][: self._counters[state.SPOTS] + 1]))

    def labels(self, rows: Rows | None = None) -> Labels:
        """The labels of the given rows, or of all."""
        which = slice(len(self.table)) if rows is None else rows
        nodes = self._nodes
        numbers = self._spots["number"][nodes["spot"][which]]
        return Labels(np.where(nodes["inside"][which], numbers, OUTSIDE), nodes["core"][which].copy())

    def take_changes(self) -> tuple[NDArray[np.int32], list[Descent]]:
        """The rows whose labels may have changed since the last call, and the merges and splits."""
        rows = self._lists[state.CHANGED_ROWS, : self._counters[state.CHANGED]].copy()
        self._nodes["changed"][rows] = False
        self._counters[state.CHANGED] = 0
        lineage, self.lineage = self.lineage, []
        return rows, lineage

    def number_of(self, row: int) -> int:
        return int(self._spots["number"][self._nodes["spot"][row]])

    def members(self, row: int) -> NDArray[np.int32]:
        spot = self._spots[self._nodes["spot"][row]]
        members = np.empty(spot["size"], np.int32)
        list_members(self._nodes, spot["head"], members)
        members.sort()
        return members

    def has_incident_since(self, number: int, since: int) -> bool:
        """False too for a hotspot that has ended, or merged into another."""
        spot = find_spot(self._spots, self._counters[state.SPOTS], number)
        return spot > 0 and count_since(self._nodes, self.table.time, self._spots["head"][spot], since, 1) > 0

    def window_rows(self, group: int) -> NDArray[np.int32]:
        rows = np.flatnonzero(self.table.group == group).astype(np.int32)
        return rows[self._nodes["inside"][rows]]

    def mute(self, number: int, muted: bool = True) -> None:
        """Stop, or resume, pausing for a hotspot."""
        self._spots["muted"][find_spot(self._spots, self._counters[state.SPOTS], number)] = muted

    def _learn_names(self) -> None:
        first, self._named = self._named, len(self.table.ids)
        # This character encodes as the one byte that UTF-8 never uses.
        text = "\udcff".join(self.table.ids[first:]).encode(errors="surrogateescape")
        self._names = with_room(self._names, self._name_ends.item(first) + len(text))
        self._name_ends = with_room(self._name_ends, self._named + 1)
        append_names(text, first, self._names, self._name_ends)
