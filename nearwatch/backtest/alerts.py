"""How the emerging-hotspot rule would have done on history."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

import msgspec
import numpy as np
from msgspec.structs import replace

from alerts.emerging.settings import EmergingSettings
from models.emerging.city import LEARNING
from models.errors import InputError
from models.units import DAY, HOUR, to_datetime
from nearwatch.backtest.lift import AHEAD, FollowOn, lift, lift_interval
from nearwatch.backtest.past import Past, Told, released
from nearwatch.backtest.planted import Planting

WARM_UP = 120 * DAY
STRAY_GAP, STRAY_SHARE = 30 * DAY, 0.01  # a few incidents this far from the rest do not lengthen the history
BUDGETS = (1 / 3, 1, 3)  # the trade-off is shown at these multiples of the false-alert budget
MOST_RUNS = 1000


class Score(msgspec.Struct, kw_only=True):
    false_alerts: float  # the budget, a month
    category: str | None = None  # None: all of them
    alerts: int
    per_week: float
    shuffled: float | None  # the mean number of alerts on shuffled times
    shuffled_per_week: float | None
    shuffled_share: float | None  # of `alerts`
    followed: int  # incidents near the alerts in the week after each
    expected: float
    lift: float | None
    lift_interval: tuple[float, float] | None = None
    planted: int
    planted_flagged: float | None  # the share flagged by their fifth incident


class AlertScores(msgspec.Struct):
    start: datetime
    end: datetime
    weeks: float
    total: Score
    categories: list[Score]
    tradeoff: list[Score]


def scored_period(past: Past) -> tuple[int, int] | None:
    """From day 120, or half way if that is sooner, to a week before the end. None if that is too short."""
    time = np.sort(released(past.records))
    gaps, strays = np.flatnonzero(np.diff(time) > STRAY_GAP) + 1, STRAY_SHARE * len(time)
    first = int(time[gaps[gaps <= strays].max(initial=0)])
    last = int(time[gaps[len(time) - gaps <= strays].min(initial=len(time)) - 1])
    start = first + max(min(WARM_UP, (last - first) // 2), LEARNING * HOUR)
    return (start, last - AHEAD) if last - AHEAD - start >= AHEAD else None


def score_alerts(
    past: Past,
    settings: EmergingSettings,
    period: tuple[int, int],
    shuffles: int,
    plantings: int,
    seed: int,
    progress: Callable[[int], None],
) -> AlertScores:
    """Run the rule on history, on shuffled copies of it and on copies with planted series."""
    if not (0 <= shuffles <= MOST_RUNS and 0 <= plantings <= MOST_RUNS):
        raise InputError(f"the numbers of shuffles and plantings are from 0 to {MOST_RUNS:,}")
    start, end = period
    weeks = (end - start) / (7 * DAY)
    shuffling, planting, resampling = np.random.default_rng(seed).spawn(3)
    budgets = [replace(settings, false_alerts=settings.false_alerts * multiple) for multiple in BUDGETS]

    def run(history: Past) -> list[list[Told]]:
        told = history.runner()(budgets)
        progress(1)
        return told

    def raised(told: list[Told]) -> list[Told]:
        return [one for one in told if one.first and start <= one.time <= end]

    real, follow_on = list(map(raised, run(past))), FollowOn(past)
    by_chance: list[Counter[str | None]] = [Counter() for _ in budgets]
    for _ in range(shuffles):
        for count, told in zip(by_chance, run(past.shuffled(shuffling)), strict=True):
            count.update(one.alert.category for one in raised(told))
    planted: Counter[str] = Counter()
    flagged: list[Counter[str]] = [Counter() for _ in budgets]
    for _ in range(plantings):
        plot = Planting(past, start, end, planting)
        planted += plot.planted
        for caught, told in zip(flagged, run(plot.past), strict=True):
            caught += plot.flagged(told)

    def score(budget: int, category: str | None = None) -> Score:
        names = past.categories if category is None else [category]
        counts = follow_on.counts([one for one in real[budget] if category in (None, one.alert.category)])
        shuffled = sum(by_chance[budget][name] for name in names) / shuffles if shuffles else None
        series = sum(planted[name] for name in names)
        return Score(
            false_alerts=float(f"{budgets[budget].false_alerts:.6g}"),
            category=category,
            alerts=len(counts),
            per_week=round(len(counts) / weeks, 3),
            shuffled=_share(shuffled, 1),
            shuffled_per_week=_share(shuffled, weeks),
            shuffled_share=_share(shuffled, len(counts)),
            followed=int(counts[:, 0].sum()),
            expected=round(float(counts[:, 1].sum()), 2),
            lift=lift(counts),
            lift_interval=lift_interval(counts, resampling),
            planted=series,
            planted_flagged=_share(sum(flagged[budget][name] for name in names), series),
        )

    tradeoff, own = list(map(score, range(len(budgets)))), BUDGETS.index(1)
    present = sorted(past.categories[code] for code in np.unique(past.records["category"]).tolist())
    categories = [score(own, category) for category in present]
    return AlertScores(
        to_datetime(start), to_datetime(end), round(weeks, 1), tradeoff[own], categories, tradeoff
    )


def _share(part: float | None, whole: float) -> float | None:
    return round(part / whole, 3) if part is not None and whole else None
