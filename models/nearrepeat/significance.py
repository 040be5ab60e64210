"""Which routes, sources and sinks of one category have more pairs than chance would give."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.geometry import Floats
from models.nearrepeat.cells import Ints
from models.nearrepeat.fdr import q_values
from models.nearrepeat.layout import Layout, lay_out
from models.nearrepeat.montecarlo import LEAST_RUNS, MonteCarlo
from models.nearrepeat.survey import CHANCES, COUNT, OUT, describe, leaving, pair_chance, screen, survey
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
    sizes = [int(np.count_nonzero(family[:, CHANCES])) for family in families]
    for family, size, tests in zip(families, sizes, tested, strict=True):
        chosen = np.flatnonzero(tests[:, COUNT]) if effort.floor else screen(tests, tested_chance, alpha)
        if not len(chosen):
            continue
        monte_carlo = monte_carlo or MonteCarlo(layout, times, reach, micros, seed)
        tests = tests.take(chosen, axis=0)
        p, runs = monte_carlo.race(tests, size, alpha, effort.floor, effort.patience)
        if kept is not None:  # the figures are those of all incidents
            index = {name: row for row, name in enumerate(_names(whole, family))}
            tests = family[[index[name] for name in _names(layout, tests)]]
        figures = tests[:, CHANCES] * chance, p, q_values(p, size), runs
        results += map(Finding, *describe(tests, whole.keys).tolist(), *map(np.ndarray.tolist, figures))
    onward = {
        found.cell: sorted(leaving(families[0], whole.keys, found.cell), key=lambda end: -end[1])[:ONWARD]
        for found in results
        if found.other == OUT and found.q <= alpha
    }
    return Significance(results, sizes[0], onward)


def _names(layout: Layout, tests: Ints) -> Iterator[tuple[int, ...]]:
    return zip(*describe(tests, layout.keys)[:2].tolist(), strict=True)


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
