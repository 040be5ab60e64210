"""One category clustered at every radius and span of a grid, and again with its times shuffled."""

import math
from collections.abc import Callable, Iterator, Sequence

import msgspec
import numpy as np

from models.analysis.ladder import Ladder, Rung, principal_axes
from models.geometry import Floats
from models.homogeneity.entropy import LEVELS, ecs_of, entropies, level_of, or_none
from models.homogeneity.observations import Observations
from models.incidents import Rows
from models.units import from_days

# Steps of 500 m and 5 days, and finer at the low end, where the answer usually lies.
RADII = (100.0, 250.0, *map(float, range(500, 5001, 500)))
SPANS = (1.0, 3.0, 5.0, 7.0, *map(float, range(10, 61, 5)))
SHUFFLES = 19  # the fewest that allow a test at 0.05

LARGEST_SHARE = 0.25  # a hotspot with more of the incidents than this has swallowed the city
CHANCE_SHARE = 0.6  # so have hotspots as a whole, where shuffled times put more than this in them


class Cell(msgspec.Struct):
    """The outcome at one scale. The `chance` figures are means over shuffled times."""

    radius: float
    span: float
    volume: float  # of the cylinder, in square kilometres times days
    hotspots: int
    noise: int
    clustered: int
    largest: int
    ecs: float | None
    eon: float | None
    levels: list[int]  # hotspots at each EOC level
    swallows: bool  # such a scale is out of the running, and is not shuffled further
    chance_hotspots: float | None = None
    chance_clustered: float | None = None
    beyond_chance: bool = False


def sweep(
    observations: Observations,
    rows: Rows,
    radii: Sequence[float] = RADII,
    spans: Sequence[float] = SPANS,
    min_points: int = 3,
    *,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    advance: Callable[[int], None] = lambda done: None,
) -> list[Cell]:
    """A cell for each radius and span, both ascending. `rows` are in order of time and id.

    `advance` is told of each radius done, as a number of incidents.
    """
    table = observations.table
    observations.update()
    points, time = table.xyz[rows], table.time[rows]
    axes = principal_axes(points)
    known = bool(observations.covered[rows].any())
    random = np.random.default_rng(seed)
    orders = [random.permutation(len(rows)) for _ in range(shuffles)]
    cells, tested, counts = [], [], []
    for radius in radii:
        ladder = Ladder(points, axes, radius)
        rungs = ladder.climb(time, map(from_days, spans), min_points)
        line = [
            _cell(radius, span, rung, observations if known else None, rows)
            for span, rung in zip(spans, rungs, strict=True)
        ]
        cells += line
        chance: list[list[tuple[int, int]]] = []
        for order in orders:
            if not (running := [cell for cell in line if not cell.swallows]):
                break
            shuffled = ladder.climb(time, [from_days(cell.span) for cell in running], min_points, order)
            chance.append(_counts_until_swallowed(running, shuffled, judge=not chance))
        for cell, runs in zip(line, np.swapaxes(chance, 0, 1) if chance and chance[0] else (), strict=False):
            cell.chance_hotspots, cell.chance_clustered = runs.mean(axis=0).round(1).tolist()
            tested.append(cell)
            counts.append([cell.clustered, *runs[:, 1]])
        advance(len(rows))
    if tested:
        for cell, unusual in zip(tested, _unusual(np.array(counts), len(rows), min_points), strict=True):
            cell.beyond_chance = bool(unusual) and cell.hotspots > (cell.chance_hotspots or 0)
    return cells


def _cell(radius: float, span: float, rung: Rung, observations: Observations | None, rows: Rows) -> Cell:
    hotspots, clustered = _counts(rung)
    largest = int(rung.size[1:].max(initial=0))
    volume = math.pi * (radius / 1000) ** 2 * span
    cell = Cell(
        radius,
        span,
        volume,
        hotspots,
        len(rows) - clustered,
        clustered,
        largest,
        None,
        None,
        [0] * len(LEVELS),
        swallows=largest > LARGEST_SHARE * len(rows),
    )
    if observations:
        sets = np.append(0, np.cumsum(rung.size[1:] > 0))[rung.label]
        found = entropies(observations, rows, sets, hotspots + 1)
        cell.ecs, cell.eon = ecs_of(found.eoc[1:], found.size[1:]), or_none(found.eoc[0])
        cell.levels = np.bincount(level_of(found.eoc[1:]) + 1, minlength=len(LEVELS) + 1)[1:].tolist()
    return cell


def _counts(rung: Rung) -> tuple[int, int]:
    return int(np.count_nonzero(rung.size[1:])), len(rung.label) - int(rung.size[0])


def _counts_until_swallowed(cells: list[Cell], rungs: Iterator[Rung], judge: bool) -> list[tuple[int, int]]:
    """Counts on shuffled times. The first shuffle is the `judge` of where chance alone fills the city."""
    counts = []
    for index, rung in enumerate(rungs):
        hotspots, clustered = _counts(rung)
        if judge and clustered > CHANCE_SHARE * len(rung.label):
            for cell in cells[index:]:
                cell.swallows = True
            break
        counts.append((hotspots, clustered))
    return counts


def _unusual(counts: Floats, incidents: int, min_points: int) -> Floats:
    """Which cells' real count (column 0) stands out further than any shuffle's does in any cell.

    Trying many scales therefore finds something in patternless data once in `1 + shuffles` times at most.
    """
    mean = counts.mean(axis=1, keepdims=True)
    score = (counts - mean) / np.sqrt(mean * (1 - mean / incidents) + min_points)
    return score[:, 0] > score[:, 1:].max()
