"""How scores were spread when a model was trained, and how far today's have moved from that."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.errors import InputError


class Reference(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    mean: float
    edges: tuple[float, ...]  # a score's bin is bisect_right(edges, score)
    shares: tuple[float, ...]  # one more than there are edges

    def __post_init__(self) -> None:
        rising = all(a < b for a, b in pairwise(self.edges))
        whole = abs(sum(self.shares) - 1) < 1e-3 and min(self.shares) >= 0
        if not (rising and whole and len(self.shares) == len(self.edges) + 1):
            raise InputError("the reference needs rising edges, and shares between them that add up to 1")

    @classmethod
    def of(cls, probabilities: NDArray[np.float64]) -> "Reference":
        """Bins that each hold about a tenth of the scores."""
        # Edges fall between scores, so rounding never moves a crowd of equal scores to another bin.
        distinct = np.unique(probabilities.round(9))
        deciles = np.quantile(probabilities, np.arange(1, 10) / 10, method="lower").round(9)
        below = np.unique(np.searchsorted(distinct, deciles))
        below = below[below < len(distinct) - 1]
        edges = (distinct[below] + distinct[below + 1]) / 2
        counts = np.bincount(np.searchsorted(edges, probabilities, "right"), minlength=len(edges) + 1)
        shares = counts / counts.sum()
        return cls(float(probabilities.mean()), tuple(edges.tolist()), tuple(shares.tolist()))

    def count(self, probabilities: Sequence[float] | NDArray[Any]) -> NDArray[np.intp]:
        """How many of the scores fall in each bin."""
        return np.bincount(np.searchsorted(self.edges, probabilities, "right"), minlength=len(self.shares))

    def stability_index(self, counts: Sequence[int] | NDArray[Any]) -> float | None:
        """The population stability index of scores counted by bin: above 0.25 is a large shift.

        It is None below ten scores a bin, where chance alone would look like drift.

        >>> round(Reference(0.3, (0.3,), (0.5, 0.5)).stability_index([2000, 8000]), 2)
        0.42
        """
        total = int(np.sum(counts))
        if total < 10 * len(self.shares):
            return None
        # Half a score in an empty bin keeps the logarithm finite.
        seen = np.maximum(counts, 0.5) / total
        expected = np.maximum(self.shares, 0.5 / total)
        return float(np.sum((seen - expected) * np.log(seen / expected)))
