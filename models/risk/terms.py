"""The terms of a risk model. Each turns one column's value into an amount of log-odds."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

import msgspec

from models.errors import InputError
from models.risk.protected import is_protected
from models.risk.values import as_number, level_key

MISSING, UNSEEN, NOT_A_NUMBER, OUT_OF_RANGE = "missing", "unseen value", "not a number", "out of range"
REASONS = (None, MISSING, UNSEEN, NOT_A_NUMBER, OUT_OF_RANGE)

# Far beyond any real effect, and small enough that no sum of effects overflows.
LARGEST_EFFECT = 1e9


class _Term(msgspec.Struct, kw_only=True, dict=True, forbid_unknown_fields=True, tag_field="kind"):
    column: str
    typical: float = 0.0  # the average effect in training; contributions are measured from here
    unknown: float = 0.0  # the effect when the value is not known; never below `typical`

    def _check(self, effects: Iterable[float], labels: Iterable[str]) -> None:
        labels = list(labels)
        if is_protected(self.column, labels):
            raise InputError(f"{self.column!r} holds race or ethnicity, which is never a model's input")
        if not all(abs(effect) <= LARGEST_EFFECT for effect in (*effects, self.typical, self.unknown)):
            raise InputError(f"{self.column!r} has an effect that is not a finite number of ordinary size")
        if self.unknown < self.typical:
            raise InputError(f"{self.column!r} would score an unknown value below a typical one")
        keys = {level_key(label) for label in labels}
        if None in keys or len(keys) < len(labels):
            raise InputError(f"{self.column!r} lists a blank value, or one value in two spellings")


class CategoryTerm(_Term, tag="category"):
    """One effect for each value."""

    levels: dict[str, float]

    def __post_init__(self) -> None:
        if not self.levels:
            raise InputError(f"{self.column!r} has no levels")
        self._check(self.levels.values(), self.levels)

    @cached_property
    def _by_key(self) -> dict[str | None, float]:
        return {level_key(label): effect for label, effect in self.levels.items()}

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The lowest and highest effects, measured from the typical one."""
        return min(self.levels.values()) - self.typical, max(self.levels.values()) - self.typical

    def effect(self, value: object) -> tuple[float, str | None]:
        """The log-odds that a value adds, and why it is unknown if it is."""
        key = level_key(value)
        if key in self._by_key:
            return self._by_key[key], None
        if self._by_key.keys() == {"0", "1"} and (as_number(key) or 0) > 1:
            # Perhaps a count that never passed 1 in training: two violations are no better than one.
            return max(self.unknown, self._by_key["1"]), UNSEEN
        return self.unknown, MISSING if key is None else UNSEEN


class NumberTerm(_Term, tag="number"):
    """A curve through (`knots`, `effects`), level beyond its ends: straight pieces, or steps."""

    knots: tuple[float, ...]
    effects: tuple[float, ...]
    steps: bool = False  # each effect holds from its knot up to the next
    plausible: tuple[float, float] | None = None  # outside this, a number is probably a slip or a code
    bands: dict[str, float] = {}  # where labels such as "3 or more" lie on the curve

    def __post_init__(self) -> None:
        if not self.knots or len(self.knots) != len(self.effects):
            raise InputError(f"{self.column!r} needs one effect for each knot")
        places = (*self.knots, *self.bands.values(), *(self.plausible or ()))
        if not all(map(math.isfinite, places)) or any(a >= b for a, b in pairwise(self.knots)):
            raise InputError(f"{self.column!r} needs finite knots in rising order")
        self._check(self.effects, self.bands)

    @cached_property
    def _by_key(self) -> dict[str | None, float]:
        return {level_key(label): place for label, place in self.bands.items()}

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The lowest and highest effects, measured from the typical one."""
        return min(self.effects) - self.typical, max(self.effects) - self.typical

    def effect(self, value: object) -> tuple[float, str | None]:
        """The log-odds that a value adds, and why it is unknown if it is."""
        number = value if type(value) is float and math.isfinite(value) else as_number(value)
        if number is None:
            key = level_key(value)
            if key not in self._by_key:
                return self.unknown, MISSING if key is None else UNSEEN if self.bands else NOT_A_NUMBER
            number = self._by_key[key]
        if self.plausible and not self.plausible[0] <= number <= self.plausible[1]:
            # An age of 420 must not pass for the low risk of old age.
            return max(self._curve(number), self.unknown), OUT_OF_RANGE
        return self._curve(number), None

    def _curve(self, number: float) -> float:
        knots, effects = self.knots, self.effects
        after = bisect_right(knots, number)
        if after == 0:
            return effects[0]
        if self.steps or after == len(knots):
            return effects[after - 1]
        along = (number - knots[after - 1]) / (knots[after] - knots[after - 1])
        return effects[after - 1] + along * (effects[after] - effects[after - 1])


Term = CategoryTerm | NumberTerm


class Interaction(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Adds `weight` times the product of two columns' effects, each measured from its typical one.

    With a negative weight, two risk factors together count for less than their sum.
    """

    first: str
    second: str
    weight: float

    def __post_init__(self) -> None:
        if self.first == self.second or not abs(self.weight) <= LARGEST_EFFECT:
            raise InputError("an interaction needs two different columns and a finite weight")
