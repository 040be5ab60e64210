"""From a variable to columns of the design matrix, and from their coefficients back to a readable term."""

from typing import Literal

import numpy as np

from models.risk.logistic import Floats
from models.risk.terms import CategoryTerm, NumberTerm, Term
from models.risk.variables import Variable

Shape = Literal["spline", "bins", "linear"]

MOST_KNOTS = 12
MOST_BINS = 6
MOST_LEVELS = 200
# A penalised model learns little from rarer values, and would carry them, names perhaps, in its file.
RARE = 5


class Encoding:
    """A basis over a variable's values. Centred, so that an unknown value, all zeros, is a typical one.

    If the variable has unknown values, a last column marks them.
    """

    def __init__(self, variable: Variable, basis: Floats, known: Floats, rough: list[bool]) -> None:
        counts = variable.counts()[:-1] * known
        self.variable = variable
        self.centre = counts @ basis / counts.sum()
        self.by_value = np.vstack([(basis - self.centre) * known[:, None], np.zeros(len(rough))])
        self.marks_unknown = bool(counts.sum() < len(variable.codes))
        if self.marks_unknown:
            self.by_value = np.column_stack([self.by_value, np.append(1 - known, 1)])
        self.rough = rough + [False] * self.marks_unknown  # columns that bend a curve have their own penalty

    def term(self, beta: Floats) -> Term:
        raise NotImplementedError

    def reference(self) -> Floats:
        """The basis at the value from which the coefficient table measures the others."""
        raise NotImplementedError

    def contrasts(self) -> dict[str, Floats]:
        """The rows of the coefficient table: each is a combination of the basis's coefficients."""
        raise NotImplementedError

    def _split(self, beta: Floats) -> tuple[Floats, float]:
        return beta[: len(self.centre)], max(0.0, float(beta[-1])) if self.marks_unknown else 0.0


class CategoryEncoding(Encoding):
    def __init__(self, variable: Variable, penalised: bool) -> None:
        counts = variable.counts()[:-1]
        commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
        kept = np.sort(commonest[counts[commonest] >= min(RARE if penalised else 1, counts.max())])
        self.labels = [variable.labels[i] for i in kept]
        # The reference comes last, where an unpenalised fit drops it as a combination of the others.
        self.basis = np.roll(np.eye(len(kept)), -1, axis=1)
        basis = np.zeros((variable.size, len(kept)))
        basis[kept] = self.basis
        super().__init__(variable, basis, basis.sum(axis=1), [False] * len(kept))

    def term(self, beta: Floats) -> Term:
        beta, unknown = self._split(beta)
        levels = dict(zip(self.labels, ((self.basis - self.centre) @ beta).tolist(), strict=True))
        return CategoryTerm(column=self.variable.name, levels=levels, unknown=unknown)

    def reference(self) -> Floats:
        return self.basis[0]

    def contrasts(self) -> dict[str, Floats]:
        name = self.variable.name
        if self.labels == ["0", "1"]:
            return {name: self.basis[1] - self.basis[0]}
        others = zip(self.labels[1:], self.basis[1:], strict=True)
        return {f"{name}: {label} vs {self.labels[0]}": row - self.basis[0] for label, row in others}


class NumberEncoding(Encoding):
    """A straight line, plus (unless the shape is linear) a rise over each stretch between knots."""

    def __init__(self, variable: Variable, shape: Shape) -> None:
        assert variable.numbers is not None
        numbers, counts = variable.numbers, variable.counts()[:-1]
        self.shape = shape
        self.plausible = _plausible(numbers, bool(variable.bands))
        self.knots = np.array(self.plausible) if shape == "linear" else _knots(numbers, counts, shape)
        held = self._held(numbers)
        self.spread = float(np.sqrt(np.cov(held, aweights=counts, ddof=0))) or 1.0
        rough = [False] + [True] * (0 if len(self.knots) == 2 else len(self.knots) - 1)
        super().__init__(variable, self._basis(numbers), np.ones(len(numbers)), rough)

    def _held(self, numbers: Floats) -> Floats:
        if self.shape == "bins":
            return self.knots[np.maximum(np.searchsorted(self.knots, numbers, "right") - 1, 0)]
        return np.clip(numbers, self.knots[0], self.knots[-1])

    def _basis(self, numbers: Floats) -> Floats:
        held = self._held(numbers)[:, None]
        rises = np.clip((held - self.knots[:-1]) / np.diff(self.knots), 0, 1)
        return held / self.spread if len(self.knots) == 2 else np.hstack([held / self.spread, rises])

    def term(self, beta: Floats) -> Term:
        beta, unknown = self._split(beta)
        return NumberTerm(
            column=self.variable.name,
            knots=tuple(self.knots.tolist()),
            effects=tuple(((self._basis(self.knots) - self.centre) @ beta).tolist()),
            steps=self.shape == "bins",
            plausible=self.plausible,
            bands=self.variable.bands,
            unknown=unknown,
        )

    def reference(self) -> Floats:
        return np.zeros(1) if self.shape == "linear" else self._basis(self.knots)[0]

    def contrasts(self) -> dict[str, Floats]:
        name = self.variable.name
        if self.shape == "linear":
            return {name: np.array([1 / self.spread])}
        written = {place: label for label, place in self.variable.bands.items()}
        first, *others = (written.get(knot, f"{knot:.10g}") for knot in self.knots)
        rows = self._basis(self.knots)
        start = "from " if self.shape == "bins" else ""
        return {
            f"{name}: {start}{at} vs {first}": row - rows[0] for at, row in zip(others, rows[1:], strict=True)
        }


def encode(variable: Variable, shape: Shape, penalised: bool) -> Encoding:
    if variable.numbers is None:
        return CategoryEncoding(variable, penalised)
    return NumberEncoding(variable, shape)


def _knots(numbers: Floats, counts: Floats, shape: Shape) -> Floats:
    """Every value if they are few. Otherwise quantiles, which leave the extremes no leverage."""
    if len(numbers) <= (MOST_BINS if shape == "bins" else MOST_KNOTS):
        return numbers
    # A value that most rows share, such as a count of 0, must not take all the knots.
    weights = np.minimum(counts, max(np.sort(counts)[:-1].sum() / 4, 1))
    shares = (
        np.arange(MOST_BINS) / MOST_BINS if shape == "bins" else np.linspace(0.002, 0.998, MOST_KNOTS - 2)
    )
    knots = np.unique(np.quantile(numbers, shares, weights=weights, method="inverted_cdf"))
    return knots if len(knots) > 1 else numbers[[0, -1]]


def _plausible(numbers: Floats, banded: bool) -> tuple[float, float]:
    low, high = float(numbers[0]), float(numbers[-1])
    span = high - low
    top = max(high + 2 * span, 110.0) if banded else high + 2 * span  # "3 or more" has no top of its own
    return low - 2 * span if low < 0 else max(low - span, low / 4), top
