"""The risk model as a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from models.errors import InputError
from models.risk.columns import Column
from models.risk.fitting import fit_model
from models.risk.logistic import Floats
from models.risk.model import Scores
from models.risk.options import Options
from nearwatch.risk.tables import Rows, as_column, as_rows, listed


class RiskClassifier(ClassifierMixin, BaseEstimator):
    """Logistic regression by Levenberg-Marquardt steps, on data frames as they are: no encoding is needed.

    The parameters are those of `nearwatch risk train`; `penalty=0, numbers="linear"` is the textbook fit.
    An array's columns are called x0, x1 and so on, and are not examined for ids and leaks.

    After `fit`, `model_` is the `RiskModel`, `coefficients_` its table of beta, SE, Wald, p and odds
    ratios, and `left_out_` the reason for each column that it does not use.

    >>> X, y = [[0]] * 4 + [[1]] * 4, [1, 0, 0, 0, 1, 1, 1, 0]
    >>> RiskClassifier(penalty=0, numbers="linear").fit(X, y).predict_proba([[1]]).round(3)
    array([[0.25, 0.75]])
    """

    def __init__(
        self,
        *,
        penalty: float | str = "cv",
        numbers: str = "spline",
        interactions: bool = True,
        screen: float | None = None,
        eliminate: float | None = None,
        categorical: Sequence[str] = (),
        exclude: Sequence[str] = (),
        keep: Sequence[str] = (),
        random_state: int | None = 0,
    ) -> None:
        self.penalty = penalty
        self.numbers = numbers
        self.interactions = interactions
        self.screen = screen
        self.eliminate = eliminate
        self.categorical = categorical
        self.exclude = exclude
        self.keep = keep
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` gives each row's person, when people have several rows."""
        rows, outcome = self._rows(X, fitting=True), str(getattr(y, "name", None) or "outcome")
        if y is None:
            raise InputError("RiskClassifier requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_consistent_length(range(rows.size), y, groups)
        check_classification_targets(y)
        self.classes_, events = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(
                f"Only binary classification is supported. y has {len(self.classes_)} class(es)."
            )

        table = rows.without(self.exclude).table
        options = Options.checked(
            penalty=self.penalty,
            numbers=self.numbers,
            interactions=self.interactions,
            screen=self.screen,
            eliminate=self.eliminate,
            categorical=listed(self.categorical),
            keep=listed(self.keep if hasattr(self, "feature_names_in_") else table),
            seed=self.random_state or 0,
        )
        people = None if groups is None else Rows({"groups": as_column(groups)}, rows.size).people("groups")
        self.model_ = fit_model(table, events.astype(float), options, outcome=outcome, people=people)
        self.left_out_ = self.model_.training["left_out"]
        self.coefficients_ = pl.DataFrame(self.model_.training["coefficients"])
        beta = self.coefficients_["beta"].to_numpy(writable=True)
        self.intercept_, self.coef_ = beta[:1], beta[None, 1:]
        return self

    def decision_function(self, X: Any) -> Floats:
        return self._scores(X).logit

    def predict_proba(self, X: Any) -> Floats:
        p = self._scores(X).probability
        return np.column_stack([1 - p, p])

    def predict(self, X: Any) -> NDArray[Any]:
        likely = self.decision_function(X) > 0
        return self.classes_[likely.astype(int)]

    def _scores(self, X: Any) -> Scores:
        check_is_fitted(self)
        return self.model_.score_table(*self._rows(X, fitting=False))

    def _rows(self, X: Any, fitting: bool) -> Rows:
        if hasattr(X, "columns"):
            validate_data(self, X, reset=fitting, skip_check_array=True)
            columns = list(as_rows(X).table.values())
        else:
            mixed = np.array(X, object) if isinstance(X, list) else X
            array = validate_data(self, mixed, reset=fitting, dtype=None, ensure_all_finite=False)
            columns = [Column.of(cells) for cells in array.T]
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(len(columns))])
        return Rows(dict(zip(names, columns, strict=True)), len(columns[0].codes))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
