"""The score from which a trained model counts a person as high risk."""

import numpy as np
from numpy.typing import NDArray

MOST_FLAGGED = 1 / 3  # beyond this a flag no longer tells an officer where to start
# Two significant digits, from 0.0001 to 0.99.
_CANDIDATES = np.concatenate([np.arange(10, 100) / 10**digits for digits in (5, 4, 3, 2)])


def choose_threshold(probabilities: NDArray[np.float64], rate: float) -> float:
    """The round figure that flags about as many rows as have the outcome, and about a third at most.

    False alarms then balance misses whatever the outcome's rate, which no fixed probability does.

    >>> choose_threshold(np.linspace(0, 0.1, 1000), rate=0.05)
    0.095
    """
    flagged = 1 - np.searchsorted(np.sort(probabilities), _CANDIDATES) / len(probabilities)
    # Where many share a score, flagging nobody may come nearest, and is still of no use.
    distance = np.abs(flagged - min(rate, MOST_FLAGGED)) + (flagged == 0) + 2 * (flagged == 1)
    nearest = _CANDIDATES[flagged == flagged[distance.argmin()]]
    return float(nearest[len(nearest) // 2])
