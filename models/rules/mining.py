"""Association rules from bitmaps."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.rules.bitmaps import Bitmaps
from models.rules.book import Rule
from models.rules.itemsets import COUNT, Ints, Itemsets, count_over, frequent_itemsets, too_many
from models.rules.splits import MOST_RULES, absorbed, confident_splits

# Limits are inclusive, and 0.07 * 100 is a hair above 7.
SLACK = 1 - 1e-12


class Limits(NamedTuple):
    support: float
    confidence: float
    lift: float = 0.0
    items: int | None = None  # on both sides together
    merge: bool = False

    def least(self, rows: int) -> int:
        """The fewest rows that reach the support."""
        return max(1, math.ceil(self.support * rows * SLACK))


def mine(bitmaps: Bitmaps, limits: Limits, consequents: Sequence[int] | None = None) -> list[Rule]:
    """All rules within the limits, or those that end in one of `consequents`. Highest lift first."""
    if consequents is None:
        return _all_rules(bitmaps, limits)
    rules: list[Rule] = []
    for item in consequents:
        rules += _rules_for(item, bitmaps, limits)
        if len(rules) > MOST_RULES:
            raise too_many("rules", MOST_RULES)
    return sorted(rules, key=lambda rule: (-rule.lift, -rule.support))


def _all_rules(bitmaps: Bitmaps, limits: Limits) -> list[Rule]:
    itemsets = frequent_itemsets(bitmaps.bits, limits.least(bitmaps.rows), limits.items)
    splits = confident_splits(itemsets.nodes, bitmaps.rows, limits.confidence * SLACK, limits.lift * SLACK)
    return _rules(bitmaps, itemsets, splits[:, 0], splits[:, 1], itemsets.nodes[splits, COUNT], limits.merge)


def _rules_for(item: int, bitmaps: Bitmaps, limits: Limits) -> list[Rule]:
    """Antecedents are sought only among the rows that hold the consequent, which is far less work."""
    within = bitmaps.bits & bitmaps.bits[item]
    within[item] = 0
    itemsets = frequent_itemsets(within, limits.least(bitmaps.rows), limits.items and limits.items - 1)
    both, alone = itemsets.nodes[:, COUNT], count_over(itemsets, bitmaps.bits, bitmaps.rows)
    total = int(np.bitwise_count(bitmaps.bits[item]).sum())
    needed = max(limits.confidence, limits.lift * total / bitmaps.rows) * SLACK
    antecedents = (np.flatnonzero(both[1:] / alone[1:] >= needed) + 1).astype(np.int32)
    counts = np.column_stack([alone[antecedents], np.full(len(antecedents), total), both[antecedents]])
    return _rules(bitmaps, itemsets, antecedents, np.zeros_like(antecedents), counts, limits.merge, item)


def _rules(
    bitmaps: Bitmaps,
    itemsets: Itemsets,
    antecedents: Ints,
    consequents: Ints,
    counts: NDArray[np.integer],
    merge: bool,
    chosen: int = -1,
) -> list[Rule]:
    """`counts` are those of antecedent, consequent and both. Node 0 as a consequent is the item `chosen`."""
    first, second, both = counts.T.astype(float)
    # One division of exact products, so that equal lifts are equal floats and merging sees no false gain.
    lift = both * bitmaps.rows / (first * second)
    kept = np.arange(len(lift))
    if merge:
        kept = kept[~absorbed(itemsets.nodes, antecedents, consequents, lift)]
    kept = kept[np.lexsort((-both[kept], -lift[kept]))]

    names = np.array([f"{attribute}={value}" for attribute, value in bitmaps.items], object)
    nodes, places = np.unique(np.r_[antecedents[kept], consequents[kept]], return_inverse=True)
    members, sides = itemsets.members(nodes), np.empty(len(nodes), object)
    sizes = (members >= 0).sum(axis=1)
    for size in np.unique(sizes).tolist():
        items = members[sizes == size, -size:] if size else np.array([[chosen]])
        sides[sizes == size] = np.fromiter(zip(*names[items.T].tolist(), strict=True), object)
    figures = (both / bitmaps.rows, both / first, lift)
    return list(map(Rule, *sides[places].reshape(2, -1).tolist(), *(f[kept].tolist() for f in figures)))
