"""How well scores match outcomes: overall, at each threshold, and for each group of people."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.risk.logistic import Floats, covariance, fit_logistic, log_losses
from models.risk.measures import Estimate, auc, brier, share
from models.risk.variables import Variable

SMALLEST_GROUP = 20  # people; below this, rates say little and could expose individuals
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


class Sample:
    """Scores and outcomes, with each row's person.

    Intervals are as wide as if all of a person's rows said the same, which errs on the safe side.
    """

    def __init__(self, p: Floats, y: Floats, people: NDArray[np.intp] | None = None) -> None:
        self.p, self.y = p, y
        self.people = np.arange(len(y)) if people is None else people
        rows = np.bincount(self.people)
        self.headcount, self.repeats = np.count_nonzero(rows), float(rows @ rows / len(y))

    def quality(self, threshold: float) -> Quality:
        p, y = self.p, self.y
        clipped = np.clip(p, 1e-12, 1 - 1e-12)
        logit = np.log(clipped / (1 - clipped))
        return Quality(
            rows=len(y),
            events=int(y.sum()),
            predicted=float(p.mean()),
            observed=share(y.sum(), len(y), self.repeats),
            auc=auc(p, y, self.repeats),
            brier=brier(p, y, self.repeats),
            brier_of_base_rate=float(y.var()),
            log_loss=float(log_losses(logit, y).mean()),
            calibration_slope=self._slope(logit),
            calibration=self._bins(),
            at_threshold=self.workload(threshold),
        )

    def workload(self, threshold: float) -> Workload:
        is_flagged, rows = self.p >= threshold, len(self.y)
        flagged, caught, events = int(is_flagged.sum()), float(self.y @ is_flagged), self.y.sum()
        return Workload(
            threshold=float(threshold),
            flagged=flagged,
            flagged_share=share(flagged, rows, self.repeats),
            precision=share(caught, flagged, self.repeats),
            false_positive_rate=share(flagged - caught, rows - events, self.repeats),
            false_negative_rate=share(events - caught, events, self.repeats),
        )

    def workloads(self, threshold: float) -> list[Workload]:
        """Every 5 points up to the highest score, and the threshold in use."""
        return list(map(self.workload, np.union1d(THRESHOLDS[self.p.max() >= THRESHOLDS], [threshold])))

    def by_group(self, variable: Variable, threshold: float) -> list[Group]:
        groups = []
        for code, value in [*enumerate(variable.labels), (-1, "(unknown)")]:
            if (rows := variable.codes == code).any():
                own = Sample(self.p[rows], self.y[rows], self.people[rows])
                found = own.quality(threshold) if own.headcount >= SMALLEST_GROUP else None
                groups.append(Group(variable.name, value, found))
        return groups

    def _bins(self) -> list[Bin]:
        """Up to ten bins of equal size. Equal scores stay together."""
        count = int(np.clip(self.headcount // (2 * SMALLEST_GROUP), 1, 10))
        bins = np.searchsorted(np.quantile(self.p, np.arange(1, count) / count), self.p)
        totals = zip(np.bincount(bins), np.bincount(bins, self.p), np.bincount(bins, self.y), strict=True)
        return [
            Bin(int(n), float(total / n), share(events, n, self.repeats)) for n, total, events in totals if n
        ]

    def _slope(self, logit: Floats) -> Estimate | None:
        y = self.y
        if min(y.sum(), len(y) - y.sum()) < 5 or logit.std() < 1e-6:
            return None
        x = np.column_stack([np.ones(len(y)), logit - logit.mean()])
        if (fit := fit_logistic(x, y)).separated:
            return None
        return Estimate.around(fit.beta[1], np.sqrt(covariance(x, y, fit.beta, None)[1, 1] * self.repeats))
