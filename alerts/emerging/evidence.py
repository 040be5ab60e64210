"""What an emerging-hotspot alert says."""

from collections import Counter
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np

from alerts.scene import Scene
from models.emerging.budget import by_chance
from models.emerging.flare import Flare
from models.emerging.hours import by_hour, usual_hours
from models.geometry import Floats, on_earth, to_lon_lat
from models.homogeneity.observations import Observations
from models.homogeneity.summary import describe
from models.incidents import IncidentTable, Rows
from models.units import HOUR, NEVER, to_datetime

SHOWN = 100  # the most incidents that an alert lists: the newest
DECIMALS = 6
READINGS = {
    "boost": " The known offenders are unusually alike, which suggests the same or linked people (boost).",
    "flag": " The known offenders are varied, which suggests a place that draws them (flag).",
}


class Witness:
    """Gathers the evidence for one jurisdiction's alerts."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._nothing_known: dict[str, Any] = {}

    def evidence(self, flare: Flare) -> dict[str, Any]:
        table, finding = self._scene.table, flare.finding
        newest = self._scene.moment(flare.rows[-1])
        end = to_datetime((finding.hour + 1) * HOUR).astimezone(timezone(newest.utcoffset() or timedelta()))
        return {
            "observed": flare.observed,
            "expected": _figure(flare.expected),
            "ratio": _figure(flare.observed / flare.expected),
            "p": _figure(max(flare.p, 1e-12)),
            "by_chance_per_month": _figure(by_chance(finding.usual, finding.odds)),
            "radius": finding.radius,
            "days": finding.hours / 24,
            "centre": _degrees(finding.centre) if table.space is on_earth else None,
            "until": end.isoformat(),
            "baseline_days": int(flare.census["history"]) // 24,
            "incidents": self._scene.incidents(flare.rows[-SHOWN:]),
            "series": _series(flare, end),
            **_hours(table, flare),
            "area": _commonest_area(table, flare.events),
            "homogeneity": self._homogeneity(flare.events),
        }

    def _homogeneity(self, rows: Rows) -> dict[str, Any]:
        table, observations = self._scene.table, self._scene.observations
        detailed = any(row in table.packed_details for row in rows.tolist())
        if detailed or any(attribute.is_column for attribute in observations.attributes):
            window = self._scene.hotspots.window_rows(int(table.group[rows[0]]))
            # With a short window, the oldest incidents may have left it.
            inside = len(window) and table.time[rows[0]] >= table.time[window].min()
            return describe(observations, rows, window if inside else np.union1d(window, rows))
        if not self._nothing_known:
            blank, row = IncidentTable.of([0.0], [0.0], [0]), np.arange(1)
            self._nothing_known = describe(Observations(blank, observations.names), row, row)
        return dict(self._nothing_known)


def reason(category: str, evidence: dict[str, Any]) -> str:
    days = evidence["days"]
    period = f"{days:g} days" if days > 1 else f"{days * 24:g} hours"
    text = (
        f"{evidence['observed']} incidents of {category} within {evidence['radius']:g} m in {period}, where "
        f"{evidence['expected']:g} would be expected. In this category, chance gives as strong a cluster "
        f"anywhere in the jurisdiction {_how_often(evidence['by_chance_per_month'])}."
    )
    if hours := evidence["usual_hours"]:
        text += f" Most were between {hours['from']:02}:00 and {hours['to']:02}:00."
    return text + READINGS.get(evidence["homogeneity"]["reading"], "")


def _how_often(per_month: float) -> str:
    """
    >>> [_how_often(rate) for rate in (3, 1, 0.2, 0.01, 1e-9)]  # doctest: +NORMALIZE_WHITESPACE
    ['about 3 times a month', 'about once a month', 'about once in 5 months', 'about once in 8 years',
     'less than once in 100 years']
    """
    months = 1 / per_month
    if months >= 1200:
        return "less than once in 100 years"
    if months >= 24:
        return f"about once in {months / 12:.0f} years"
    if months >= 1.5:
        return f"about once in {months:.0f} months"
    return "about once a month" if months > 2 / 3 else f"about {per_month:.0f} times a month"


def _degrees(point: Floats) -> list[float]:
    return [round(float(degrees), DECIMALS) for degrees in to_lon_lat(point)]


def _figure(value: float) -> float:
    return float(f"{value:.2g}" if value < 10 else round(value))


def _series(flare: Flare, end: datetime) -> list[dict[str, Any]]:
    """Oldest first, and no further back than the history goes."""
    census = flare.census
    step, history = int(census["step"]), int(census["history"])
    points = enumerate(
        zip(census["observed_series"].tolist(), census["expected_series"].tolist(), strict=True)
    )
    return [
        {
            "from": (end - timedelta(hours=(back + 1) * step)).isoformat(),
            "days": step // 24,
            "observed": observed,
            "expected": round(expected, 3),
        }
        for back, (observed, expected) in points
        if back * step < history
    ][::-1]


def _hours(table: IncidentTable, flare: Flare) -> dict[str, Any]:
    end = table.rows["time_end"][flare.events]
    timed = np.array(flare.timed) | (end != NEVER)
    if not timed.any():
        return {"hours": None, "usual_hours": None}
    counts = by_hour(np.array(flare.local)[timed], (end - table.time[flare.events])[timed])
    usual = usual_hours(counts)
    return {
        "hours": counts.round(2).tolist(),
        "usual_hours": usual and {"from": usual.start, "to": usual.end, "share": usual.share},
    }


def _commonest_area(table: IncidentTable, rows: Rows) -> str | None:
    counts = Counter(table.areas[code] for code in table.rows["area"][rows].tolist() if code >= 0)
    return min(counts, key=lambda name: (-counts[name], name), default=None)
