"""How well scores match outcomes: overall, at each threshold, and for each group of people."""

import msgspec
import numpy as np

from models.risk.logistic import Floats, covariance, fit_logistic, log_losses
from models.risk.measures import Estimate, auc, brier, share
from models.risk.variables import Variable

SMALLEST_GROUP = 20  # below this, rates say little and could expose individuals
THRESHOLDS = np.arange(1, 20) / 20


class Bin(msgspec.Struct):
    rows: int
    predicted: float
    observed: Estimate | None


class Workload(msgspec.Struct):
    """What happens if everybody at or above `threshold` is flagged."""

    threshold: float
    flagged: int
    flagged_share: Estimate | None
    precision: Estimate | None  # of those flagged, the share who had the outcome
    false_positive_rate: Estimate | None  # of those without the outcome, the share flagged
    false_negative_rate: Estimate | None  # of those with it, the share not flagged


class Quality(msgspec.Struct):
    rows: int
    events: int
    predicted: float  # the mean score
    observed: Estimate | None  # the outcome's rate
    auc: Estimate | None
    brier: Estimate
    brier_of_base_rate: float  # what giving everybody the observed rate would score
    log_loss: float
    calibration_slope: Estimate | None  # 1 is right; below 1 the scores are too extreme
    calibration: list[Bin]
    at_threshold: Workload


class Group(msgspec.Struct):
    column: str
    value: str
    quality: Quality | None  # None for a group too small to report


def quality(p: Floats, y: Floats, threshold: float) -> Quality:
    clipped = np.clip(p, 1e-12, 1 - 1e-12)
    logit = np.log(clipped / (1 - clipped))
    return Quality(
        rows=len(y),
        events=int(y.sum()),
        predicted=float(p.mean()),
        observed=share(y.sum(), len(y)),
        auc=auc(p, y),
        brier=brier(p, y),
        brier_of_base_rate=float(y.var()),
        log_loss=float(log_losses(logit, y).mean()),
        calibration_slope=_slope(logit, y),
        calibration=_bins(p, y),
        at_threshold=workload(p, y, threshold),
    )


def workload(p: Floats, y: Floats, threshold: float) -> Workload:
    is_flagged = p >= threshold
    flagged, caught, events = int(is_flagged.sum()), y @ is_flagged, y.sum()
    return Workload(
        threshold=float(threshold),
        flagged=flagged,
        flagged_share=share(flagged, len(y)),
        precision=share(caught, flagged),
        false_positive_rate=share(flagged - caught, len(y) - events),
        false_negative_rate=share(events - caught, events),
    )


def workloads(p: Floats, y: Floats, threshold: float) -> list[Workload]:
    """Every 5 points up to the highest score, and the threshold in use."""
    return [workload(p, y, level) for level in np.union1d(THRESHOLDS[p.max() >= THRESHOLDS], [threshold])]


def by_group(variable: Variable, p: Floats, y: Floats, threshold: float) -> list[Group]:
    groups = []
    for code, value in [*enumerate(variable.labels), (-1, "(unknown)")]:
        if size := int((rows := variable.codes == code).sum()):
            found = quality(p[rows], y[rows], threshold) if size >= SMALLEST_GROUP else None
            groups.append(Group(variable.name, value, found))
    return groups


def _bins(p: Floats, y: Floats) -> list[Bin]:
    """Up to ten bins of equal size. Equal scores stay together."""
    count = int(np.clip(len(p) // (2 * SMALLEST_GROUP), 1, 10))
    bins = np.searchsorted(np.quantile(p, np.arange(1, count) / count), p)
    totals = zip(np.bincount(bins), np.bincount(bins, p), np.bincount(bins, y), strict=True)
    return [
        Bin(int(rows), float(total / rows), share(events, rows)) for rows, total, events in totals if rows
    ]


def _slope(logit: Floats, y: Floats) -> Estimate | None:
    if min(y.sum(), len(y) - y.sum()) < 5 or logit.std() < 1e-6:
        return None
    x = np.column_stack([np.ones(len(y)), logit - logit.mean()])
    fit = fit_logistic(x, y)
    return (
        None if fit.separated else Estimate.around(fit.beta[1], covariance(x, y, fit.beta, None)[1, 1] ** 0.5)
    )
