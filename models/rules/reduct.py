"""A rough-set reduct by Johnson's algorithm: few attributes that tell decisions apart as all do."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.intp]


def johnson_reduct(attributes: Mapping[str, Codes], decision: Codes) -> list[str]:
    """Take the attribute that separates most pairs of rows with different decisions, while any does.

    The pairs are counted from the sizes of blocks of alike rows, so no discernibility matrix is built.
    Attributes that later choices made needless are dropped at the end, which Johnson's steps alone omit.

    >>> a, b, c = np.array([[0, 0, 1, 1], [0, 1, 0, 1], [0, 0, 0, 1]])
    >>> johnson_reduct({"a": a, "b": b, "c": c}, a ^ b)
    ['a', 'b']
    """
    chosen: list[str] = []
    blocks = np.zeros(len(decision), np.intp)
    confused = _confused(blocks, decision)
    while confused:
        left = {
            n: _confused(_refine(blocks, [c]), decision) for n, c in attributes.items() if n not in chosen
        }
        best = min(left, key=left.__getitem__, default=None)
        if best is None or left[best] == confused:
            break
        chosen.append(best)
        blocks, confused = _refine(blocks, [attributes[best]]), left[best]
    for name in chosen[::-1]:
        others = (attributes[other] for other in chosen if other != name)
        if _confused(_refine(np.zeros_like(blocks), others), decision) == confused:
            chosen.remove(name)
    return chosen


def _refine(blocks: Codes, columns: Iterable[Codes]) -> Codes:
    for codes in columns:
        blocks = np.unique(blocks * (codes.max() + 1) + codes, return_inverse=True)[1]
    return blocks


def _confused(blocks: Codes, decision: Codes) -> int:
    """The pairs of rows that share a block but not a decision."""
    alike = np.unique(blocks * (decision.max() + 1) + decision, return_counts=True)[1]
    return int((np.bincount(blocks) ** 2).sum() - (alike**2).sum()) // 2
