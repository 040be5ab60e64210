"""Frequent itemsets, found depth first on bitmaps and kept as a prefix tree."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from models.compiled import kernel, step
from models.errors import InputError

Ints = NDArray[np.int32]
Words = NDArray[np.uint64]

MOST_ITEMSETS = 3_000_000
MOST_WORK = 30_000_000_000  # words intersected; several seconds
# A frequent set of this many items has more frequent subsets than MOST_ITEMSETS.
DEEPEST = 22

# The columns of a node. Node 0 is the empty set; a node's children lie together, in the order of their items.
ITEM, PARENT, COUNT, SIZE, FIRST_CHILD, CHILDREN = range(6)


class Itemsets(NamedTuple):
    nodes: Ints
    order: NDArray[np.intp]  # for each item number in the nodes, its row among the bitmaps

    def members(self, nodes: Ints) -> Ints:
        """Each node's items as rows of the bitmaps, in rising order, after a padding of -1."""
        found = np.empty((len(nodes), self.nodes[nodes, SIZE].max(initial=0)), np.int32)
        for place in found.T:
            place[:] = np.append(self.order, -1)[self.nodes[nodes, ITEM]]
            nodes = self.nodes[nodes, PARENT]
        return np.sort(found, axis=1)


def too_many(what: str, limit: int) -> InputError:
    return InputError(
        f"These settings give more than {limit:,} {what}. Raise --min-support, set a lower --max-items, "
        "name a --consequent, or exclude columns."
    )


def frequent_itemsets(bits: Words, least: int, most_items: int | None = None) -> Itemsets:
    """Every set of items that at least `least` rows hold together.

    >>> found = frequent_itemsets(np.array([[0b0111], [0b1110], [0b1000]], np.uint64), 2)
    >>> found.members(np.arange(1, len(found.nodes))).tolist(), found.nodes[1:, COUNT].tolist()
    ([[-1, 0], [-1, 1], [0, 1]], [3, 3, 2])
    """
    counts = np.bitwise_count(bits).sum(axis=1)
    # Rare items first: their branches die soonest, and the common ones have few items left to try.
    order = np.argsort(counts, kind="stable")
    order = order[counts[order] >= least]
    depth = DEEPEST if most_items is None else min(most_items, DEEPEST)
    nodes = np.empty((MOST_ITEMSETS + 1, 6), np.int32)  # only the pages that are written take memory
    prefixes = np.full((depth + 1, bits.shape[1]), np.iinfo(np.uint64).max, np.uint64)
    size = _grow(bits[order], least, depth, nodes, prefixes, MOST_WORK)
    if size < 0:
        raise too_many(*(("itemsets", MOST_ITEMSETS) if size == -1 else ("word comparisons", MOST_WORK)))
    return Itemsets(nodes[:size].copy(), order)


def count_over(itemsets: Itemsets, bits: Words, rows: int) -> Ints:
    """Each itemset's count in other bitmaps of the same items."""
    counts = np.full(len(itemsets.nodes), rows, np.int32)
    _recount(bits[itemsets.order], itemsets.nodes, np.empty(bits.shape[1], np.uint64), counts)
    return counts


@intrinsic
def _popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, words: builder.ctpop(words[0])


@step
def _shared(a: Words, b: Words) -> int:
    total = 0
    for i in range(len(a)):
        total += _popcount(a[i] & b[i])  # type: ignore[call-arg]
    return total


@step
def _intersect(a: Words, b: Words, out: Words) -> None:
    for i in range(len(a)):
        out[i] = a[i] & b[i]


@step
def child(nodes: Ints, node: int, item: int) -> int:
    """The node that adds `item` to `node`, or -1."""
    low = nodes[node, FIRST_CHILD]
    end = high = low + nodes[node, CHILDREN]
    while low < high:
        middle = (low + high) // 2
        if nodes[middle, ITEM] < item:
            low = middle + 1
        else:
            high = middle
    return low if low < end and nodes[low, ITEM] == item else -1


@step
def _add(nodes: Ints, node: int, item: int, parent: int, count: int) -> None:
    nodes[node, ITEM], nodes[node, PARENT], nodes[node, COUNT] = item, parent, count
    nodes[node, SIZE], nodes[node, FIRST_CHILD], nodes[node, CHILDREN] = nodes[parent, SIZE] + 1, 0, 0
    nodes[parent, CHILDREN] += 1


@kernel
def _grow(bits: Words, least: int, depth: int, nodes: Ints, prefixes: Words, work: int) -> int:
    """Fill `nodes` and give their number: -1 if they do not fit, -2 if `work` runs out."""
    nodes[0, ITEM], nodes[0, PARENT], nodes[0, COUNT] = -1, 0, 0
    nodes[0, SIZE], nodes[0, FIRST_CHILD], nodes[0, CHILDREN] = 0, 1, 0
    if depth == 0 or len(bits) == 0:
        return 1
    if len(bits) >= len(nodes):
        return -1
    for item in range(len(bits)):
        _add(nodes, item + 1, item, 0, _shared(bits[item], bits[item]))
    size = len(bits) + 1
    # Siblings are visited last first, so when an itemset is tried its subsets without one item are known.
    node = len(bits)
    while node:
        level, parent = nodes[node, SIZE], nodes[node, PARENT]
        end = nodes[parent, FIRST_CHILD] + nodes[parent, CHILDREN]
        if level < depth and node + 1 < end:
            prefix = prefixes[level]
            _intersect(prefixes[level - 1], bits[nodes[node, ITEM]], prefix)
            nodes[node, FIRST_CHILD] = size
            # Apriori's rule: the itemset without its next-to-last item must be frequent too.
            cousin = child(nodes, nodes[parent, PARENT], nodes[node, ITEM]) if parent else 0
            other = nodes[cousin, FIRST_CHILD]
            others_end = other + nodes[cousin, CHILDREN]
            for sibling in range(node + 1, end):
                item = nodes[sibling, ITEM]
                while other < others_end and nodes[other, ITEM] < item:
                    other += 1
                if other == others_end or nodes[other, ITEM] != item:
                    continue
                count = _shared(prefix, bits[item])
                if count >= least:
                    if size == len(nodes):
                        return -1
                    _add(nodes, size, item, node, count)
                    size += 1
            work -= (end - node) * (len(prefix) + 64)
            if work < 0:
                return -2
        if nodes[node, CHILDREN]:
            node = size - 1
        else:
            while node and node == nodes[nodes[node, PARENT], FIRST_CHILD]:
                node = nodes[node, PARENT]
            node = max(node - 1, 0)
    return size


@kernel
def _recount(bits: Words, nodes: Ints, prefix: Words, counts: Ints) -> None:
    for node in range(len(nodes)):
        if nodes[node, CHILDREN]:
            for i in range(len(prefix)):
                prefix[i] = ~np.uint64(0)
            ancestor = node
            while ancestor:
                _intersect(prefix, bits[nodes[ancestor, ITEM]], prefix)
                ancestor = nodes[ancestor, PARENT]
            for own in range(nodes[node, FIRST_CHILD], nodes[node, FIRST_CHILD] + nodes[node, CHILDREN]):
                counts[own] = _shared(prefix, bits[nodes[own, ITEM]])
