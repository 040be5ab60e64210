"""Did it work? Before and after in an area, against a control, with displacement to the surroundings."""

import math
from typing import Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.errors import InputError

Times = NDArray[np.int64]

FEWEST_IN_CONTROL = 10  # incidents in each period
BLOCKS = 3  # each period is cut into this many, to see how much counts vary with no cause
UNUSUAL = 1.28  # standard errors; a period this far above the usual is a high that may have prompted action


class Periods(NamedTuple):
    """Before is the `length` up to `start`, and after the same from it. Earlier history begins at `first`."""

    first: int
    start: int
    length: int

    def tally(self, times: Times) -> tuple[int, int, int]:
        edges = [self.first, self.start - self.length, self.start, self.start + self.length]
        earlier, before, after = np.diff(np.searchsorted(times, edges)).tolist()
        return earlier, before, after


class Change(msgspec.Struct):
    """`effect` is incidents after, less those expected; negative is a fall. Its interval is at 95%."""

    before: int
    after: int
    expected: float
    effect: float
    low: float
    high: float
    p: float


class Impact(msgspec.Struct):
    verdict: Literal["fall", "rise", "unclear", "regression_to_the_mean"]
    area: Change
    surroundings: Change
    total: Change  # the weighted displacement difference
    against_usual: Change | None  # the area against its long-run share; None without enough history
    unusually_high: bool | None  # whether the period before was; None without enough history
    control: dict[str, int]
    dispersion: float  # how many times the Poisson variance the counts show


class _Estimate(NamedTuple):
    before: int
    after: int
    expected: float
    variance: float  # were the counts Poisson


def judge(area: Times, ring: Times, control: Times, control_ring: Times | None, periods: Periods) -> Impact:
    """Compare the sorted times of incidents in an area and its surroundings with those of a control.

    Each place is expected to change by the same ratio as its control. Where the two start level and the
    control stays flat, that is the plain difference of differences.
    """
    _, before, after = periods.tally(control)
    if min(before, after) < FEWEST_IN_CONTROL:
        raise InputError(
            f"the control has {before} incidents before and {after} after, and needs {FEWEST_IN_CONTROL} in "
            "each; choose a larger control or longer periods"
        )
    earlier, own_before, own_after = periods.tally(area)
    if not own_before + own_after:
        raise InputError("the area has no incidents in either period; check its place and the date")
    dispersion, freedom = _dispersion(area, control, periods)
    inner = _estimate(own_before, own_after, before, after)
    if control_ring is not None and min(periods.tally(control_ring)[1:]) >= FEWEST_IN_CONTROL:
        outer = _estimate(*periods.tally(ring)[1:], *periods.tally(control_ring)[1:])
        whole = _Estimate(*(a + b for a, b in zip(inner, outer, strict=True)))  # type: ignore[arg-type]
    else:
        outer = _estimate(*periods.tally(ring)[1:], before, after)
        whole = _estimate(inner.before + outer.before, inner.after + outer.after, before, after)
    result = Impact(
        "unclear",
        _change(inner, dispersion, freedom),
        _change(outer, *_dispersion(ring, control, periods)),
        _change(whole, *_dispersion(np.sort(np.append(area, ring)), control, periods)),
        None,
        None,
        {"before": before, "after": after},
        dispersion,
    )
    control_earlier = periods.tally(control)[0]
    if periods.start - periods.first >= 1.5 * periods.length and control_earlier >= FEWEST_IN_CONTROL:
        result.against_usual = _change(
            _estimate(earlier, own_after, control_earlier, after), dispersion, freedom
        )
        rise = _estimate(earlier, own_before, control_earlier, before)
        result.unusually_high = rise.after - rise.expected > UNUSUAL * math.sqrt(rise.variance)
    if result.unusually_high and result.against_usual and result.area.effect < 0 <= result.against_usual.high:
        result.verdict = "regression_to_the_mean"
    elif result.area.high < 0 or result.area.low > 0:
        result.verdict = "fall" if result.area.effect < 0 else "rise"
    return result


def _estimate(before: int, after: int, control_before: int, control_after: int) -> _Estimate:
    ratio = control_after / control_before
    expected = before * ratio
    variance = after + ratio**2 * before + expected**2 * (1 / control_before + 1 / control_after)
    return _Estimate(before, after, expected, max(variance, 1))


def _change(estimate: _Estimate, dispersion: float, freedom: int) -> Change:
    from scipy.special import stdtr, stdtrit

    effect, error = estimate.after - estimate.expected, math.sqrt(estimate.variance * dispersion)
    margin, p = float(stdtrit(freedom, 0.975)) * error, 2 * float(stdtr(freedom, -abs(effect) / error))
    return Change(*estimate[:3], effect, effect - margin, effect + margin, p)


def _dispersion(area: Times, control: Times, periods: Periods) -> tuple[float, int]:
    """Pearson's dispersion of the area's share over blocks of time, and its degrees of freedom.

    Near repeats come in runs, so counts vary more than Poisson ones, and plain intervals are too narrow.
    """
    block = periods.length // BLOCKS
    back = min((periods.start - periods.first) // block, 12 * BLOCKS)
    edges = periods.start + block * np.arange(-back, BLOCKS + 1)
    own, other = (np.diff(np.searchsorted(times, edges)) for times in (area, control))
    chi_square, freedom = 0.0, 0
    # Before and after each have their own share, so that a real effect is not taken for noise.
    for part in (slice(0, back), slice(back, None)):
        total = (own + other)[part]
        hits, total = own[part][total > 0], total[total > 0]
        if 0 < (share := hits.sum() / max(total.sum(), 1)) < 1:
            chi_square += float(((hits - share * total) ** 2 / (share * (1 - share) * total)).sum())
            freedom += len(total) - 1
    return (max(chi_square / freedom, 1.0), freedom) if freedom else (1.0, 1000)
