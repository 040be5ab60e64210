"""The design matrix of a set of encodings, and the fit of one model on it."""

from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from models.errors import InputError
from models.risk.encodings import Encoding
from models.risk.logistic import Fit, Floats, covariance, fit_logistic, independent_columns
from models.risk.measures import Z

MOST_COEFFICIENTS = 1500
MOST_CELLS = 400_000_000  # 3.2 GB


class Penalty(NamedTuple):
    size: float  # on categories' effects, and on numbers' slopes per standard deviation
    bends: float  # on a curve's departures from a straight line


class Coefficient(msgspec.Struct, frozen=True):
    term: str
    beta: float
    se: float
    wald: float
    p: float
    odds_ratio: float
    odds_ratio_low: float
    odds_ratio_high: float

    @classmethod
    def of(cls, term: str, beta: float, variance: float) -> "Coefficient":
        se, wald = variance**0.5, beta**2 / variance
        odds = np.exp(np.minimum([beta, beta - Z * se, beta + Z * se], 700)).tolist()
        return cls(term, beta, se, wald, float(chdtrc(1, wald)), *odds)


class Design:
    """An intercept, then each encoding's columns. `used` picks those that the fit estimates."""

    def __init__(self, encodings: list[Encoding], y: Floats) -> None:
        self.encodings, self.y = encodings, y
        ends = np.cumsum([1] + [len(encoding.rough) for encoding in encodings]).tolist()
        if ends[-1] > MOST_COEFFICIENTS or ends[-1] * len(y) > MOST_CELLS:
            raise InputError(
                f"{len(y):,} rows and {ends[-1]:,} coefficients are too many: the limits are "
                f"{MOST_COEFFICIENTS:,} coefficients, and {MOST_CELLS:,} for the two multiplied. "
                "Exclude some columns, or use --numbers linear."
            )
        self.places = [slice(a, b) for a, b in pairwise(ends)]
        self.rough = np.array([False] + [flag for encoding in encodings for flag in encoding.rough])
        self.marks = np.zeros(ends[-1], bool)
        self.x = np.ones((len(y), ends[-1]))
        for encoding, place in zip(encodings, self.places, strict=True):
            self.x[:, place] = encoding.by_value[encoding.variable.codes]
            self.marks[place.stop - 1] = encoding.marks_unknown
        self.used = np.ones(ends[-1], bool)
        self.separated = False

    def ridge(self, penalty: Penalty) -> Floats:
        ridge = np.where(self.rough, penalty.bends, penalty.size)
        ridge[0] = 0
        return ridge[self.used]

    def fit(self, penalty: Penalty | None, start: Fit | None = None) -> Fit:
        """Fit, holding at zero any effect of being unknown that would lower the risk."""
        if penalty is None:
            # Marks go last, so that one which repeats a real column is the one dropped.
            order = np.argsort(self.marks[self.used], kind="stable")
            self._keep(independent_columns((self.x.T @ self.x)[np.ix_(order, order)])[np.argsort(order)])
        while True:
            fit = fit_logistic(self.x, self.y, penalty and self.ridge(penalty), start=start)
            self.separated = fit.separated
            if fit.separated:
                fit = fit_logistic(self.x, self.y, firth=True)
            kept = ~(self.marks[self.used] & (fit.beta < 0))
            if kept.all():
                return fit
            self._keep(kept)
            start = Fit(fit.beta[kept], fit.information[np.ix_(kept, kept)]) if penalty else None

    def _keep(self, kept: NDArray[np.bool_]) -> None:
        if not kept.all():
            self.x = self.x.compress(kept, axis=1)
            self.used[self.used] = kept

    def spread(self, beta: Floats) -> Floats:
        """Coefficients for all columns, with zeros for those not used."""
        full = np.zeros(len(self.used))
        full[self.used] = beta
        return full

    def covariance(self, fit: Fit, ridge: Floats | None, people: NDArray[np.intp] | None) -> Floats:
        full = np.zeros((len(self.used), len(self.used)))
        full[np.ix_(self.used, self.used)] = covariance(self.x, self.y, fit.beta, ridge, people)
        return full

    def table(self, beta: Floats, variances: Floats) -> list[Coefficient]:
        """The coefficient table. Its intercept is the log-odds with every column at its reference."""
        rows = [("intercept", np.eye(1, len(beta))[0])]
        for encoding, place in zip(self.encodings, self.places, strict=True):
            own = slice(place.start, place.start + len(encoding.centre))
            rows[0][1][own] = encoding.reference() - encoding.centre
            for label, contrast in encoding.contrasts().items():
                rows.append((label, np.zeros(len(beta))))
                rows[-1][1][own] = contrast
            if encoding.marks_unknown:
                label = f"{encoding.variable.name}: unknown vs typical"
                rows.append((label, np.eye(1, len(beta), place.stop - 1)[0]))
        found = ((label, float(row @ beta), float(row @ variances @ row)) for label, row in rows)
        return [Coefficient.of(*row) for row in found if row[2] > 0]

    def wald_tests(self, beta: Floats, variances: Floats) -> list[float]:
        """For each encoding, the p of all its coefficients being zero."""
        tests = []
        for place in self.places:
            own = np.arange(len(beta))[place][self.used[place]]
            wald = beta[own] @ np.linalg.pinv(variances[np.ix_(own, own)]) @ beta[own]
            tests.append(float(chdtrc(len(own), wald)) if len(own) else 1.0)
        return tests
