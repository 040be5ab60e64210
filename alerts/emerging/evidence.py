"""What an emerging-hotspot alert says."""

from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np

from alerts.scene import Scene
from models.emerging.budget import by_chance
from models.emerging.census import POINTS, Census
from models.emerging.flare import Case, Flare
from models.emerging.hours import by_hour, usual_hours
from models.emerging.scan import FlareScan
from models.geometry import on_earth, to_lon_lat
from models.homogeneity.observations import Observations
from models.homogeneity.reading import FEWEST_INCIDENTS
from models.homogeneity.summary import describe
from models.incidents import IncidentTable
from models.units import DAY, HOUR, SECOND, to_datetime

SHOWN = 100  # the most incidents that an alert lists: the newest
DECIMALS = 6
RUNS = 199  # random draws behind a reading. They give p to 0.005, and every update draws again.
READINGS = {
    "boost": " The known offenders are unusually alike, which suggests the same or linked people (boost).",
    "flag": " The known offenders are varied, which suggests a place that draws them (flag).",
}


class Witness:
    """Gathers the evidence for one jurisdiction's alerts."""

    def __init__(self, scene: Scene, scan: FlareScan) -> None:
        self._scene, self._scan = scene, scan
        self._nothing_known: dict[str, Any] = {}

    def evidence(self, flare: Flare, now: int) -> dict[str, Any]:
        finding, shown = flare.finding, flare.cases[-SHOWN:]
        end = to_datetime((finding.hour + 1) * HOUR, (shown[-1].local - shown[-1].time) // SECOND)
        until = end.isoformat()
        return {
            "observed": flare.observed,
            "expected": _figure(flare.expected),
            "ratio": _figure(flare.observed / flare.expected),
            "p": _figure(max(flare.p, 1e-12)),
            "by_chance_per_month": _figure(by_chance(finding.usual, finding.odds)),
            "radius": finding.radius,
            "days": finding.hours / 24,
            "centre": _degrees(finding.centre) if self._scene.table.space is on_earth else None,
            "until": until,
            "baseline_days": flare.census.history // 24,
            "incidents": [case.listing for case in shown],
            "series": _series(flare.census, end.toordinal(), until[10:]),
            **_hours(flare.events),
            "area": _commonest_area(flare.events),
            "homogeneity": self._homogeneity(flare, now),
        }

    def _homogeneity(self, flare: Flare, now: int) -> dict[str, Any]:
        scene, listed = self._scene, [case.row for case in flare.events]
        observations = scene.observations
        detailed = not scene.table.packed_details.keys().isdisjoint(listed)
        if detailed or any(attribute.is_column for attribute in observations.attributes):
            observations.update()
            window = rows = np.array(listed)
            if np.count_nonzero(observations.solved[rows]) >= FEWEST_INCIDENTS:
                start = (now // DAY - scene.settings.window) * DAY
                window = self._scan.current(flare.group, start, observations.solved)
            return describe(observations, rows, window, runs=RUNS)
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


def _degrees(point: tuple[float, float, float]) -> list[float]:
    return [round(float(degrees), DECIMALS) for degrees in to_lon_lat(np.array(point))]


def _figure(value: float) -> float:
    return float(f"{value:.2g}" if value < 10 else round(value))


def _series(census: Census, last_day: int, time_of_day: str) -> list[dict[str, Any]]:
    """Oldest first, and no further back than the history goes."""
    days, points = census.step // 24, -(-census.history // census.step)
    columns = _dates(last_day, days), census.observed_series, census.expected_series
    return [
        {"from": day + time_of_day, "days": days, "observed": observed, "expected": expected}
        for day, observed, expected in zip(*columns, strict=True)
    ][points - 1 :: -1]


@lru_cache(maxsize=16)
def _dates(last_day: int, days: int) -> list[str]:
    return [_date(last_day - back * days) for back in range(1, POINTS + 1)]


@lru_cache(maxsize=512)
def _date(day: int) -> str:
    return date.fromordinal(day).isoformat()


def _hours(events: list[Case]) -> dict[str, Any]:
    timed = [case for case in events if case.timed or case.length is not None]
    if not timed:
        return {"hours": None, "usual_hours": None}
    counts = by_hour(np.array([case.local for case in timed]), np.array([case.length or 0 for case in timed]))
    start, end, share = usual_hours(counts)
    return {
        "hours": (np.rint(counts * 100) / 100).tolist(),
        "usual_hours": {"from": start, "to": end, "share": round(share, 2)} if share else None,
    }


def _commonest_area(events: list[Case]) -> str | None:
    """Of equals, the first by name."""
    areas = [case.area for case in events if case.area is not None]
    return max(sorted(set(areas)), key=areas.count, default=None)
