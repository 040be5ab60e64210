"""Arrays that grow as rows arrive."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def with_room(array: NDArray[Any], size: int, used: int | None = None) -> NDArray[Any]:
    """The array itself if it holds `size` rows, or else a larger copy whose new rows are zero.

    Only the first `used` rows are copied, if that is given.
    """
    if size <= len(array):
        return array
    larger = np.zeros((max(size, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    # As bytes, because NumPy copies records field by field.
    larger[: len(array[:used])].view(np.uint8)[...] = array[:used].view(np.uint8)
    return larger
