"""Follow-on lift: how much more happens at an alert's place in the next week than its history foretells."""

import numpy as np

from models.geometry import Floats, on_earth
from models.units import DAY
from nearwatch.backtest.past import Past, Told

RADIUS = 250.0
AHEAD = 7 * DAY
BEHIND = 365 * DAY
RESAMPLES = 2000


class FollowOn:
    def __init__(self, past: Past) -> None:
        records = past.records[np.lexsort((past.records["time"], past.records["category"]))]
        cuts = np.searchsorted(records["category"], np.arange(1, len(past.categories)))
        times, places = np.split(records["time"].copy(), cuts), on_earth(records["lon"], records["lat"])
        self._of = dict(zip(past.categories, zip(times, np.split(places, cuts), strict=True), strict=True))

    def counts(self, alerts: list[Told]) -> Floats:
        """For each alert: the incidents that followed it, and the number expected."""
        counts = np.zeros((len(alerts), 2))
        for row, (alert, at, *_) in zip(counts, alerts, strict=True):
            time, xyz = self._of[alert.category or ""]
            edges = np.searchsorted(time, [at - BEHIND, at - AHEAD, at, at + AHEAD], side="right")
            first, last, now, end = edges.tolist()
            gaps = xyz[first:end] - on_earth(alert.lon or 0.0, alert.lat or 0.0)
            near = np.einsum("ij,ij->i", gaps, gaps) <= RADIUS**2
            expected = (1 + near[: last - first].sum()) * (end - now) / max(last - first, 1)
            row[:] = near[now - first :].sum(), expected
        return counts


def lift(counts: Floats) -> float | None:
    """
    >>> lift(np.array([[3, 0.5], [0, 1.0]])), lift(np.zeros((0, 2)))
    (2.0, None)
    """
    observed, expected = counts.sum(axis=0).tolist()
    return round(observed / expected, 3) if expected else None


def lift_interval(counts: Floats, random: np.random.Generator) -> tuple[float, float] | None:
    """A 95% interval, from resampling the alerts. It takes ten, and something that followed them."""
    if (counts[:, 1] > 0).sum() < 10 or not counts[:, 0].any():
        return None
    totals = np.array(
        [counts[random.integers(len(counts), size=len(counts))].sum(0) for _ in range(RESAMPLES)]
    )
    totals = totals[totals[:, 1] > 0]
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975]).round(2).tolist()
    return low, high
