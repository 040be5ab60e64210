"""Logistic regression by Levenberg-Marquardt steps."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.risk.model import probabilities

Floats = NDArray[Any]

MOST_STEPS = 200
BLOCK = 4096  # rows weighted at a time, so that no second copy of the design is made


class Fit(NamedTuple):
    beta: Floats
    information: Floats  # X'WX, without the penalty
    separated: bool = False  # the likelihood has no maximum: some coefficient runs off to infinity


def fit_logistic(
    x: Floats,
    y: Floats,
    penalty: Floats | None = None,
    *,
    rows: NDArray[np.bool_] | None = None,
    start: Fit | None = None,
    firth: bool = False,
    tolerance: float = 1e-12,
) -> Fit:
    """Maximise the log-likelihood of `rows`, less sum(penalty * beta**2) / 2.

    Each step solves (H + damping * diag H) step = gradient. Damping falls after a step that gains
    and rises after one that does not, which moves between Newton's method and gradient ascent.
    With `firth`, Jeffreys' prior is added, which has a finite maximum even under separation.

    >>> x = np.array([[1.0, 0]] * 4 + [[1.0, 1]] * 4)
    >>> np.exp(fit_logistic(x, np.array([1.0, 0, 0, 0, 1, 1, 1, 0])).beta).round(4)  # odds, odds ratio
    array([0.3333, 9.    ])
    """
    ridge = np.zeros(x.shape[1]) if penalty is None else penalty
    weight = np.ones(len(y)) if rows is None else rows.astype(float)

    def evaluate(beta: Floats) -> tuple[float, Floats]:
        logit = (x @ beta.astype(x.dtype, copy=False)).astype(float, copy=False)
        p = probabilities(logit)
        value = -weight @ log_losses(logit, y) - ridge @ beta**2 / 2
        if firth:
            value += np.linalg.slogdet(cross_product(x, weight * p * (1 - p)))[1] / 2
        return float(value), p

    beta = np.zeros(x.shape[1]) if start is None else start.beta
    value, p = evaluate(beta)
    information = cross_product(x, weight * p * (1 - p)) if start is None else start.information
    damping, last_gain = 1e-6, np.inf
    for _ in range(MOST_STEPS):
        residual = weight * (y - p)
        if firth:
            variance = weight * p * (1 - p)
            leverage = variance * np.einsum("ij,ij->i", x @ np.linalg.inv(cross_product(x, variance)), x)
            # The prior acts as `leverage` more of each row, half of it with either outcome.
            residual += leverage * (0.5 - p)
            information = cross_product(x, variance * (1 + leverage.clip(0, 1)))
        gradient = residual.astype(x.dtype, copy=False) @ x - ridge * beta
        step = _step(information, ridge, gradient, 0)
        # The Hessian is most of a step's cost, so it is kept for as long as it gives fast progress.
        if not firth and step @ gradient > last_gain / 20:
            information = cross_product(x, weight * p * (1 - p))
            step = _step(information, ridge, gradient, 0)
        last_gain = float(step @ gradient)
        # With nearly dependent columns, rounding hides the last gains and only the damping grows.
        if last_gain < tolerance or (last_gain < 1e-6 and damping > 1e3):
            # Under separation the likelihood levels off while the log-odds keep moving by about 1 a step.
            separated = penalty is None and not firth and np.abs(x @ step).max() > 0.1
            return Fit(beta + step, information, bool(separated))
        while damping < 1e12:
            trial = beta + _step(information, ridge, gradient, damping)
            trial_value, trial_p = evaluate(trial)
            if trial_value >= value - 1e-13 * abs(value):
                beta, value, p, damping = trial, trial_value, trial_p, damping / 10
                break
            damping = max(damping * 10, 1e-3)
    if penalty is None and not firth:
        return Fit(beta, information, separated=True)
    raise InputError("The fit did not converge. Try a penalty, or fewer columns.")


def _step(information: Floats, ridge: Floats, gradient: Floats, damping: float) -> Floats:
    diagonal = np.diag(information) + ridge
    return np.linalg.solve(information + np.diag(ridge + (damping + 1e-14) * diagonal + 1e-300), gradient)


def cross_product(x: Floats, weight: Floats) -> Floats:
    """X' diag(weight) X."""
    total = np.zeros((x.shape[1], x.shape[1]))
    for first in range(0, len(x), BLOCK):
        block = x[first : first + BLOCK] * np.sqrt(weight[first : first + BLOCK, None], dtype=x.dtype)
        total += block.T @ block
    return total


def log_losses(logit: Floats, y: Floats) -> Floats:
    return np.log1p(np.exp(-np.abs(logit))) + np.maximum(logit, 0) - y * logit


def covariance(
    x: Floats, y: Floats, beta: Floats, penalty: Floats | None, people: NDArray[np.intp] | None = None
) -> Floats:
    """The coefficients' covariance. With several rows a person, it is the sandwich clustered by person."""
    p = probabilities(x @ beta)
    ridge = np.diag(np.zeros(len(beta)) if penalty is None else penalty)
    inverse = np.linalg.inv(cross_product(x, p * (1 - p)) + ridge)
    if people is None:
        return inverse
    totals = np.column_stack([np.bincount(people, column * (y - p)) for column in x.T])
    return inverse @ (totals.T @ totals + ridge) @ inverse


def independent_columns(gram: Floats) -> NDArray[np.bool_]:
    """Which columns of X are not a combination of those before them, given X'X."""
    rest, size, kept = gram.copy(), np.diag(gram), np.zeros(len(gram), bool)
    for j in range(len(kept)):
        if rest[j, j] > 1e-7 * size[j] and size[j] > 1e-12:
            kept[j] = True
            rest[j:, j:] -= np.outer(rest[j:, j], rest[j, j:]) / rest[j, j]
    return kept
