"""Which columns a model learns from, and why each of the others is left out."""

import numpy as np
from numpy.typing import NDArray

from models.risk.columns import Table, find_columns
from models.risk.design import Design
from models.risk.encodings import Shape, encode
from models.risk.logistic import Floats
from models.risk.options import Options
from models.risk.protected import is_protected
from models.risk.screening import ChiSquare, chi_square
from models.risk.suspects import why_a_leak, why_not_a_fact
from models.risk.variables import Variable, read_variable


class Selection:
    def __init__(
        self, table: Table, y: Floats, outcome: str, people: NDArray[np.intp] | None, options: Options
    ) -> None:
        self.y, self.people, self.options = y, people, options
        self.variables: list[Variable] = []
        self.left_out: dict[str, str] = {}
        self.screening: dict[str, ChiSquare] = {}

        categorical, trusted = find_columns(table, options.categorical), find_columns(table, options.keep)
        headcount = len(y) if people is None else int(people.max()) + 1
        for name, column in table.items():
            if is_protected(name, column.values):
                self.left_out[name] = "race and ethnicity are never inputs"
                continue
            variable = read_variable(name, column, name in categorical)
            reason = "has one value, or none" if variable.size < 2 else None
            if not reason and name not in trusted:
                reason = why_not_a_fact(variable, headcount) or why_a_leak(variable, y, outcome)
            if reason:
                self.left_out[name] = reason
            else:
                variable.require_readable()
                self.variables.append(variable)
        if options.screen:
            self._screen(options.screen)
        if options.eliminate:
            self._eliminate(options.eliminate)

    def _screen(self, level: float) -> None:
        rows = (
            np.arange(len(self.y)) if self.people is None else _one_row_each(self.people, self.options.seed)
        )
        for variable in list(self.variables):
            test = chi_square(variable._replace(codes=variable.codes[rows]), self.y[rows])
            self.screening[variable.name] = test
            if test.p > level:
                self._drop(variable.name, f"failed the chi-square screen (p = {test.p:.3g})")

    def _eliminate(self, level: float) -> None:
        """Drop the least significant column, one at a time, by Wald tests on unpenalised fits."""
        # A curve's many coefficients would hide a plain trend, so a number stays if either form matters.
        shapes: set[Shape] = {"linear", self.options.numbers}
        while self.variables:
            tests = np.min([self._wald_tests(shape) for shape in shapes], axis=0)
            if tests.max() <= level:
                return
            name = self.variables[tests.argmax()].name
            self._drop(name, f"removed by backward elimination (p = {tests.max():.3g})")

    def _wald_tests(self, shape: Shape) -> list[float]:
        design = Design([encode(variable, shape, penalised=False) for variable in self.variables], self.y)
        fit = design.fit(None)
        return design.wald_tests(design.spread(fit.beta), design.covariance(fit, None, self.people))

    def _drop(self, name: str, reason: str) -> None:
        self.variables = [variable for variable in self.variables if variable.name != name]
        self.left_out[name] = reason


def _one_row_each(people: NDArray[np.intp], seed: int) -> NDArray[np.intp]:
    """A random row of each person, for tests that need independent rows."""
    order = np.random.default_rng(seed).permutation(len(people))
    return np.sort(order[np.unique(people[order], return_index=True)[1]])
