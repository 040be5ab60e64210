"""Mined rules, with all that is needed to tell which of them describe one person."""

from collections.abc import Mapping
from functools import cached_property

import msgspec

from models.risk.values import name_key
from models.rules.items import Recipe, item_key


class Rule(msgspec.Struct, frozen=True, gc=False):
    """Of the rows that hold every antecedent item, the share `confidence` hold the consequent too."""

    antecedent: tuple[str, ...]  # items, each "attribute=value"
    consequent: tuple[str, ...]
    support: float
    confidence: float
    lift: float

    def __str__(self) -> str:
        return (
            f"{' and '.join(self.antecedent)}: {self.confidence:.0%} had {' and '.join(self.consequent)}, "
            f"{self.lift:.1f} times the usual share"
        )


class RuleBook(msgspec.Struct, kw_only=True, dict=True):
    rows: int = 0
    attributes: dict[str, Recipe] = {}
    reduct: list[str] | None = None  # if one was asked for
    rules: list[Rule] = []

    def split(self, item: str) -> tuple[str, str]:
        """An item's attribute and value. Either may itself hold an equals sign."""
        owners = (name for name in self.attributes if item.startswith(f"{name}="))
        attribute = max(owners, key=len, default=item.partition("=")[0])
        return attribute, item[len(attribute) + 1 :]

    @cached_property
    def _conditions(self) -> list[tuple[frozenset[tuple[str, str]], Rule]]:
        items = {item: self.split(item) for item in {i for rule in self.rules for i in rule.antecedent}}
        keys = {item: (name_key(name), item_key(value)) for item, (name, value) in items.items()}
        ranked = sorted(self.rules, key=lambda rule: (-rule.lift, -rule.support))
        return [(frozenset(keys[item] for item in rule.antecedent), rule) for rule in ranked]

    def matching(self, person: Mapping[str, object]) -> list[Rule]:
        """The rules whose antecedent describes a person, highest lift first."""
        cells = {name_key(name): cell for name, cell in person.items()}
        held = {
            (name_key(name), item_key(value))
            for name, recipe in self.attributes.items()
            for value in recipe.values(cells.get(name_key(name)))
        }
        return [rule for condition, rule in self._conditions if condition <= held]
