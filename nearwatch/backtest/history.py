"""`backtest`: what the alerts and the watch zones would have been worth on a history of incidents."""

from collections.abc import Callable
from datetime import tzinfo
from typing import Any, Literal, Unpack

import msgspec

from models.incidents import IncidentTable
from models.units import NEVER
from nearwatch.backtest.alerts import AlertScores, score_alerts, scored_period
from nearwatch.backtest.past import Past
from nearwatch.backtest.zones import ZoneScores, backtest_zones
from nearwatch.inputs import ReadOptions, as_inputs
from nearwatch.settings import Settings

SHUFFLES = 10
PLANTINGS = 5


class Backtest(msgspec.Struct):
    incidents: int
    released_at: Literal["reported", "time"]
    notes: list[str]
    alerts: AlertScores | None  # None when the history is too short; a note says so
    zones: list[ZoneScores]


def run_backtest(
    data: Any,
    *,
    false_alerts: float | None = None,
    shuffles: int = SHUFFLES,
    plantings: int = PLANTINGS,
    share: float | None = None,
    cell: float | None = None,
    area: float | None = None,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Backtest:
    """Replay incidents with no look-ahead, and score the emerging-hotspot alerts and the watch zones.

    `data` is a path or several, a data frame or a dict of columns. `false_alerts` is the budget a month.
    `share`, `cell` (m) and `area` (km2) describe the watch zones.
    """
    inputs = as_inputs(data, overrides(false_alerts, share, cell, area), **options)
    return backtest_table(inputs.table, inputs.settings, inputs.zone, shuffles, plantings, seed)


def overrides(
    false_alerts: float | None, share: float | None, cell: float | None, area: float | None
) -> dict[str, float | None]:
    zones = {"flows.zones.share": share, "flows.zones.cell": cell, "flows.zones.area": area}
    return {"emerging.false_alerts": false_alerts, **zones}


def backtest_table(
    table: IncidentTable,
    settings: Settings,
    zone: tzinfo | None = None,
    shuffles: int = SHUFFLES,
    plantings: int = PLANTINGS,
    seed: int = 0,
    progress: Callable[[int], None] = lambda done: None,
) -> Backtest:
    """`progress` hears of 2 + `shuffles` + `plantings` units of work."""
    past, notes = Past.of(table, zone), []
    count, unreported = len(past.records), int((past.records["reported"] == NEVER).sum())
    if unreported:
        which = (
            "No incident has a" if unreported == count else f"{unreported:,} of {count:,} incidents have no"
        )
        notes.append(
            f"{which} `reported` time, so each is taken as known when it happened. "
            "Where reports come late, live results will be worse than these."
        )
    alerts = None
    if period := scored_period(past):
        alerts = score_alerts(past, settings.emerging, period, shuffles, plantings, seed, progress)
    else:
        notes.append("Alerts are not scored: that takes at least 42 days of history, and 240 is better.")
    zones = backtest_zones(table, settings.flows.zones, zone=zone)
    progress(1)
    return Backtest(count, "time" if unreported == count else "reported", notes, alerts, zones)
