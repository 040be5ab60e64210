"""`watch_zones`: where to patrol next, as GeoJSON."""

from collections.abc import Iterable
from datetime import tzinfo
from typing import Any, Unpack

import numpy as np

from alerts.flows.settings import ZoneSettings
from models.errors import InputError
from models.incidents import IncidentTable
from models.nearrepeat.zones import Territory
from nearwatch.inputs import ReadOptions, as_inputs
from nearwatch.nearrepeat.network import DECIMALS
from streams.events import DEFAULT_JURISDICTION


def watch_zones(
    data: Any,
    *,
    share: float | None = None,
    cell: float | None = None,
    area: float | None = None,
    **options: Unpack[ReadOptions],
) -> dict[str, Any]:
    """For each category, the squares in which the day after the data is likeliest to have incidents.

    They cover `share` (default 0.02) of `area` (km2; default estimated), and are `cell` metres wide (200).
    """
    changed = {"flows.zones.share": share, "flows.zones.cell": cell, "flows.zones.area": area}
    inputs = as_inputs(data, changed, **options)
    return table_zones(inputs.table, inputs.settings.flows.zones, inputs.zone, inputs.jurisdiction)


def table_zones(
    table: IncidentTable,
    settings: ZoneSettings,
    zone: tzinfo | None = None,
    jurisdiction: str = DEFAULT_JURISDICTION,
    groups: Iterable[int] | None = None,
) -> dict[str, Any]:
    """A feature collection, best first within each category. `categories` describes each forecast."""
    collection = empty_zones()
    present = np.unique(table.group[table.alive]).tolist()
    if not present:
        return collection
    territory = Territory(table, settings.share, settings.cell, settings.area, zone)
    for group in present if groups is None else sorted(set(groups) & set(present)):
        label = {"jurisdiction": jurisdiction, "category": table.groups[group]}
        summary = {**label, "area_km2": territory.area, "share": territory.share, "side": settings.cell}
        try:
            zones = territory.zones(group)
        except InputError as error:
            collection["categories"].append({**summary, "zones": 0, "note": str(error)})
            continue
        summary |= {
            "zones": len(zones.shares),
            "chance": float(zones.shares.sum()),
            "per_day": zones.per_day,
            "near_repeat_weight": zones.near_repeat_weight,
            "note": None,
        }
        collection["categories"].append(summary)
        ranked = zip(zones.outlines.round(DECIMALS).tolist(), zones.shares.tolist(), strict=True)
        collection["features"] += (
            {
                "type": "Feature",
                "geometry": {"type": "Polygon", "coordinates": [ring]},
                "properties": {**label, "rank": rank, "chance": chance, "expected": chance * zones.per_day},
            }
            for rank, (ring, chance) in enumerate(ranked, 1)
        )
    return collection


def empty_zones() -> dict[str, Any]:
    return {"type": "FeatureCollection", "features": [], "categories": []}
