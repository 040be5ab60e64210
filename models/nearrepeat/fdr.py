"""False-discovery control."""

import numpy as np

from models.geometry import Floats


def q_values(p: Floats, family: int) -> Floats:
    """Benjamini-Hochberg q-values, in a family of tests whose other members have p = 1.

    >>> q_values(np.array([0.03, 0.001, 0.002]), family=10).round(3).tolist()
    [0.1, 0.01, 0.01]
    """
    order = np.argsort(p)
    scaled = p[order] * family / np.arange(1, len(p) + 1)
    q = np.empty(len(p))
    q[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return q
