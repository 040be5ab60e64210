"""Hotspots as people and maps receive them: GeoJSON features, and a summary of each category."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from alerts.scene import hotspot_id
from models.analysis.members import STATES, Members, by_category
from models.analysis.outlines import DECIMALS, outlines
from models.analysis.summary import window_summary
from models.geometry import on_earth, to_lon_lat
from models.homogeneity.observations import Observations
from models.homogeneity.summary import describe_all
from models.incidents import IncidentTable, Rows
from models.scale import HotspotSettings
from models.units import from_days, to_datetime

if TYPE_CHECKING:
    from models.hotspots.batch import Labels

__all__ = ["hotspot_features", "window_summary"]

Lineage = Iterable[tuple[int, str, int, int]]  # time, "merge" or "split", hotspot, other


def hotspot_features(
    table: IncidentTable,
    labels: "Labels",
    settings: HotspotSettings,
    now: int,
    jurisdiction: str,
    lineage: Lineage = (),
    personal: bool = False,
    observations: Observations | None = None,
    seed: int = 0,
) -> list[dict[str, Any]]:
    """A GeoJSON feature for each hotspot, in order of category and number.

    Offenders' ids appear only if `personal`. Pass the table's `observations` to spare decoding them again.
    """
    observations = observations or Observations(table, settings.attributes)
    merged_from, split_from = defaultdict(list), {}
    for _, kind, hotspot, other in lineage:
        if kind == "merge":
            merged_from[hotspot].append(hotspot_id(jurisdiction, other))
        else:
            split_from[other] = hotspot_id(jurisdiction, hotspot)
    features = []
    for category, rows in by_category(table, np.flatnonzero(labels.hotspot >= 0)).items():
        members = Members(table, labels.hotspot, rows)
        if not len(members):
            continue
        scale = settings.scale(category)
        margin = min(max(scale.radius / 10, 10), 100)
        shapes = outlines(table.lon[members.rows], table.lat[members.rows], members.sets, margin)
        homogeneity = describe_all(
            observations, members.rows, members.sets, len(members), rows, personal=personal, seed=seed
        )
        facts = _facts(members, from_days(scale.span), now)
        for number, shape, own, alike in zip(
            members.numbers.tolist(), shapes, facts, homogeneity, strict=True
        ):
            name = hotspot_id(jurisdiction, number)
            properties = {"id": name, "jurisdiction": jurisdiction, "category": category, **own, **alike}
            properties["merged_from"] = merged_from.get(number, [])
            properties["split_from"] = split_from.get(number)
            features.append({"type": "Feature", "id": name, "geometry": shape, "properties": properties})
    return features


def _facts(members: Members, span: int, now: int) -> list[dict[str, Any]]:
    table = members.table
    places = on_earth(table.lon[members.rows], table.lat[members.rows])
    lon, lat = to_lon_lat(np.add.reduceat(places, members.starts) / members.size[:, None])
    columns = {
        "area": _commonest_areas(members),
        "lon": lon.round(DECIMALS).tolist(),
        "lat": lat.round(DECIMALS).tolist(),
        "size": members.size.tolist(),
        "recent": members.recent(span, now).tolist(),
        "first": _written_times(table, members.earliest),
        "last": _written_times(table, members.latest),
        "duration_days": members.duration_days.tolist(),
        "active": members.active(span, now).tolist(),
        "state": [STATES[state] for state in members.states(span, now).tolist()],
    }
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def _written_times(table: IncidentTable, rows: Rows) -> list[str]:
    times = zip(table.time[rows].tolist(), table.rows["offset"][rows].tolist(), strict=True)
    return [to_datetime(time, offset).isoformat() for time, offset in times]


def _commonest_areas(members: Members) -> list[str | None]:
    """The area that holds most of each hotspot's incidents; of equals, the first by name."""
    codes = members.table.rows["area"][members.rows]
    counts = Counter(zip(members.sets[codes >= 0].tolist(), codes[codes >= 0].tolist(), strict=True))
    names = members.table.areas
    ranked = sorted(((-n, names[code], index) for (index, code), n in counts.items()), reverse=True)
    best = {index: name for _, name, index in ranked}
    return [best.get(index) for index in range(len(members))]
