"""A risk model: readable JSON that scores one person or a whole table, and says why."""

import hashlib
import math
from collections.abc import Mapping
from functools import cached_property
from operator import itemgetter
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from models.errors import InputError
from models.risk.columns import Table, find_columns
from models.risk.drift import Reference
from models.risk.protected import is_protected
from models.risk.terms import REASONS, Interaction, Term
from models.risk.values import name_key
from models.rules.book import Rule, RuleBook

Features = Mapping[str, Any]
Threshold = Annotated[float, Meta(gt=0, lt=1)]

# Readings remembered for each term. Most columns have a few values; the bound is for those that do not.
REMEMBERED = 2048


class Contribution(NamedTuple):
    column: str
    value: Any
    effect: float  # log-odds above (or below) a typical person's


class Score(NamedTuple):
    probability: float
    logit: float
    effects: dict[str, float]  # by column, in log-odds; they add up to `logit` less the typical person's
    unknown: dict[str, str]  # column: why its value could not be used
    at_most: float  # no values in place of the unknown ones would give a higher probability
    features: Features

    def largest(self, count: int = 5) -> list[Contribution]:
        """The contributions that move the score most, either way."""
        ranked = sorted(self.effects.items(), key=lambda pair: -abs(pair[1]))[:count]
        return [Contribution(name, _cell(self.features, name), effect) for name, effect in ranked if effect]


class Scores(NamedTuple):
    """Scores for the rows of a table."""

    probability: NDArray[np.float64]
    logit: NDArray[np.float64]
    at_most: NDArray[np.float64]
    effects: dict[str, NDArray[np.float64]]
    unknown: dict[str, NDArray[np.int8]]  # for columns that have any: each row's place in REASONS


