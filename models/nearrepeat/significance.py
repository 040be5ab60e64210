"""Which routes, sources and sinks of one category have more pairs than chance would give."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.geometry import Floats
from models.nearrepeat.cells import Ints
from models.nearrepeat.fdr import q_values
from models.nearrepeat.layout import Layout, lay_out
from models.nearrepeat.montecarlo import LEAST_RUNS, MonteCarlo
from models.nearrepeat.survey import (
    CELL,
    CHANCES,
    COUNT,
    IN,
    LATEST,
    OTHER,
    OUT,
    pair_chance,
    screen,
    separate_days,
    survey,
)
from models.units import DISTANCE_SLACK, from_days


class Effort(NamedTuple):
    floor: int  # runs for every test that has a pair; with 0, only those that pass the screen are run
    patience: int  # hits that end a test at its last stage: more give steadier verdicts
    crowd: int  # the most incidents tested from one cube, a radius wide


THOROUGH = Effort(floor=LEAST_RUNS, patience=10, crowd=2000)
QUICK = Effort(floor=0, patience=2, crowd=500)

ONWARD = 3


class Finding(NamedTuple):
    """A route from `cell` to `other`, or all pairs out of or into `cell` if `other` is `OUT` or `IN`."""

    cell: int
    other: int
    pairs: int
    latest: int  # when the newest of them ended
    days: int  # on which they began or ended: one night of arrests makes many pairs, and counts as 1
    expected: float
    p: float
    q: float
    runs: int

    @property
    def cells(self) -> tuple[int, ...]:
        return (self.cell, self.other) if self.other >= 0 else (self.cell,)


class Significance(NamedTuple):
    findings: list[Finding]  # of the tests that were run
    possible_routes: int
    onward: dict[int, list[tuple[int, int]]]  # from each source, its busiest routes: (cell, pairs)


def significance(
    xyz: Floats,
    time: Ints,
    cells: Ints,
    side: float,
    radius: float,
    span: float,
    alpha: float = 0.05,
    effort: Effort = THOROUGH,
    seed: int = 0,
) -> Significance:
    """Test incidents, given each one's cell. Routes are one family of tests; out and in are another."""
    if len(time) < 2:
        return Significance([], 0, {})
    reach, micros = radius + DISTANCE_SLACK, from_days(span)

    def examine(rows: Ints | slice) -> tuple[Layout, Ints, tuple[Ints, Ints], float]:
        layout = lay_out(xyz[rows], time[rows], cells[rows], side, reach)
        times = np.sort(layout.time)
        families = survey(layout.xyz, layout.time, layout.starts, layout.links, reach, micros)
        return layout, times, families, pair_chance(times, micros)

    whole, times, families, chance = examine(slice(None))
    layout, tested, tested_chance = whole, families, chance
    kept = _thin(whole, xyz, radius, effort.crowd, seed)
    if kept is not None:
        layout, times, tested, tested_chance = examine(kept)

    results: list[Finding] = []
    monte_carlo = None
    for family, tests in zip(families, tested, strict=True):
        chosen = np.flatnonzero(tests[:, COUNT]) if effort.floor else screen(tests, tested_chance, alpha)
        if not len(chosen):
            continue
        monte_carlo = monte_carlo or MonteCarlo(layout, times, reach, micros, np.random.default_rng(seed))
        size = int(np.count_nonzero(family[:, CHANCES]))
        tests = tests[chosen]
        p, runs = monte_carlo.race(tests, size, alpha, effort.floor, effort.patience)
        names = _names(layout, tests)
        if kept is not None:
            index = {name: row for row, name in enumerate(zip(*_names(whole, family), strict=True))}
            tests = family[[index[name] for name in zip(*names, strict=True)]]
        seen = tests[:, COUNT], tests[:, LATEST], separate_days(tests), tests[:, CHANCES] * chance
        results += map(Finding, *names, *(column.tolist() for column in (*seen, p, q_values(p, size), runs)))
    sources = [test.cell for test in results if test.other == OUT and test.q <= alpha]
    onward = _onward(whole, families[0], sources) if sources else {}
    return Significance(results, int(np.count_nonzero(families[0][:, CHANCES])), onward)


def _onward(layout: Layout, routes: Ints, sources: list[int]) -> dict[int, list[tuple[int, int]]]:
    onward: dict[int, list[tuple[int, int]]] = {cell: [] for cell in sources}
    wanted = np.zeros(len(layout.keys), np.bool_)
    wanted[layout.keys.searchsorted(sources)] = True
    leaving = routes[wanted[routes[:, CELL]] & (routes[:, COUNT] > 0)]
    for start, end, pairs in zip(*_names(layout, leaving), leaving[:, COUNT].tolist(), strict=True):
        onward[start].append((end, pairs))
    return {cell: sorted(ends, key=lambda end: -end[1])[:ONWARD] for cell, ends in onward.items()}


def _names(layout: Layout, tests: Ints) -> tuple[list[int], list[int]]:
    keys = np.append(layout.keys, (IN, OUT))  # which, being negative, index themselves
    return keys[tests[:, CELL]].tolist(), keys[tests[:, OTHER]].tolist()


def _thin(layout: Layout, xyz: Floats, radius: float, most: int, seed: int) -> NDArray[np.int64] | None:
    """Rows that leave no more than `most` incidents in any cube, or None if no cell holds that many.

    Pairs grow with the square of a crowd. The sample is blind to time, so the test on it is still exact.
    """
    if len(xyz) <= most or np.diff(layout.starts).max() <= most:
        return None
    cubes = np.floor(xyz / radius).astype(np.int64) @ [1 << 42, 1 << 21, 1]
    order = np.random.default_rng([seed, 1]).permutation(len(xyz))
    order = order[np.argsort(cubes[order], kind="stable")]
    position = np.arange(len(xyz)) - np.searchsorted(cubes[order], cubes[order])
    return order[position < most] if position.max() >= most else None
