"""The Knox test: are incidents that are close in space also close in time, more often than by chance?"""

import operator
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from models.errors import InputError
from models.geometry import Floats
from models.nearrepeat import bands
from models.nearrepeat.cells import Ints, cell_keys
from models.nearrepeat.fdr import q_values
from models.nearrepeat.layout import Layout, lay_out
from models.nearrepeat.shuffles import BLOCK, count_before, make_ring
from models.units import DISTANCE_SLACK, from_days

Metric = Literal["euclidean", "manhattan"]

DISTANCE_BANDS = (0, 1, 100, 200, 300, 400, 500)
TIME_BANDS = (0, 7, 14, 21, 28)
RUNS = 999
MAX_BANDS = 50
MAX_SIMULATED = 20_000_000  # runs times cells of the table
MAX_COMPARISONS = 2e13  # pairs of points in neighbouring cells, times runs and time bands: some minutes
ALPHA = 0.05


class KnoxTable(msgspec.Struct):
    """Each table has a row for each distance band and a column for each time band."""

    incidents: int
    runs: int
    metric: str
    distance_bands: list[float]  # where each band starts, in metres
    time_bands: list[float]  # in days
    distance_labels: list[str]
    time_labels: list[str]
    observed: list[list[int]]
    expected: list[list[float]]  # the exact mean over all permutations
    ratio: list[list[float | None]]  # None where no pair could fall
    p: list[list[float]]
    raised: list[list[bool]]  # q <= 0.05 among the cells that are bounded in both distance and time
    summary: str


class Counts(NamedTuple):
    """What adds up over sets of incidents that are permuted apart."""

    incidents: int
    observed: Ints
    expected: Floats
    simulated: Ints  # (distance band, time band, run)

    def plus(self, other: "Counts") -> "Counts":
        return Counts._make(map(operator.add, self, other))


