"""A risk model applied to people's timelines."""

from functools import lru_cache

from models.risk.model import RiskModel, Score
from models.risk.values import name_key
from models.supervision.features import Features, Standing, counted
from models.supervision.meaning import fact_name
from models.supervision.timeline import Entry

VIOLATION_DAYS = 30
_VIOLATIONS = tuple(
    f"{mark}_{VIOLATION_DAYS}d"
    for mark in ("missed_appointments", "positive_tests", "missed_tests", "monitoring_violations")
)
_UNCLEAR_TESTS = "unclear_tests_30d"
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
        self._uses_tests = "drug_use" in self._names or "positive_tests" in self._marks
        self.as_of = Features([*sorted(self._names), *_VIOLATIONS, _UNCLEAR_TESTS]).as_of

    def score(self, standing: Standing) -> Score | None:
        """None without a model, and for anyone who is not under supervision."""
        if self.model is None or not standing.supervised:
            return None
        feature = standing.features.get
        values = {column: feature(name) for column, name in self._columns}
        if None in values.values():
            # A column is matched as in a file, where "priorarrests" is "prior_arrests".
            loose = {_key(name): value for name, value in standing.features.items()}
            values = {c: loose.get(_key(c)) if value is None else value for c, value in values.items()}
        score = self.model.score(values)
        if self._uses_tests and feature(_UNCLEAR_TESTS):
            score.unknown["drug_test"] = "a test in the last 30 days has no readable result"
            score = score._replace(at_most=max(score.at_most, self._if_positive(standing).at_most))
        return score

    def _if_positive(self, standing: Standing) -> Score:
        features = standing.features | {"drug_use": True, _UNCLEAR_TESTS: 0}
        for name in self._names:
            if (found := counted(name)) and found[0] == "positive_tests":
                features[name] += standing.features[_UNCLEAR_TESTS]
        score = self.score(standing._replace(features=features))
        assert score
        return score

    def bears_on_score(self, entry: Entry) -> bool:
        return entry.mark in self._marks or not self._keys.isdisjoint(map(_key, entry.facts or ()))


def violations(standing: Standing) -> int:
    """Missed appointments, positive or missed tests and monitoring violations in the last 30 days."""
    return sum(map(standing.features.__getitem__, _VIOLATIONS))
