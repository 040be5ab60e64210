"""`flows`: the routes along which near repeats moved, taking the whole input as one window."""

from collections.abc import Callable, Iterable
from typing import Any, Unpack

import numpy as np

from alerts.flows.rule import empty_network
from models.errors import InputError
from models.incidents import IncidentTable
from models.nearrepeat.montecarlo import LEAST_RUNS
from models.nearrepeat.network import KINDS, Network
from models.nearrepeat.significance import THOROUGH, significance
from nearwatch.inputs import ReadOptions, as_inputs
from nearwatch.nearrepeat.network import Flows
from streams.events import DEFAULT_JURISDICTION
from streams.settings import MonitorSettings

MAX_RUNS = 99_999


def flows(
    data: Any,
    *,
    cell: float | Iterable[float] | None = None,
    runs: int = LEAST_RUNS,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Flows:
    """Routes between grid cells, and sources, sinks and thoroughfares, each category apart.

    `data` is a path or several, a data frame or a dict of columns. `cell` is the side of a cell in metres,
    or several sides; by default it is the radius. Every route gets at least `runs` permutations.
    """
    sides = None if cell is None else np.array(cell, float, ndmin=1).tolist()
    inputs = as_inputs(data, {"flows.cells": sides}, **options)
    return table_flows(inputs.table, inputs.settings, seed, runs, inputs.jurisdiction)


def near_repeat_kinds(data: Any, **options: Unpack[ReadOptions]) -> dict[str, str]:
    """Each incident by id, as `originator`, `repeat`, `near_repeat` or `isolated`."""
    inputs = as_inputs(data, None, **options)
    return table_kinds(inputs.table, inputs.settings)


def table_flows(
    table: IncidentTable,
    settings: MonitorSettings,
    seed: int = 0,
    runs: int = LEAST_RUNS,
    jurisdiction: str = DEFAULT_JURISDICTION,
    advance: Callable[[int], None] = lambda incidents: None,
) -> Flows:
    if not LEAST_RUNS <= runs <= MAX_RUNS:
        raise InputError(f"the number of runs must be between {LEAST_RUNS} and {MAX_RUNS:,}")
    network, result = _filled(table, settings), Flows()
    alpha, effort = settings.flows.alpha, THOROUGH._replace(floor=runs)
    for group in np.unique(table.group[table.alive]).tolist():
        rows = np.flatnonzero(table.alive & (table.group == group))
        radius, span, sides = network.reaches[group]
        incidents = table.xyz[rows], table.time[rows]
        findings = [
            significance(
                *incidents, network.cells[rows, level], side, radius, span, alpha, effort, seed
            ).findings
            for level, side in enumerate(sides)
        ]
        result.add(jurisdiction, network, rows, findings, alpha)
        advance(len(rows))
    result.sort()
    if not result.routes:
        pairs = network.totals().pairs
        result.notes.append(
            f"There are no routes: all {pairs:,} pairs stay inside one cell. Smaller cells would show more."
            if pairs
            else "There are no routes: no incident follows another within the radius and the span."
        )
    return result


def table_kinds(table: IncidentTable, settings: MonitorSettings) -> dict[str, str]:
    network = _filled(table, settings)
    rows = network.rows()
    return {table.ids[row]: KINDS[kind] for row, kind in zip(rows.tolist(), network.kinds(rows), strict=True)}


def _filled(table: IncidentTable, settings: MonitorSettings) -> Network:
    network = empty_network(table, settings.hotspots, settings.flows)
    network.move(np.flatnonzero(table.alive))
    return network
