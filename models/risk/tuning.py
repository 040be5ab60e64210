"""Choosing the penalty by cross-validation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.risk.design import Design, Penalty
from models.risk.logistic import Fit, Floats, fit_logistic, log_losses

FOLDS = 5
SIZES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10_000.0)
BENDS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10_000.0)
FIRST_GUESS = Penalty(10.0, 100.0)


class Trial(NamedTuple):
    loss: float
    penalty: Penalty
    fits: list[Fit]  # each made without one fold
    logit: Floats  # each row's, from the fit that did not see it


def assign_folds(y: Floats, people: NDArray[np.intp] | None, seed: int) -> NDArray[np.intp]:
    """A fold for each row. A person's rows share one, and each fold has its share of the outcome."""
    people = np.arange(len(y)) if people is None else people
    had_outcome = np.bincount(people, y) > 0
    order = np.lexsort((np.random.default_rng(seed).random(len(had_outcome)), had_outcome))
    return (np.argsort(order) % FOLDS)[people]


def choose_penalty(design: Design, folds: NDArray[np.intp], start: Fit) -> Trial:
    """Walk down the grid of penalties until no neighbour has a lower held-out log loss."""
    first = Fit(start.beta, start.information * (1 - 1 / FOLDS))
    best = _try(design, folds, FIRST_GUESS, [first] * FOLDS)
    tried = {FIRST_GUESS}
    axes = {"size": SIZES, "bends": BENDS} if design.rough.any() else {"size": SIZES}
    while True:
        before = best
        for axis, grid in axes.items():
            for direction in (1, -1):
                while 0 <= (place := grid.index(getattr(best.penalty, axis)) + direction) < len(grid):
                    penalty = best.penalty._replace(**{axis: grid[place]})
                    if penalty in tried:
                        break
                    tried.add(penalty)
                    trial = _try(design, folds, penalty, best.fits)
                    if trial.loss >= best.loss:
                        break
                    best = trial
        if best is before:
            return best


def _try(design: Design, folds: NDArray[np.intp], penalty: Penalty, starts: list[Fit]) -> Trial:
    x, y, ridge = design.x, design.y, design.ridge(penalty)
    fits = [
        fit_logistic(x, y, ridge, rows=folds != fold, start=start, tolerance=1e-2)
        for fold, start in enumerate(starts)
    ]
    logit = (x @ np.column_stack([fit.beta for fit in fits]))[np.arange(len(y)), folds]
    return Trial(float(log_losses(logit, y).sum()), penalty, fits, logit)
