"""Hotspots of files, taking the whole input as one window."""

from typing import TYPE_CHECKING, Any, Unpack

from models.hotspots.batch import cluster
from models.hotspots.labels import Labels
from models.incidents import IncidentTable
from nearwatch.inputs import Inputs, ReadOptions, as_inputs
from nearwatch.results import Results, Window

if TYPE_CHECKING:
    from models.analysis.adaptive import NoiseLevel


def find_hotspots(
    data: Any,
    *,
    adaptive: "NoiseLevel | None" = None,
    offender_ids: bool = False,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Results:
    """ST-DBSCAN hotspots of paths, a data frame or a dict of columns, each category apart.

    `adaptive` lets the scale follow the local density, and says how much to leave as noise.

    >>> days = ["2024-03-01", "2024-03-02", "2024-03-04", "2024-06-01"]
    >>> found = find_hotspots({"time": days, "lon": [-75.16] * 4, "lat": [39.95] * 4})
    >>> found.incidents["role"].to_list()
    ['core', 'core', 'core', 'noise']
    """
    return hotspots_of(as_inputs(data, seed=seed, **options), offender_ids, adaptive)


def hotspots_of(inputs: Inputs, offender_ids: bool = False, adaptive: "NoiseLevel | None" = None) -> Results:
    settings = inputs.settings.hotspots

    def labels(table: IncidentTable) -> Labels:
        if adaptive is None:
            return cluster(table, settings)
        from models.analysis.adaptive import adaptive_labels

        return adaptive_labels(table, settings, adaptive)

    windows = [
        Window(name, table, labels(table), settings, int(table.time[-1]))
        for name, table in sorted(inputs.tables.items())
        if len(table)
    ]
    return Results(inputs.counts, inputs.rejections, windows, None, offender_ids, inputs.seed)
