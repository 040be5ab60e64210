"""How well watch zones would have done, day by day, beside plain ways of choosing the same area."""

from datetime import tzinfo
from typing import Any

import msgspec
import numpy as np

from alerts.flows.settings import ZoneSettings
from models.geometry import Floats
from models.incidents import IncidentTable, Rows
from models.nearrepeat.cells import Ints
from models.nearrepeat.zones import RECENT_DAYS, Territory
from models.units import DAY, SECOND, to_datetime

REFIT_DAYS = 28
METHODS = (
    "watch zones",
    "all past counts",
    "smoothed counts",
    f"last {RECENT_DAYS} days",
    "all past counts, squares placed freely",  # shows how much of a gain is only from leaving the fixed grid
)
ZONE_COLUMNS = ("Category", "Incidents", "Method", "Hit rate", "PAI", "PEI")


class MethodScore(msgspec.Struct):
    method: str
    hits: int
    hit_rate: float
    pai: float  # the hit rate over the share of the area
    pei: float  # hits over those of the grid cells that hindsight would have chosen each day


class ZoneScores(msgspec.Struct):
    category: str
    incidents: int  # on the scored days
    days: int
    area_km2: float
    share: float
    methods: list[MethodScore] = []
    note: str | None = None  # why there are no scores


def backtest_zones(
    table: IncidentTable,
    settings: ZoneSettings | None = None,
    start: int | None = None,
    zone: tzinfo | None = None,
) -> list[ZoneScores]:
    """Score each local day from the one that holds the time `start`; by default, the second half.

    A day's zones rest only on incidents reported before it began.
    """
    settings, rows = settings or ZoneSettings(), np.flatnonzero(table.alive)
    if not len(rows):
        return []
    days = table.local_time(rows, zone) // DAY
    last = int(days.max())
    if start is None:
        early = np.percentile(days, 0.1, method="lower")  # a mistyped year must not move the middle
        first = (int(early) + last + 1) // 2
    else:
        offset = to_datetime(start).astimezone(zone).utcoffset() if zone else None
        nearest = rows[np.abs(table.time[rows] - start).argmin()]
        seconds = int(table.rows["offset"][nearest] if offset is None else offset.total_seconds())
        first = (start + seconds * SECOND) // DAY
    territory = Territory(table, settings.share, settings.cell, settings.area, zone, until=first)

    results = []
    for group in np.unique(table.group[rows]).tolist():
        incidents = int(((table.group[rows] == group) & (days >= first)).sum())
        scores = ZoneScores(
            table.groups[group], incidents, max(0, last + 1 - first), territory.area, territory.share
        )
        members = territory.members(group)
        scores.note = territory.shortfall(members, first)
        if not (scores.note or (territory.day[members] >= first).any()):
            scores.note = "no incidents on the scored days"
        if not scores.note:
            hits, best = _hits(territory, members, first)
            scores.methods = [
                MethodScore(method, hit, hit / incidents, hit / incidents / territory.share, hit / best)
                for method, hit in zip(METHODS, hits, strict=True)
            ]
        results.append(scores)
    return sorted(results, key=lambda scores: (-scores.incidents, scores.category))


def _hits(territory: Territory, members: Rows, first: int) -> tuple[list[int], int]:
    """Each method's hits, and the most that any choice of cells could have had."""
    forecaster, squares = territory.forecaster(members), territory.squares
    days, known = territory.day[members], territory.known[members]
    counts_alone = np.zeros_like(forecaster.mixture)
    counts_alone[:3:2, 0] = 1, 1e-3  # smoothed counts break ties, here and below
    hits, best, refit = np.zeros(len(METHODS), np.int64), 0, first
    for day in np.unique(days[days >= first]).tolist():
        forecaster.advance(day)
        if day >= refit:
            forecaster.fit()
            refit = day + REFIT_DAYS
        today = days == day
        cells, parts = forecaster.cell[today], forecaster.part[today]
        smoothed = forecaster.smooth[0, 0] + forecaster.smooth[1, 0]
        lately = forecaster.cell[(known < day) & (days >= day - RECENT_DAYS)]
        recent = np.bincount(lately, minlength=len(smoothed))
        hits += [
            forecaster.squares(squares).taken[cells, parts].sum(),
            _in_top(forecaster.counts[0] + 1e-6 * smoothed, squares, cells),
            _in_top(smoothed, squares, cells),
            _in_top(recent + 1e-6 * smoothed, squares, cells),
            forecaster.squares(squares, counts_alone).taken[cells, parts].sum(),
        ]
        best += int(np.sort(np.unique(cells, return_counts=True)[1])[-squares:].sum())
    return hits.tolist(), best


def _in_top(scores: Floats, count: int, cells: Ints) -> int:
    """How many of the cells are among the `count` that score highest, and above zero."""
    cut = np.partition(scores, -count - 1)[-count - 1] if count < len(scores) else 0
    return int((scores[cells] > cut).sum())


def zone_rows(results: list[ZoneScores]) -> list[list[Any]]:
    """The rows of a table under `ZONE_COLUMNS`."""
    rows: list[list[Any]] = []
    for scores in results:
        lines: list[list[Any]] = [
            [m.method, f"{m.hit_rate:.1%}", round(m.pai, 2), round(m.pei, 3)] for m in scores.methods
        ]
        for at, line in enumerate(lines or [[scores.note, None, None, None]]):
            rows.append([*(("", "") if at else (scores.category, scores.incidents)), *line])
    return rows