class Knox:
    """One design of the test. Bands are half-open, `[a, b)`, and the last has no end.

    With `flat`, places lie in a plane, along whose axes Manhattan distance runs; else it runs east and north.
    """

    def __init__(
        self,
        distance_bands: Sequence[float] = DISTANCE_BANDS,
        time_bands: Sequence[float] = TIME_BANDS,
        metric: Metric = "euclidean",
        runs: int = RUNS,
        flat: bool = False,
    ) -> None:
        self.metres = _starts(distance_bands, "distance", "m", 1e-3, 100_000)
        self.days = _starts(time_bands, "time", "days", 1e-6, 36_500)
        if metric not in ("euclidean", "manhattan"):
            raise InputError(f"the metric must be euclidean or manhattan, not {metric!r}")
        most = MAX_SIMULATED // (len(self.metres) * len(self.days))
        if not 1 <= runs <= most:
            raise InputError(f"the number of runs must be between 1 and {most:,} with these bands")
        self.metric, self.runs, self.flat = metric, runs, flat

    def count(
        self, xyz: Floats, time: Ints, seed: int = 0, advance: Callable[[int], None] = lambda work: None
    ) -> Counts:
        """Count at least two incidents, as observed and with their times permuted."""
        size, side = len(time), max(float(self.metres[-1]), 10.0)
        xyz = np.ascontiguousarray(xyz, float)
        layout = lay_out(xyz, np.asarray(time, np.int64), cell_keys(xyz, side, self.flat), side, side)
        self._check_work(layout)
        times = np.sort(layout.time)
        windows = [(1 - from_days(day), from_days(day) - 1) for day in self.days[1:]]
        manhattan = bands.MANHATTAN_IN_PLANE if self.flat else bands.MANHATTAN_ON_EARTH
        metric = manhattan if self.metric == "manhattan" else bands.EUCLIDEAN
        where = layout.xyz, layout.starts, layout.links, np.array(self.metres[1:]) - DISTANCE_SLACK, metric

        # What was observed is the one run in which each incident sits at its own time.
        ring = make_ring(times, windows, np.arange(size))
        spatial, observed = bands.count_bands(*where, np.argsort(np.argsort(layout.time)), 1, *ring)
        rng = np.random.default_rng(seed)
        ring = make_ring(times, windows, rng.permutation(size))
        blocks = [observed]
        block = min(BLOCK, size // 3 + 1)  # far short of a full turn, so that runs are all but independent
        for done in range(0, self.runs, block):
            runs = min(block, self.runs - done)
            blocks.append(bands.count_bands(*where, rng.permutation(size), runs, *ring)[1])
            advance(size * runs)

        # Row and column totals are the same in every run, and give the last row and column.
        total = size * (size - 1) // 2
        within = [count_before(times, most + 1).sum() - total - size for _, most in windows]
        rows, columns = np.append(spatial, total - spatial.sum()), np.diff([0, *within, total])
        tables = np.empty((len(rows), len(columns), 1 + self.runs), np.int64)
        tables[:-1, :-1] = np.diff(np.concatenate(blocks, axis=2), axis=1, prepend=0)
        tables[:-1, -1] = spatial[:, None] - tables[:-1, :-1].sum(axis=1)
        tables[-1] = columns[:, None] - tables[:-1].sum(axis=0)
        return Counts(size, tables[..., 0], np.outer(rows, columns / total), tables[..., 1:])

    def table(self, counts: Counts) -> KnoxTable:
        observed, expected = counts.observed, counts.expected
        p = (1 + (counts.simulated >= observed[..., None]).sum(axis=2)) / (1 + self.runs)
        tested = expected > 0
        tested[-1] = tested[:, -1] = False
        raised = np.zeros_like(tested)
        raised[tested] = q_values(p[tested], int(tested.sum())) <= ALPHA
        ratio = np.where(expected > 0, observed / np.maximum(expected, 1e-300), None)  # type: ignore[call-overload]
        return KnoxTable(
            counts.incidents,
            self.runs,
            self.metric,
            self.metres,
            self.days,
            _labels(self.metres),
            _labels(self.days),
            observed.tolist(),
            expected.tolist(),
            ratio.tolist(),
            p.tolist(),
            raised.tolist(),
            self._summary(counts, raised.tolist()),
        )

    def _summary(self, counts: Counts, raised: list[list[bool]]) -> str:
        """Describe each distance at which risk is raised from the first time band on."""
        within = f"within {self.metres[-1]:g} m and {_days(self.days[-1])}"
        lasts = [row.index(False) for row in raised]
        parts = []
        for last, group in groupby(range(len(lasts)), lasts.__getitem__):
            rows = list(group)
            if not last:
                continue
            start, stop = self.metres[rows[0]], self.metres[rows[-1] + 1]
            where = f"from {start:g} to {stop:g} m" if start else f"within {stop:g} m"
            ratio = counts.observed[rows, :last].sum() / counts.expected[rows, :last].sum()
            parts.append(
                f"{'at the same address' if stop <= 1 else where} for "
                f"{'at least ' if last == len(self.days) - 1 else ''}{_days(self.days[last])} "
                f"({ratio:.2f} times chance)"
            )
        if parts:
            return f"After an incident, risk is raised {'; '.join(parts)}."
        if any(map(any, raised)):
            return f"Risk is not raised in the first {_days(self.days[1])} after an incident, only later on."
        if counts.expected[:-1, :-1].sum() < 5:
            return f"There is too little data to tell whether risk is raised {within} of an incident."
        return f"Risk is not measurably raised {within} of an incident."

    def _check_work(self, layout: Layout) -> None:
        new_point = np.append(True, np.diff(layout.xyz, axis=1).any(axis=0))
        points = np.add.reduceat(new_point.astype(float), layout.starts[:-1])
        pairs = (points**2).sum() / 2 + points[layout.links].prod(axis=1).sum()
        if pairs * (self.runs * (len(self.days) - 1) + 500) > MAX_COMPARISONS:
            raise InputError(
                f"too many pairs lie within {self.metres[-1]:g} m to permute {self.runs:,} times; "
                "end the distance bands sooner, or take a shorter period"
            )


def knox_table(
    xyz: Floats,
    time: Ints,
    distance_bands: Sequence[float] = DISTANCE_BANDS,
    time_bands: Sequence[float] = TIME_BANDS,
    *,
    metric: Metric = "euclidean",
    runs: int = RUNS,
    seed: int = 0,
    flat: bool = False,
) -> KnoxTable:
    """The test on one set of incidents.

    >>> xyz = np.array([[0, 0, 0], [0, 0, 0], [100, 0, 0]])
    >>> knox_table(xyz, np.array([0, 0, from_days(7)]), [0, 100], [0, 7], flat=True).observed
    [[1, 0], [0, 2]]
    """
    knox = Knox(distance_bands, time_bands, metric, runs, flat)
    if len(time) < 2:
        raise InputError(f"the Knox test needs at least two incidents, and there are {len(time)}")
    return knox.table(knox.count(xyz, time, seed))


def _starts(edges: Sequence[float], what: str, unit: str, least: float, most: float) -> list[float]:
    """Where the bands start. The first starts at 0 and the last has no end, whether or not that is said."""
    starts = [float(edge) for edge in edges]
    starts = [0.0, *starts[starts[:1] == [0] : len(starts) - (starts[-1:] == [np.inf])]]
    if not all(b - a >= least for a, b in pairwise(starts)) or not 0 < starts[-1] <= most:
        raise InputError(f"{what} bands must rise from 0 to at most {most:,} {unit}, as in 0,7,14")
    if len(starts) > MAX_BANDS:
        raise InputError(f"there can be at most {MAX_BANDS} {what} bands")
    return starts


def _labels(starts: list[float]) -> list[str]:
    return [f"[{a:.10g},{b:.10g})" for a, b in pairwise([*starts, np.inf])]


def _days(days: float) -> str:
    return "1 day" if days == 1 else f"{days:g} days"
