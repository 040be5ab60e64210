"""Picking a series out of the incidents, and profiling it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models.analysis.profile import Profile
from models.errors import InputError
from models.homogeneity.observations import Observations
from models.incidents import Rows
from nearwatch.analysis.source import Source, as_source

SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
MOST_CELLS = 300
LONGEST_BUFFER = 100_000


def geographic_profile(
    data: Any = None,
    *,
    offender: str | None = None,
    ids: Sequence[str] = (),
    buffer: float | None = None,
    cells: int = 100,
    **options: Any,
) -> dict[str, Any]:
    """Nested areas in which to search for the base of a series, best first, as GeoJSON.

    The series is the incidents that name `offender`, or have the given `ids`, or else all of them.
    `buffer` is the buffer zone's radius in metres, by default 0.4 of the series' spread.
    The grid has `cells` on a side.

    >>> series = {"lon": [-75.01, -74.99, -75, -75], "lat": [40, 40, 40.01, 39.99]}
    >>> series["time"] = ["2024-01-01"] * 4
    >>> [round(degrees, 2) for degrees in geographic_profile(series)["peak"]]
    [-75.0, 40.0]
    """
    if not 10 <= cells <= MOST_CELLS or not 0 <= (buffer or 0) <= LONGEST_BUFFER:
        raise InputError(
            f"cells must be from 10 to {MOST_CELLS}, and the buffer from 0 to {LONGEST_BUFFER:,} m"
        )
    source = as_source(data, **options)
    rows = _series(source, offender, ids)
    profile = Profile(
        source.table.lon[rows], source.table.lat[rows], source.table.time[rows], cells=cells, buffer=buffer
    )
    figures = {"incidents": len(rows), "places": len(profile.sites), "buffer": round(profile.buffer)}
    return profile.geojson(SHARES) | figures | {"cell": round(profile.cell, 1), "warning": _warning(profile)}


def _series(source: Source, offender: str | None, ids: Sequence[str]) -> Rows:
    if offender is None and not ids:
        return source.rows
    row_of = {name: row for row, name in enumerate(source.table.ids)}
    if missing := [name for name in ids if name not in row_of]:
        raise InputError(f"no incident has the id {missing[0]!r}")
    rows = np.array([row_of[name] for name in ids], int)
    if offender is not None:
        observations = Observations(source.table, [])
        owner, index = observations.of(source.rows)
        code = observations.offenders.values.find(str(offender).strip())
        if code is None:
            raise InputError("no incident names that offender")
        rows = np.append(rows, owner[observations.codes[index, -1] == code])
    return np.unique(rows)


def _warning(profile: Profile) -> str | None:
    if len(profile.sites) < 5:
        return "With fewer than five places a profile is rough."
    if len(profile.sites) > 100:
        return "Over a hundred places are seldom one series; choose one by its offender or incident ids."
    return None
