"""The compiled loop that measures sets of incidents.

Row r has the observations `codes[start[r] : start[r] + count[r]]`. Every code is below `values`.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models.compiled import step
from models.geometry import Floats
from models.homogeneity.entropy import DECIMALS

Ints = NDArray[np.int64]
Codes = NDArray[np.int32]

FIXED = 2.0**52  # entropy is summed in whole units of 1 / FIXED, so that the order of terms has no say


@step
def _rounded(bits: float) -> float:
    return np.rint(bits * 10**DECIMALS) / 10**DECIMALS


@njit(cache=True, nogil=True, error_model="numpy")
def measure_sets(
    codes: Codes, start: Ints, count: Codes, values: int, people: int, rows: Ints, sets: Ints, number: int
) -> Floats:
    """For each set: the EOAs, the EOC, its incidents, those with a known value, and its repeat offenders.

    An EOA of fewer than two known values is NaN. Offenders' codes are below `people`; 0 leaves them out.
    """
    attributes = codes.shape[1] - 1
    figures = np.zeros((number, attributes + 4))
    # Each set's rows as a linked list. Both arrays hold a position plus one.
    head, following = np.zeros(number, np.int64), np.zeros(len(rows), np.int64)
    for i in range(len(rows)):
        covered = False
        for observation in range(start[rows[i]], start[rows[i]] + count[rows[i]]):
            for a in range(attributes):
                covered |= codes[observation, a] >= 0
        figures[sets[i], attributes + 1] += 1
        figures[sets[i], attributes + 2] += covered
        if count[rows[i]]:
            following[i], head[sets[i]] = head[sets[i]], i + 1
    most = 0
    for row in rows:
        most += count[row]
    tally, used = np.zeros(max(values, people), np.int32), np.zeros(most + 1, np.int64)
    for owner in range(number):
        eoc = np.nan
        for a in range(attributes + (people > 0)):
            total = distinct = bits = 0
            i = head[owner] - 1
            while i >= 0:
                for observation in range(start[rows[i]], start[rows[i]] + count[rows[i]]):
                    code = codes[observation, a]
                    if code >= 0:
                        used[distinct] = code
                        distinct += tally[code] == 0
                        tally[code] += 1
                        total += 1
                i = following[i] - 1
            for value in range(distinct):
                code = used[value]
                if a < attributes:
                    bits += round(tally[code] / total * math.log2(total / tally[code]) * FIXED)
                else:
                    figures[owner, attributes + 3] += tally[code] > 1
                tally[code] = 0
            if a < attributes:
                figures[owner, a] = eoa = _rounded(bits / FIXED) if total >= 2 else np.nan
                if total >= 2:
                    eoc = eoa if math.isnan(eoc) else eoc + eoa
        figures[owner, attributes] = _rounded(eoc)
    return figures
