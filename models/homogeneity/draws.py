"""The EOC of random draws of whole incidents, for every size of draw in one pass."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models.geometry import Floats


@njit(cache=True)
def _scramble(state: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@njit(cache=True, nogil=True)
def draw_eocs(
    codes: NDArray[np.int32], starts: NDArray[np.int64], sizes: NDArray[np.int64], keys: NDArray[np.uint64]
) -> Floats:
    """EOCs by size and run, drawing without replacement. `sizes` ascend, and each run has its own key.

    Incident i has the observations `codes[starts[i] : starts[i + 1]]`. A draw of k incidents is the draw of
    k - 1 and one more, so the result for a size does not depend on which other sizes are asked for.
    """
    incidents, attributes = len(starts) - 1, codes.shape[1]
    weight = np.arange(len(codes) + 1) * np.log2(np.maximum(np.arange(len(codes) + 1), 1))
    tally = np.zeros((attributes, codes.max() + 1), np.int32)
    order, swapped = np.arange(incidents), np.empty(sizes[-1], np.int64)
    eocs = np.zeros((len(sizes), len(keys)))
    for run, state in enumerate(keys):
        total, weights = np.zeros(attributes, np.int64), np.zeros(attributes)
        wanted = 0
        for drawn in range(sizes[-1]):
            state += np.uint64(0x9E3779B97F4A7C15)
            pick = drawn + np.int64(_scramble(state) % np.uint64(incidents - drawn))
            swapped[drawn] = pick
            order[drawn], order[pick] = order[pick], order[drawn]
            for observation in range(starts[order[drawn]], starts[order[drawn] + 1]):
                for a in range(attributes):
                    code = codes[observation, a]
                    if code >= 0:
                        weights[a] += weight[tally[a, code] + 1] - weight[tally[a, code]]
                        tally[a, code] += 1
                        total[a] += 1
            if drawn + 1 == sizes[wanted]:
                for a in range(attributes):
                    eocs[wanted, run] += (weight[total[a]] - weights[a]) / max(total[a], 1)
                wanted += 1
        # Undoing the draw costs its size, where starting afresh would cost the window's.
        for drawn in range(sizes[-1] - 1, -1, -1):
            for observation in range(starts[order[drawn]], starts[order[drawn] + 1]):
                for a in range(attributes):
                    tally[a, max(codes[observation, a], 0)] = 0
            order[drawn], order[swapped[drawn]] = order[swapped[drawn]], order[drawn]
    return eocs
