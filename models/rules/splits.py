"""From frequent itemsets to rules, and which rules a more specific one absorbs."""

import numpy as np
from numpy.typing import NDArray

from models.compiled import kernel, step
from models.rules.itemsets import COUNT, ITEM, PARENT, SIZE, Ints, child, too_many

MOST_RULES = 3_000_000
MOST_SPLITS = 1_000_000_000


def confident_splits(nodes: Ints, rows: int, confidence: float, lift: float) -> Ints:
    """Each way to cut an itemset in two that makes a rule: the nodes of antecedent, consequent and both."""
    found = np.empty((MOST_RULES, 3), np.int32)
    size = _split(nodes, rows, confidence, lift, _scratch(nodes), found)
    if size < 0:
        raise too_many("rules", MOST_RULES)
    return found[:size].copy()


def absorbed(
    nodes: Ints, antecedents: Ints, consequents: Ints, lifts: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Which rules have another with the same consequent, an antecedent containing theirs, and more lift."""
    order = np.lexsort((consequents, antecedents))
    starts = np.searchsorted(antecedents[order], np.arange(len(nodes) + 1))
    marks = np.zeros(len(order), bool)
    _absorb(nodes, antecedents[order], consequents[order], lifts[order], starts, _scratch(nodes), marks)
    return marks[np.argsort(order)]


def _scratch(nodes: Ints) -> Ints:
    """Room for the subsets of the largest itemset."""
    subsets = np.left_shift(1, nodes[:, SIZE], dtype=np.int64)
    if subsets.sum() > MOST_SPLITS:
        raise too_many("candidate rules", MOST_SPLITS)
    return np.zeros(subsets.max() + 1, np.int32)


@step
def _subsets(nodes: Ints, node: int, subsets: Ints) -> int:
    """Put each subset's node at the index whose bits say which items it has. Gives the full set's index."""
    size = nodes[node, SIZE]
    for place in range(size - 1, -1, -1):
        subsets[1 << place] = nodes[node, ITEM]  # kept here until its turn
        node = nodes[node, PARENT]
    for place in range(size):
        item = subsets[1 << place]
        for smaller in range(1 << place):
            subsets[(1 << place) + smaller] = child(nodes, subsets[smaller], item)
    return (1 << size) - 1


@kernel
def _split(nodes: Ints, rows: int, confidence: float, lift: float, subsets: Ints, found: Ints) -> int:
    size = 0
    for node in range(1, len(nodes)):
        whole = _subsets(nodes, node, subsets)
        for part in range(1, whole):
            antecedent, consequent = subsets[part], subsets[whole - part]
            share = nodes[node, COUNT] / nodes[antecedent, COUNT]
            if share >= confidence and share * rows / nodes[consequent, COUNT] >= lift:
                if size == len(found):
                    return -1
                found[size, 0], found[size, 1], found[size, 2] = antecedent, consequent, node
                size += 1
    return size


@kernel
def _absorb(
    nodes: Ints,
    antecedents: Ints,
    consequents: Ints,
    lifts: NDArray[np.float64],
    starts: NDArray[np.intp],
    subsets: Ints,
    marks: NDArray[np.bool_],
) -> None:
    whole = 0
    for rule in range(len(marks)):
        if rule == starts[antecedents[rule]]:
            whole = _subsets(nodes, antecedents[rule], subsets)
        for part in range(1, whole):
            low, end = starts[subsets[part]], starts[subsets[part] + 1]
            high = end
            while low < high:
                middle = (low + high) // 2
                if consequents[middle] < consequents[rule]:
                    low = middle + 1
                else:
                    high = middle
            if low < end and consequents[low] == consequents[rule] and lifts[low] < lifts[rule]:
                marks[low] = True
