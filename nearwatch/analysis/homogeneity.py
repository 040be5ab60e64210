"""Offender homogeneity in hotspots, and what it says of how long they last."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from alerts.scene import hotspot_id
from models.analysis.study import Study, finding
from models.analysis.summary import partition_summary
from models.homogeneity.entropy import LEVELS, or_none
from models.homogeneity.reading import READINGS
from nearwatch.analysis.source import Source, as_source


def homogeneity(
    data: Any = None, attributes: Sequence[str] | None = None, *, personal: bool = False, **options: Any
) -> dict[str, Any]:
    """Hotspots, offences and risk duration by EOC level, for every combination of `attributes`.

    Offenders' ids appear, under `serial`, only if `personal`.

    >>> from nearwatch.simulator.city import City
    >>> result = homogeneity(City(days=120).table(), ["age", "hometown"], radius=250)
    >>> [row["attributes"] for row in result["indicators"]]
    [['age'], ['hometown'], ['age', 'hometown']]
    """
    source = as_source(data, attributes, **options)
    return summarise(source, Study(source.observations, source.labels, source.seed), personal)


def summarise(source: Source, study: Study, personal: bool = False) -> dict[str, Any]:
    observations, indicators = source.observations, study.indicators()
    known = observations.known[source.rows].mean(axis=0).tolist()
    overall = partition_summary(observations, source.rows, source.labels.hotspot)
    if not overall["hotspots"]:
        conclusion = "There are no hotspots at this radius and span."
    elif not indicators:
        conclusion = f"No hotspot has two known values of {' or '.join(study.names)}, so none has an EOC."
    else:
        conclusion = finding(indicators[-1])
    return {
        "attributes": dict(zip(study.names, known, strict=True)),
        "with_offender_ids": float(observations.named[source.rows].mean()),
        **overall,
        "finding": conclusion,
        "level_names": list(LEVELS),
        "levels": study.levels(),
        "by_size": study.by_size(),
        "indicators": indicators,
        "serial": _serial(source, study, personal),
    }


def _serial(source: Source, study: Study, personal: bool) -> list[dict[str, Any]]:
    """The hotspots in which someone offended more than once, longest series first."""
    members, table = study.members, source.table
    rows = [
        {
            "hotspot": hotspot_id(source.jurisdiction, members.numbers[index]),
            "category": table.groups[table.group[members.earliest[index]]],
            "first": str(
                np.datetime64(int(source.local_time[members.earliest[index]]), "us").astype("M8[D]")
            ),
            "size": int(members.size[index]),
            "eoc": or_none(study.found.eoc[index]),
            "reading": READINGS[study.reading[index]],
            "serial_offenders": len(offenders),
            "longest_series": max(offenders.values()),
            **({"offenders": offenders} if personal else {}),
        }
        for index, offenders in study.repeats.items()
    ]
    return sorted(rows, key=lambda row: -row["longest_series"])
