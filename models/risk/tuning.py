"""Choosing the penalty by cross-validation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.risk.design import Design, Penalty
from models.risk.logistic import Fit, Floats, fit_logistic, log_losses

FOLDS = 5
SIZES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10_000.0)
BENDS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10_000.0)
FIRST_GUESS = Penalty(10.0, 100.0)
LEAST_LENIENCY = 0.3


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


def leniency(design: Design, beta: Floats) -> Floats:
    """What to divide each coefficient's penalty by: columns that mattered in a first fit get less."""
    full, spread = design.spread(beta), np.ones(len(design.used))
    sizes = [
        encoding.variable.counts() @ (encoding.by_value @ full[place]) ** 2
        for encoding, place in zip(design.encodings, design.places, strict=True)
    ]
    for size, place in zip(sizes, design.places, strict=True):
        spread[place] = LEAST_LENIENCY + (1 - LEAST_LENIENCY) * size / (np.mean(sizes) or 1)
    return spread[design.used]


def choose_penalty(design: Design, folds: NDArray[np.intp], start: Fit) -> Trial:
    """Walk down the grid of penalties until no neighbour has a lower held-out log loss."""
    x, y = design.x.astype(np.float32), design.y  # half the time; ample for comparing penalties

    def attempt(penalty: Penalty, starts: list[Fit], lenient: Sequence[Floats | float]) -> Trial:
        ridge = design.ridge(penalty)
        fits = [
            fit_logistic(x, y, ridge / lenient[fold], rows=folds != fold, start=starts[fold], tolerance=1e-2)
            for fold in range(FOLDS)
        ]
        betas = np.column_stack([fit.beta for fit in fits]).astype(x.dtype)
        logit = (x @ betas)[np.arange(len(y)), folds].astype(float)
        return Trial(float(log_losses(logit, y).sum()), penalty, fits, logit)

    guess = Fit(start.beta, start.information * (1 - 1 / FOLDS))
    first = attempt(FIRST_GUESS, [guess] * FOLDS, [1.0] * FOLDS).fits
    # Each fold judges for itself which columns matter, or the held-out rows would have had a say.
    lenient = [leniency(design, fit.beta) for fit in first]
    best = attempt(FIRST_GUESS, first, lenient)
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
                    trial = attempt(penalty, best.fits, lenient)
                    if trial.loss >= best.loss:
                        break
                    best = trial
        if best is before:
            return best
