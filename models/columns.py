"""Appending to columns in one compiled pass: NumPy's cost per call would dwarf a single event's work."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.compiled import kernel, step
from models.geometry import earth_axes

_earth_axes = step(earth_axes)


@kernel
def append_rows(
    new: NDArray[Any],
    start: int,
    group_of: NDArray[np.int32],
    rows: NDArray[Any],
    time: NDArray[np.int64],
    xyz: NDArray[np.float64],
    group: NDArray[np.int32],
    alive: NDArray[np.bool_],
) -> None:
    for at in range(len(new)):
        row, record = start + at, new[at]
        rows[row], time[row], group[row] = record, record["time"], group_of[record["category"]]
        xyz[row, 0], xyz[row, 1], xyz[row, 2] = _earth_axes(record["lon"], record["lat"])
        alive[row] = group[row] >= 0
        if record["previous"] >= 0:
            alive[record["previous"]] = False


@kernel
def append_names(text: bytes, row: int, names: NDArray[np.uint8], ends: NDArray[np.int64]) -> None:
    """Add names that byte 255 separates. Name `row` is `names[ends[row] : ends[row + 1]]`."""
    end = ends[row]
    for byte in text:
        if byte == 255:
            row += 1
            ends[row] = end
        else:
            names[end] = byte
            end += 1
    ends[row + 1] = end
