"""Which rows of a history can be trained on when some people left before their outcome was known.

Counting them as not arrested lowers every probability. Dropping only them raises it, because an arrest
is seen sooner than a whole period without one. So each arrest is kept with the chance that the person
would have stayed in view to the end of the period. That is inverse-probability-of-censoring weighting,
done by thinning so that any estimator can use the rows unweighted.
"""

import numpy as np
from numpy.typing import NDArray


def usable(
    arrest: NDArray[np.int64],
    leaves: NDArray[np.int64],
    strata: NDArray[np.int64],
    horizon: int,
    draws: NDArray[np.float64],
) -> NDArray[np.bool_]:
    """The rows to keep. `arrest` and `leaves` are times from each row's date; `draws` are uniform on [0, 1).

    Leaving is taken to be unrelated to the outcome among the rows of one stratum.

    >>> never, stratum = 10**9, np.zeros(4, np.int64)
    >>> arrest, leaves = np.array([2, 2, never, never]), np.array([never, never, 5, never])
    >>> usable(arrest, leaves, stratum, 10, np.array([0.4, 0.6, 0.0, 0.9])).tolist()
    [True, False, False, True]
    """
    arrested = arrest <= np.minimum(leaves, horizon)
    lost = ~arrested & (leaves < horizon)
    keep = ~lost
    in_view = np.where(arrested, arrest, leaves)
    for stratum in np.unique(strata[lost]):
        rows = strata == stratum
        # Kaplan-Meier, with leaving as the event. At a tie the arrest comes first.
        times, left = np.unique(leaves[rows & lost], return_counts=True)
        later = np.count_nonzero(rows) - np.searchsorted(np.sort(in_view[rows]), times, "right")
        stays_from = np.append(np.cumprod((later / (later + left))[::-1])[::-1], 1.0)
        chosen = rows & arrested
        keep[chosen] = draws[chosen] < stays_from[np.searchsorted(times, arrest[chosen])]
    return keep
