"""A snapshot of the window, and its test for significance, which runs beside ingestion."""

import os
import sys
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec
import numpy as np

from alerts.flows.settings import FlowSettings
from models.errors import InputError
from models.nearrepeat.network import Network, Reach
from models.nearrepeat.significance import QUICK, Significance, significance


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere this would slow the whole process
        os.nice(5)


# One thread serves every jurisdiction, which leaves the other cores to ingestion. It starts on first use.
_background = ThreadPoolExecutor(1, "flows", initializer=_give_way)


class Snapshot(msgspec.Struct):
    """Places and times of the window's incidents, as plain arrays. It names no incident."""

    categories: list[tuple[str, Reach]]  # by group
    group: bytes
    time: bytes
    xyz: bytes
    cells: bytes

    @classmethod
    def of(cls, network: Network, before: int) -> "Snapshot":
        table, rows = network.table, network.rows()
        rows = rows[table.time[rows] < before]
        columns = (table.group, table.time, table.xyz, network.cells)
        categories = list(zip(table.groups.names, network.reaches, strict=True))
        return cls(categories, *(column.take(rows, axis=0).tobytes() for column in columns))


class Verdict(msgspec.Struct):
    """What a refresh found for one category on one grid."""

    category: str
    side: float
    significance: Significance


class Verdicts(msgspec.Struct):
    as_of: int | None = None  # the event time of the snapshot
    grids: list[Verdict] = []
    untested: int = 0  # grids with too many pairs of cells to test


class Refresh:
    """The test of one snapshot. Its result depends on nothing but the snapshot and the settings."""

    def __init__(self, snapshot: Snapshot, as_of: int, settings: FlowSettings) -> None:
        self.snapshot = snapshot
        self._job = snapshot, as_of, settings
        self._future = _background.submit(judge, *self._job)

    def result(self, later: Iterable["Refresh"] = ()) -> Verdicts:
        """If event time has outrun the test, as in a backlog, the wait is spent on `later` ones."""
        for refresh in (self, *later):
            if self._future.done():
                break
            if refresh._future.cancel():
                refresh._future = Future()
                refresh._future.set_result(judge(*refresh._job))
        return self._future.result()

    def abandon(self) -> None:
        self._future.cancel()


def judge(snapshot: Snapshot, as_of: int, settings: FlowSettings) -> Verdicts:
    verdicts = Verdicts(as_of)
    if not snapshot.time:
        return verdicts
    time, group = np.frombuffer(snapshot.time, np.int64), np.frombuffer(snapshot.group, np.int32)
    xyz = np.frombuffer(snapshot.xyz).reshape(len(time), 3)
    cells = np.frombuffer(snapshot.cells, np.int64).reshape(len(time), -1)
    order = np.argsort(group.astype(np.min_scalar_type(len(snapshot.categories))), kind="stable")
    stop = 0
    for (category, reach), size in zip(snapshot.categories, np.bincount(group).tolist(), strict=False):
        own, stop = order[stop : stop + size], stop + size
        for grid, side in enumerate(reach.sides if size > 1 else ()):
            incidents = xyz.take(own, axis=0), time[own], cells[own, grid]
            scale = side, reach.radius, reach.span
            try:
                found = significance(*incidents, *scale, settings.alpha, QUICK, settings.seed)
            except InputError:
                verdicts.untested += 1
            else:
                verdicts.grids.append(Verdict(category, side, found))
    verdicts.grids.sort(key=lambda verdict: (verdict.category, verdict.side))
    return verdicts
