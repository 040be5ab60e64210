"""A window's hotspots and homogeneity, category by category."""

from typing import TYPE_CHECKING, Any

import numpy as np

from models.analysis.members import by_category
from models.homogeneity.entropy import ecs_of, entropies, or_none
from models.homogeneity.observations import Observations
from models.incidents import IncidentTable, Rows
from models.scale import HotspotSettings
from models.units import from_days

if TYPE_CHECKING:
    from models.hotspots.batch import Labels


def window_summary(
    table: IncidentTable,
    labels: "Labels",
    settings: HotspotSettings,
    now: int,
    observations: Observations | None = None,
) -> dict[str, dict[str, Any]]:
    """By category: `incidents`, `hotspots`, `active`, `noise`, `ecs`, `eon` and `coverage`."""
    observations = observations or Observations(table, settings.attributes)
    summary = {}
    for category, rows in by_category(table, np.flatnonzero(labels.hotspot >= 0)).items():
        hotspot = labels.hotspot[rows]
        recent = now - table.time[rows] <= from_days(settings.scale(category).span)
        active = len(np.unique(hotspot[recent & (hotspot > 0)]))
        summary[category] = {**partition_summary(observations, rows, hotspot), "active": active}
    return summary


def partition_summary(observations: Observations, rows: Rows, hotspot: Rows) -> dict[str, Any]:
    """The same, but for `active`, of incidents `rows` with the hotspot numbers `hotspot`; 0 is noise."""
    numbers, sets = np.unique(np.append(0, hotspot), return_inverse=True)
    found = entropies(observations, rows, sets[1:], len(numbers))
    return {
        "incidents": len(rows),
        "hotspots": len(numbers) - 1,
        "noise": int(found.size[0]),
        "ecs": ecs_of(found.eoc[1:], found.size[1:]),
        "eon": or_none(found.eoc[0]),
        "coverage": round(int(found.covered.sum()) / max(len(rows), 1), 4),
    }
