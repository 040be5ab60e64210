"""A risk model applied to people's timelines."""

from functools import lru_cache
from operator import itemgetter
from typing import Any

from models.risk.model import RiskModel, Score
from models.risk.values import name_key
from models.supervision.entry import Entry
from models.supervision.features import Features, Standing, counted
from models.supervision.meaning import fact_name

VIOLATION_DAYS = 30
_VIOLATIONS = tuple(
    f"{mark}_{VIOLATION_DAYS}d"
    for mark in ("missed_appointments", "positive_tests", "missed_tests", "monitoring_violations")
)
_UNCLEAR_TESTS, _MISSED_TESTS = "unclear_tests_30d", f"missed_tests_{VIOLATION_DAYS}d"
_violations = itemgetter(*_VIOLATIONS)
_key = lru_cache(maxsize=4096)(name_key)


class Scorer:
    """Computes only the features that the model and the community totals use. `model` may be None."""

    def __init__(self, model: RiskModel | None) -> None:
        self.model = model
        self._columns = [(column, fact_name(column)) for column in model.columns] if model else []
        self._names = {name for _, name in self._columns}
        self._names.update(["unemployed"] * ("employed" in self._names))
        self._names.update(["fixed_residence"] * ("homeless" in self._names))
        self._names.update(["birth_date"] * ("age" in self._names))
        self._keys = set(map(_key, self._names))
        self._marks = {found[0] for name in self._names if (found := counted(name))}
        self._positives = [name for name in self._names if (counted(name) or ("",))[0] == "positive_tests"]
        self._uses_tests = "drug_use" in self._names or bool(self._positives)
        self._no_missed = "missed_tests" not in self._marks  # then a refused test is a result not known
        self.read = Features([*sorted(self._names), *_VIOLATIONS, _UNCLEAR_TESTS]).read
        self._as_spelled = {column for column, _ in self._columns}

    def score(self, standing: Standing) -> Score | None:
        """None without a model, and for anyone who is not under supervision."""
        if self.model is None or not standing.supervised:
            return None
        features = standing.features
        score = self.model.score(features if features.keys() >= self._as_spelled else self._renamed(features))
        if self._uses_tests and (
            doubtful := features[_UNCLEAR_TESTS] + features[_MISSED_TESTS] * self._no_missed
        ):
            score.unknown["drug_test"] = "a test in the last 30 days was missed or has no readable result"
            worst = (
                features | {name: features[name] + doubtful for name in self._positives} | {"drug_use": True}
            )
            score = score._replace(at_most=max(score.at_most, self.model.score(self._renamed(worst)).at_most))
        return score

    def _renamed(self, features: dict[str, Any]) -> dict[str, Any]:
        """Under the model's own names, which are matched as in a file: "priorarrests" is "prior_arrests"."""
        loose = dict(zip(map(_key, features), features.values(), strict=True))
        return {column: features.get(name, loose.get(_key(column))) for column, name in self._columns}

    def bears_on_score(self, entry: Entry) -> bool:
        return entry.mark in self._marks or not self._keys.isdisjoint(map(_key, entry.facts or ()))


def violations(standing: Standing) -> int:
    """Missed appointments, positive or missed tests and monitoring violations in the last 30 days."""
    return sum(_violations(standing.features))
