"""`knox`: how far and how long risk is raised after an incident."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

import msgspec
import numpy as np

from models.errors import InputError
from models.incidents import IncidentTable
from models.nearrepeat.cells import is_flat
from models.nearrepeat.knox import DISTANCE_BANDS, RUNS, TIME_BANDS, Counts, Knox, KnoxTable, Metric
from models.units import DAY
from nearwatch.inputs import Inputs, ReadOptions, as_inputs


class KnoxResult(KnoxTable):
    """Pairs are formed, and times permuted, within each category; the tables are summed over categories."""

    categories: dict[str, KnoxTable]


def knox(
    data: Any,
    distance_bands: Sequence[float] | None = None,
    time_bands: Sequence[float] | None = None,
    *,
    metric: Metric = "euclidean",
    runs: int = RUNS,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> KnoxResult:
    """Pairs of incidents by distance (m) and time apart (days), against permutations of their times.

    `data` is a path or several, a data frame or a dict of columns. Bands are given by where they start.
    By default they are the same address and fifths of the radius, and four spans.
    """
    inputs = as_inputs(data, None, **options)
    return table_knox(inputs.table, *bands_for(inputs, distance_bands, time_bands), metric, runs, seed)


def bands_for(
    inputs: Inputs, metres: Sequence[float] | None, days: Sequence[float] | None
) -> tuple[Sequence[float], Sequence[float]]:
    """The bands that were asked for, or else those that suit the radius and the span."""
    settings, names = inputs.settings.hotspots, inputs.table.groups.names
    scale = settings.scale(names[0]) if len(names) == 1 else settings
    fifths = sorted({0.0, 1.0, *(round(scale.radius * step / 5, 2) for step in range(1, 6))})
    spans = [scale.span * step for step in range(5)]
    return fifths if metres is None else metres, spans if days is None else days


def table_knox(
    table: IncidentTable,
    distance_bands: Sequence[float] = DISTANCE_BANDS,
    time_bands: Sequence[float] = TIME_BANDS,
    metric: Metric = "euclidean",
    runs: int = RUNS,
    seed: int = 0,
    advance: Callable[[int], None] = lambda incidents_times_runs: None,
) -> KnoxResult:
    test = Knox(distance_bands, time_bands, metric, runs, is_flat(table))
    # Dates without a time of day are whole days apart, even across a change to summer time.
    local = table.local_time(np.arange(len(table)))
    time = table.time if (local[table.alive] % DAY).any() else local
    total: Counts | None = None
    categories = {}
    for group in np.unique(table.group[table.alive]).tolist():
        rows = np.flatnonzero(table.alive & (table.group == group))
        if len(rows) > 1:
            counts = test.count(table.xyz[rows], time[rows], seed, advance)
            categories[table.groups[group]] = test.table(counts)
            total = total.plus(counts) if total else counts
    if total is None:
        raise InputError("the Knox test needs at least two incidents of one category")
    return KnoxResult(*msgspec.structs.astuple(test.table(total)), categories)  # type: ignore[call-arg]
