"""The compiled loops: entropies of sets of incidents, and of random draws of whole incidents.

Row r has the observations `codes[start[r] : start[r] + count[r]]`. Every code is below `values`.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models.geometry import Floats

Ints = NDArray[np.int64]
Codes = NDArray[np.int32]

FIXED = 2.0**52  # entropy is summed in whole units of 1 / FIXED, so that the order of terms has no say


@njit(cache=True, nogil=True)
def set_entropies(
    codes: Codes, start: Ints, count: Codes, values: int, rows: Ints, sets: Ints, eoa: Floats
) -> None:
    """Fill in `eoa`, by set and attribute, where there are two known values or more."""
    # Each set's rows as a linked list.
    head, following = np.full(len(eoa), -1), np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        following[i], head[sets[i]] = head[sets[i]], i
    tally, used = np.zeros(values, np.int64), np.empty(values + 1, np.int64)
    for owner in range(len(eoa)):
        for a in range(eoa.shape[1]):
            total = distinct = bits = 0
            i = head[owner]
            while i >= 0:
                for observation in range(start[rows[i]], start[rows[i]] + count[rows[i]]):
                    code = codes[observation, a]
                    if code >= 0:
                        used[distinct] = code
                        distinct += tally[code] == 0
                        tally[code] += 1
                        total += 1
                i = following[i]
            for code in used[:distinct]:
                bits += round(tally[code] / total * math.log2(total / tally[code]) * FIXED)
                tally[code] = 0
            if total >= 2:
                eoa[owner, a] = bits / FIXED


@njit(cache=True)
def _below(state: np.uint64, limit: int) -> int:
    """A number below `limit`, by the output function of SplitMix64."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((state >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]


@njit(cache=True, nogil=True, error_model="numpy")
def draw_eocs(
    codes: Codes,
    start: Ints,
    count: Codes,
    values: int,
    columns: Ints,
    pool: Ints,
    sizes: Ints,
    keys: NDArray[np.uint64],
) -> Floats:
    """EOCs on the attributes `columns`, by size and run, drawing from `pool` without replacement.

    `sizes` ascend, and each run has its own key. A draw of k incidents is the draw of k - 1 and one more,
    so the result for a size does not depend on which other sizes are asked for.
    """
    longest = sizes[-1]
    most = min(count[pool].sum(), longest * count[pool].max())
    weight = np.zeros(most + 2)  # n log n
    for n in range(2, len(weight)):
        weight[n] = n * math.log2(n)
    tally = np.zeros(values + 1, np.int64)  # by code + 1
    swapped, drawn, ends = np.empty(longest, np.int64), np.empty(most, np.int64), np.empty(longest, np.int64)
    pool, eocs = pool.copy(), np.zeros((len(sizes), len(keys)))
    for run, state in enumerate(keys):
        size = 0
        for k in range(longest):
            state += np.uint64(0x9E3779B97F4A7C15)
            swapped[k] = pick = k + _below(state, len(pool) - k)
            pool[k], pool[pick] = pool[pick], pool[k]
            drawn[size] = start[pool[k]]
            for extra in range(1, count[pool[k]]):
                drawn[size + extra] = drawn[size] + extra
            ends[k] = size = size + count[pool[k]]
        for a in columns:
            done, weights = 0, 0.0
            for wanted, k in enumerate(sizes):
                for i in range(done, ends[k - 1]):
                    code = np.uint64(codes[np.uint64(drawn[i]), a] + 1)
                    before = np.uint64(tally[code])
                    weights += weight[before + np.uint64(1)] - weight[before]
                    tally[code] += 1
                done = ends[k - 1]
                # Unknown values were counted as one more value, to spare a branch, and come off here.
                known = done - tally[0]
                eocs[wanted, run] += (weight[known] - weights + weight[tally[0]]) / max(known, 1)
            for i in range(size):
                tally[np.uint64(codes[np.uint64(drawn[i]), a] + 1)] = 0
        # Undoing the draw costs its size, where starting afresh would cost the window's.
        for k in range(longest - 1, -1, -1):
            pool[k], pool[swapped[k]] = pool[swapped[k]], pool[k]
    return eocs


@njit(cache=True, nogil=True)
def shares_at_most(eocs: Floats, line: Ints, limit: Floats) -> Floats:
    """For each limit, the Monte Carlo p of a draw at or below it, among the runs `eocs[line]`."""
    shares = np.empty(len(line))
    for i in range(len(line)):
        hits = 1
        for eoc in eocs[line[i]]:
            hits += eoc <= limit[i]
        shares[i] = hits / (1 + eocs.shape[1])
    return shares
