"""A few products of two columns' effects, kept only if they predict held-out rows better."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.risk.design import Design
from models.risk.logistic import Fit, Floats, cross_product, log_losses
from models.risk.model import probabilities
from models.risk.tuning import Trial

STRONGEST = 16  # columns whose pairs are considered
MOST_PAIRS = 24
PENALTIES = (1.0, 3.0, 10.0, 30.0)


class Pairs(NamedTuple):
    columns: NDArray[np.intp]  # two places among the design's encodings for each pair
    weights: Floats
    beta: Floats  # the design's own coefficients, refitted beside the pairs
    logit: Floats  # held out


def find_pairs(design: Design, fit: Fit, trial: Trial, folds: NDArray[np.intp]) -> Pairs | None:
    """Within each fold the pairs are chosen and weighted afresh, so the held-out gain is an honest one."""
    if len(design.encodings) < 2:
        return None
    logits = np.empty((len(PENALTIES), len(folds)))
    for fold, own in enumerate(trial.fits):
        search, held = _Search(design, own.beta, folds != fold), folds == fold
        for logit, penalty in zip(logits, PENALTIES, strict=True):
            logit[held] = search.logit(*search.step(penalty))[held]
    gains = log_losses(trial.logit, design.y) - log_losses(logits, design.y)
    best = int(gains.sum(axis=1).argmax())
    # Pairs make a model harder to read, so the gain must exceed its standard error.
    if gains[best].sum() <= gains[best].std() * np.sqrt(len(folds)):
        return None
    return _Search(design, fit.beta, np.ones(len(folds), bool)).finish(PENALTIES[best], logits[best])


class _Search:
    """A second regression, on [1, each column's effect, products of effects], from the additive fit."""

    def __init__(self, design: Design, beta: Floats, rows: NDArray[np.bool_]) -> None:
        self.design, self.beta, self.base = design, design.spread(beta), design.x @ beta
        known = self.beta * ~design.marks
        parts = zip(design.encodings, design.places, strict=True)
        self.effects = np.array([(e.by_value @ known[place])[e.variable.codes] for e, place in parts])
        strongest = np.sort(np.argsort(-self.effects.std(axis=1))[:STRONGEST])
        self.pairs = strongest[np.column_stack(np.triu_indices(len(strongest), 1))]
        self.mains = 1 + len(self.effects)
        # Single precision takes half the time, and is ample for one step.
        x = np.empty((self.mains + len(self.pairs), len(rows)), np.float32)
        x[0], x[1 : self.mains] = 1, self.effects
        for product, (a, b) in zip(x[self.mains :], self.pairs, strict=True):
            np.multiply(x[1 + a], x[1 + b], out=product)
        self.x, p = x.T, probabilities(self.base)
        self.information = cross_product(self.x, (rows * p * (1 - p)).astype(np.float32))
        self.gradient = (rows * (design.y - p)).astype(np.float32) @ self.x

    def step(self, penalty: float) -> tuple[NDArray[np.intp], Floats]:
        """One Newton step with all pairs, then one with those that mattered most."""
        columns = np.arange(self.x.shape[1])
        change = self._solve(columns, penalty)
        importance = (np.abs(change) * np.sqrt(np.diag(self.information)))[self.mains :]
        columns = np.r_[: self.mains, self.mains + np.argsort(-importance)[:MOST_PAIRS]]
        return columns, self._solve(columns, penalty)

    def _solve(self, columns: NDArray[np.intp], penalty: float) -> Floats:
        ridge = np.where(columns < self.mains, 100.0, penalty)
        ridge[0] = 0
        return np.linalg.solve(
            self.information[np.ix_(columns, columns)] + np.diag(ridge), self.gradient[columns]
        )

    def logit(self, columns: NDArray[np.intp], change: Floats) -> Floats:
        spread = np.zeros(self.x.shape[1], np.float32)  # quicker than copying the columns out
        spread[columns] = change
        return self.base + self.x @ spread

    def finish(self, penalty: float, held_out: Floats) -> Pairs:
        columns, change = self.step(penalty)
        pairs, weights = self.pairs[columns[self.mains :] - self.mains], change[self.mains :]
        scales = np.clip(1 + change[1 : self.mains], 0.5, 2)
        # A pair may weaken a risk factor, but must not turn it into a protective one for anybody seen.
        bend = np.zeros_like(self.effects)
        for (a, b), weight in zip(pairs, weights, strict=True):
            bend[a] += weight * self.effects[b] / scales[a]
            bend[b] += weight * self.effects[a] / scales[b]
        restraint = max(1.0, -bend.min())
        scales, weights = 1 + (scales - 1) / restraint, weights / restraint

        beta = self.beta.copy()
        for scale, place in zip(scales, self.design.places, strict=True):
            beta[place] *= np.where(self.design.marks[place], 1, scale)
        logit = self.design.x @ beta[self.design.used] + self.x[:, columns[self.mains :]] @ weights
        for _ in range(5):  # the intercept that makes the mean score the outcome's rate
            p = probabilities(logit)
            shift = (self.design.y - p).sum() / (p @ (1 - p))
            logit, beta[0] = logit + shift, beta[0] + shift
        return Pairs(pairs, weights / scales[pairs].prod(axis=1), beta, held_out)
