"""Everything about the homogeneity of hotspots, as plain values."""

from typing import Any

import numpy as np

from models.homogeneity.entropy import LEVELS, entropies, level_of, or_none, repeat_offenders
from models.homogeneity.observations import Observations
from models.homogeneity.reading import READINGS, readings
from models.incidents import Rows


def describe(
    observations: Observations, rows: Rows, window_rows: Rows, *, personal: bool = False, seed: int = 0
) -> dict[str, Any]:
    """One hotspot's homogeneity. `window_rows` are its category's rows in the window, its own included.

    >>> from models.incidents import Details, IncidentTable
    >>> details = [Details(offenders=[{"age": age}]) for age in (16, 20, 30, 45, 50)]
    >>> table = IncidentTable.of([1] * 5, [2] * 5, range(5), details=details)
    >>> found = describe(Observations(table, ["age", "hometown"]), np.arange(5), np.arange(5))
    >>> round(found["eoc"], 4), found["level"], found["missing"]
    (1.5219, '(1,2]', ['hometown'])
    """
    sets = np.zeros(len(rows), np.int64)
    return describe_all(observations, rows, sets, 1, window_rows, personal=personal, seed=seed)[0]


def describe_all(
    observations: Observations,
    rows: Rows,
    sets: Rows,
    count: int,
    window_rows: Rows,
    *,
    personal: bool = False,
    seed: int = 0,
) -> list[dict[str, Any]]:
    """The homogeneity of `count` hotspots of one category. Offenders' ids are given only if `personal`."""
    found = entropies(observations, rows, sets, count)
    read = readings(observations, rows, sets, count, window_rows, seed)
    repeats = repeat_offenders(observations, rows, sets)
    names = observations.names
    described: list[dict[str, Any]] = [
        {
            "eoa": dict.fromkeys(names),
            "eoc": None,
            "missing": list(names),
            "level": None,
            "coverage": coverage,
            "reading": None,
            "reading_p": None,
            "expected_eoc": None,
            "repeat_offenders": len(repeats.get(index, ())),
        }
        for index, coverage in enumerate(found.coverage.round(4).tolist())
    ]
    known = np.flatnonzero(~np.isnan(found.eoc))
    columns = (found.eoa, found.eoc, level_of(found.eoc), read.reading, read.p, read.expected.round(4))
    for index, eoa, eoc, level, reading, p, expected in zip(
        known.tolist(), *(column[known].tolist() for column in columns), strict=True
    ):
        by_name = dict(zip(names, map(or_none, eoa), strict=True))
        described[index].update(
            eoa=by_name,
            eoc=eoc,
            missing=[name for name, bits in by_name.items() if bits is None],
            level=LEVELS[level],
            reading=READINGS[reading],
            reading_p=or_none(p),
            expected_eoc=or_none(expected),
        )
    if personal:
        for index, hotspot in enumerate(described):
            hotspot["repeat_offender_ids"] = list(repeats.get(index, ()))
    return described
