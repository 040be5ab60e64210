"""Everything about the homogeneity of hotspots, as plain values."""

from typing import Any

import numpy as np

from models.homogeneity.entropy import level_name, measured, or_none, repeat_offenders
from models.homogeneity.observations import Observations
from models.homogeneity.reading import READINGS, RUNS, compared, reading_of
from models.incidents import Rows


def describe(observations: Observations, rows: Rows, window_rows: Rows, **options: Any) -> dict[str, Any]:
    """One hotspot's homogeneity. `window_rows` are its category's rows in the window, its own included.

    >>> from models.incidents import Details, IncidentTable
    >>> details = [Details(offenders=[{"age": age}]) for age in (16, 20, 30, 45, 50)]
    >>> table = IncidentTable.of([1] * 5, [2] * 5, range(5), details=details)
    >>> found = describe(Observations(table, ["age", "hometown"]), np.arange(5), np.arange(5))
    >>> round(found["eoc"], 4), found["level"], found["missing"]
    (1.5219, '(1,2]', ['hometown'])
    """
    sets = np.zeros(len(rows), np.int64)
    return describe_all(observations, rows, sets, 1, window_rows, **options)[0]


def describe_all(
    observations: Observations,
    rows: Rows,
    sets: Rows,
    count: int,
    window_rows: Rows,
    *,
    personal: bool = False,
    seed: int = 0,
    runs: int = RUNS,
) -> list[dict[str, Any]]:
    """The homogeneity of `count` hotspots of one category. Offenders' ids are given only if `personal`."""
    figures = measured(observations, rows, sets, count, repeats=True).tolist()
    comparisons = compared(observations, rows, sets, count, window_rows, seed, runs).tolist()
    repeat_ids = repeat_offenders(observations, rows, sets) if personal else {}
    names = observations.names
    described: list[dict[str, Any]] = []
    for index, (*eoa, eoc, size, covered, repeats) in enumerate(figures):
        p, least, expected = comparisons[index]
        by_name = dict(zip(names, map(or_none, eoa), strict=True))
        described.append(
            {
                "eoa": by_name,
                "eoc": or_none(eoc),
                "missing": [name for name, bits in by_name.items() if bits is None],
                "level": level_name(eoc),
                "coverage": round(covered / (size or 1), 4),
                "reading": READINGS[reading_of(p, least)],
                "reading_p": or_none(p),
                "expected_eoc": round(expected, 4) if p == p else None,
                "repeat_offenders": int(repeats),
            }
        )
        if personal:
            described[-1]["repeat_offender_ids"] = list(repeat_ids.get(index, ()))
    return described