class RiskModel(msgspec.Struct, kw_only=True, dict=True, forbid_unknown_fields=True):
    """logit = intercept + terms + interactions. Never change one: `msgspec.structs.replace` copies."""

    format: Literal[1] = 1
    version: Annotated[str, Meta(pattern=r"^[\w.-]{1,64}$")]
    outcome: Annotated[str, Meta(min_length=1, max_length=200)]
    horizon_days: Annotated[int, Meta(ge=1, le=36_500)] | None = None
    threshold: Threshold = 0.5  # a score from here up is high; training chooses it
    notes: tuple[str, ...] = ()  # cautions for whoever uses it
    intercept: float
    terms: Annotated[tuple[Term, ...], Meta(max_length=2000)]
    interactions: Annotated[tuple[Interaction, ...], Meta(max_length=2000)] = ()
    reference: Reference | None = None
    rules: RuleBook | None = None
    training: dict[str, Any] = {}  # how it was fitted, for people; scoring never reads it

    def __post_init__(self) -> None:
        if not math.isfinite(self.intercept):
            raise InputError("the intercept is not a finite number")
        if len({name_key(name) for name in self.columns}) < len(self.terms):
            raise InputError("a column has two terms")
        if self._paired - set(self.columns):
            raise InputError("an interaction names a column that has no term")
        if self.rules:
            for item in {item for rule in self.rules.rules for item in rule.antecedent + rule.consequent}:
                attribute, value = self.rules.split(item)
                if is_protected(attribute, [value]):
                    raise InputError(f"a rule uses {item!r}: race and ethnicity are never shown with a score")

    @classmethod
    def from_json(cls, text: bytes | str) -> "RiskModel":
        try:
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"This is not a usable risk model: {error}.") from None

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n"

    @property
    def columns(self) -> list[str]:
        return [term.column for term in self.terms]

    @property
    def predicts(self) -> str:
        """What the probability is of, such as "arrest within 365 days"."""
        return f"{self.outcome} within {self.horizon_days} days" if self.horizon_days else self.outcome

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever a score or its meaning would, even if an edit leaves `version` alone."""
        content = msgspec.json.encode((self.predicts, self.intercept, self.terms, self.interactions))
        return hashlib.sha256(content).hexdigest()[:10]

    @cached_property
    def typical_logit(self) -> float:
        return self.intercept + sum(term.typical for term in self.terms)

    @cached_property
    def _readers(self) -> list[tuple[str, dict[Any, float], Term]]:
        return [(term.column, {}, term) for term in self.terms]

    @cached_property
    def _paired(self) -> set[str]:
        return {name for pair in self.interactions for name in (pair.first, pair.second)}

    @cached_property
    def _extremes(self) -> dict[str, tuple[float, float]]:
        return {term.column: term.extremes for term in self.terms}

    def score(self, features: Features) -> Score:
        """Score one person. Features that the model does not use are ignored."""
        effects, unknown = {}, {}
        for name, remembered, term in self._readers:
            try:
                effects[name] = remembered[features[name]]
            except (KeyError, TypeError):
                value = _cell(features, name)
                effect, reason = term.effect(value)
                effects[name] = effect - term.typical
                if reason:
                    unknown[name] = reason
                elif len(remembered) < REMEMBERED and isinstance(value, str | int | float):
                    remembered[value] = effects[name]
        effects, headroom = self._interact(effects, dict.fromkeys(unknown, True))
        logit = self.typical_logit + sum(effects.values())
        probability = _probability(logit)
        at_most = _probability(logit + headroom) if headroom > 0 else probability
        return Score(probability, logit, effects, unknown, at_most, features)

    def score_table(self, table: Table, rows: int) -> Scores:
        """Score every row as `score` would. A column that is absent altogether is an error."""
        effects, unknown = {}, {}
        for term, name in zip(self.terms, find_columns(table, self.columns), strict=True):
            values, codes = table[name]
            readings = list(map(term.effect, values))
            effects[term.column] = (np.fromiter(map(itemgetter(0), readings), float) - term.typical)[codes]
            if any(map(itemgetter(1), readings)):
                reasons = np.array([REASONS.index(reason) for _, reason in readings], np.int8)
                unknown[term.column] = reasons[codes]
        effects, headroom = self._interact(effects, {name: why > 0 for name, why in unknown.items()})
        logit = sum(effects.values(), np.full(rows, self.typical_logit))
        at_most = probabilities(logit + np.maximum(headroom, 0))
        return Scores(probabilities(logit), logit, at_most, effects, unknown)

    def _interact(self, own: dict[str, Any], doubt: dict[str, Any]) -> tuple[dict[str, Any], Any]:
        """Each column's effect with half of each of its interactions, and what unknowns could yet add.

        The arithmetic serves one person's floats and a table's arrays alike. An unknown value
        takes no part in an interaction, which could otherwise turn it into a low risk.
        """
        known = own | {name: own[name] * (1 - flag) for name, flag in doubt.items()} if doubt else own
        effects, slopes, headroom = dict(own), dict.fromkeys(doubt, 1.0), 0.0
        for name in self._paired:
            effects[name] = +own[name]  # an array is copied once, and then added to in place
        for pair in self.interactions:
            a, b, weight = pair.first, pair.second, pair.weight
            half = 0.5 * weight * known[a] * known[b]
            effects[a] += half
            effects[b] += half
            if a in doubt:
                slopes[a] += weight * known[b]
            if b in doubt:
                slopes[b] += weight * known[a]
                if a in doubt:
                    worst = max(weight * x * y for x in self._extremes[a] for y in self._extremes[b])
                    headroom += worst * doubt[a] * doubt[b]
        for name, slope in slopes.items():
            low, high = self._extremes[name]
            worst = (slope * (high + low) + abs(slope) * (high - low)) / 2  # max(slope * low, slope * high)
            headroom += (worst - own[name]) * doubt[name]
        return effects, headroom

    def matching_rules(self, features: Features, count: int = 3) -> list[Rule]:
        """The strongest of the model's rules that describe a person. They never change the score."""
        return self.rules.matching(features)[:count] if self.rules else []


def probabilities(logit: NDArray[np.float64]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-np.maximum(logit, -700)))


def _probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit if logit > -700 else 700))


def _cell(features: Features, name: str) -> Any:
    if name in features:
        return features[name]
    key = name_key(name)
    return next((value for other, value in features.items() if name_key(other) == key), None)
