"""The compiled loops that compare sets of incidents with random draws of whole incidents."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models.compiled import allocating_step, step
from models.geometry import Floats
from models.homogeneity.entropy import TOLERANCE
from models.homogeneity.loops import Codes, Ints, measure_sets

Flags = NDArray[np.bool_]


@njit(cache=True, nogil=True, error_model="numpy")
def compare_sets(
    codes: Codes,
    start: Ints,
    count: Codes,
    values: int,
    known: Flags,
    solved: Flags,
    time: Ints,
    tiebreak: NDArray[np.uint32],
    rows: Ints,
    sets: Ints,
    number: int,
    window: Ints,
    ignored: Flags,
    fewest: int,
    keys: NDArray[np.uint64],
) -> Floats:
    """For each set's solved rows: p, the least p possible, and the draws' mean EOC.

    They are NaN for a set with under `fewest` incidents. Sets that have the same attributes share draws.
    """
    attributes, pool = known.shape[1], _solved(window, window, solved)
    _in_order(pool, time, tiebreak)
    rows, sets = _solved(rows, rows, solved), _solved(sets, rows, solved)
    figures = measure_sets(codes, start, count, values, np.int64(0), rows, sets, number)  # type: ignore[arg-type]
    compared, size = np.zeros((len(figures), 3)), np.zeros(len(figures), np.int64)
    for owner in range(number):
        for a in range(attributes):
            if ignored[a] and not math.isnan(figures[owner, a]):
                figures[owner, attributes] -= figures[owner, a]
                figures[owner, a] = np.nan
    for i in range(len(rows)):
        size[sets[i]] += _has_any(known, rows[i], figures[sets[i]])
    for owner in range(len(figures)):
        compared[owner, 0] = compared[owner, 1] = compared[owner, 2] = np.nan
    usable, chosen = np.zeros(len(pool), np.int64), np.zeros(len(figures), np.int64)
    for first in range(len(figures)):
        if size[first] < fewest:
            continue
        available = alike = longest = lines = 0
        for row in pool:
            usable[available] = row
            available += _has_any(known, row, figures[first])
        line_of = np.zeros(available // 2 + 1, np.int64)  # by size: its line of draws plus one, or 0
        for owner in range(first, len(figures)):
            same = size[owner] >= fewest
            for a in range(attributes):
                same &= math.isnan(figures[owner, a]) == math.isnan(figures[first, a])
            # A hotspot that is most of the window would be compared with itself.
            if same and 2 * size[owner] <= available:
                chosen[alike], alike, longest = owner, alike + 1, max(longest, size[owner])
                if not line_of[size[owner]]:
                    line_of[size[owner]] = lines = lines + 1
            if same:
                size[owner] *= -1  # done
        eocs = np.zeros((lines, len(keys)))
        has = figures[first, :attributes]
        _draw(codes, start, count, values, has, usable[:available], line_of[: longest + 1], keys, eocs)
        for owner in chosen[:alike]:
            as_alike, identical, total = 1, 1, 0.0
            for eoc in eocs[line_of[-size[owner]] - 1]:
                as_alike += eoc <= figures[owner, attributes] + TOLERANCE
                identical += eoc <= TOLERANCE
                total += eoc
            compared[owner, 0], compared[owner, 1] = as_alike / (1 + len(keys)), identical / (1 + len(keys))
            compared[owner, 2] = total / len(keys)
    return compared


@step
def _has_any(known: Flags, row: int, eoa: Floats) -> bool:
    """Whether a row has a value of some attribute whose EOA is not null."""
    found = False
    for a in range(known.shape[1]):
        found |= known[row, a] and not math.isnan(eoa[a])
    return found


@step
def _below(state: np.uint64, limit: int) -> int:
    """A number below `limit`, by the output function of SplitMix64."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((state >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))  # type: ignore[return-value]


@allocating_step
def _draw(
    codes: Codes,
    start: Ints,
    count: Codes,
    values: int,
    eoa: Floats,
    pool: Ints,
    line_of: Ints,
    keys: NDArray[np.uint64],
    eocs: Floats,
) -> None:
    """Fill in EOCs by line and run, on the attributes that `eoa` has, drawing without replacement.

    Each run has its own key. A draw of k incidents is the draw of k - 1 and one more, so the result for
    a size does not depend on which other sizes are asked for.
    """
    longest, total, widest = len(line_of) - 1, 0, 0
    for row in pool:
        total, widest = total + count[row], max(widest, count[row])
    most = min(total, longest * widest)
    weight = np.zeros(most + 2)  # n log n
    for n in range(2, len(weight)):
        weight[n] = n * math.log2(n)
    tally = np.zeros(values + 1, np.int64)  # by code + 1
    swapped, drawn, ends = np.zeros(longest, np.int64), np.zeros(most, np.int64), np.zeros(longest, np.int64)
    for run in range(len(keys)):
        state, size = keys[run], 0
        for k in range(longest):
            state += np.uint64(0x9E3779B97F4A7C15)
            swapped[k] = pick = k + _below(state, len(pool) - k)
            pool[k], pool[pick] = pool[pick], pool[k]
            drawn[size] = start[pool[k]]
            for extra in range(1, count[pool[k]]):
                drawn[size + extra] = drawn[size] + extra
            ends[k] = size = size + count[pool[k]]
        for a in range(len(eoa)):
            if math.isnan(eoa[a]):
                continue
            done, weights = 0, 0.0
            for k in range(longest):
                if not line_of[k + 1]:
                    continue
                for i in range(done, ends[k]):
                    code = np.uint64(codes[np.uint64(drawn[i]), a] + 1)
                    before = np.uint64(tally[code])
                    weights += weight[before + np.uint64(1)] - weight[before]
                    tally[code] += 1
                done = ends[k]
                # Unknown values were counted as one more value, to spare a branch, and come off here.
                known = done - tally[0]
                eocs[line_of[k + 1] - 1, run] += (weight[known] - weights + weight[tally[0]]) / max(known, 1)
            for i in range(size):
                tally[np.uint64(codes[np.uint64(drawn[i]), a] + 1)] = 0
        # Undoing the draw costs its size, where starting afresh would cost the window's.
        for k in range(longest - 1, -1, -1):
            pool[k], pool[swapped[k]] = pool[swapped[k]], pool[k]


@allocating_step
def _solved(column: Ints, rows: Ints, solved: Flags) -> Ints:
    """`column[solved[rows]]`, which takes longer to compile."""
    kept, size = np.zeros(len(rows), np.int64), 0
    for i in range(len(rows)):
        kept[size] = column[i]
        size += solved[rows[i]]
    return kept[:size]


@step
def _in_order(pool: Ints, time: Ints, tiebreak: NDArray[np.uint32]) -> None:
    """Sort rows by time and tiebreak. Shell's sort, as they are nearly in order already."""
    gap = len(pool)
    while gap > 1:
        gap = gap // 4 + 1
        for i in range(gap, len(pool)):
            row, at = pool[i], i
            while at >= gap and (
                time[pool[at - gap]] > time[row]
                or (time[pool[at - gap]] == time[row] and tiebreak[pool[at - gap]] > tiebreak[row])
            ):
                pool[at] = pool[at - gap]
                at -= gap
            pool[at] = row
