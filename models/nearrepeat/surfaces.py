"""Compiled upkeep of the density surfaces that a forecast mixes, and the placing of squares on the mixture.

Positions are in cell sides. Only cells near an incident exist: `keys` lists them row by row, so a run of
cells in one row is a run of indices. Each cell has PARTS x PARTS parts.
"""

import heapq
import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models.compiled import kernel, step
from models.geometry import Floats
from models.nearrepeat.cells import ROW_SHIFT, Ints

PARTS = 4
RADII = (1.5, 3.0, 6.0)  # of the smoothing kernels, in cell sides
LIFETIMES = (math.inf, 240.0, 60.0, 15.0, 4.0)  # days in which an incident's weight falls by a factor of e
MARGIN = 8  # cells that must exist on every side of an incident's own
NOTHING = 1e-12  # a square that covers no more than this holds only rounding
_LONGEST_CLIMB = 1000  # days after which weights are scaled back, well before they overflow


@step
def _index(keys: Ints, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low


@kernel
def play(
    events: Ints,
    xy: Floats,
    day: Ints,
    cell: Ints,
    part: Ints,
    keys: Ints,
    origin: Ints,
    totals: Floats,
    counts: Floats,
    spots: Floats,
    smooth: Floats,
    weights: Floats,
    forecasts: Floats,
) -> None:
    """`~i` notes what each surface gave incident i's place; `i` adds it to the surfaces.

    Old weights are left alone and new ones grow, from 1 on day `origin`. Surfaces are by lifetime:
    `counts` by cell, `spots` by part, and `smooth` by radius and cell.
    """
    for event in events:
        i = max(event, ~event)
        if event < 0:
            for life in range(len(LIFETIMES)):
                share = 1 / max(totals[life], 1e-300)
                forecasts[i, 0, life] = spots[life, cell[i], part[i]] * PARTS**2 * share
                for size in range(len(RADII)):
                    forecasts[i, 1 + size, life] = smooth[size, life, cell[i]] * share
            continue
        for life in range(len(LIFETIMES)):
            if day[i] - origin[life] > _LONGEST_CLIMB:
                fade, origin[life] = math.exp((origin[life] - day[i]) / LIFETIMES[life]), day[i]
                totals[life] *= fade
                for at in range(len(keys)):
                    counts[life, at] *= fade
                    for k in range(PARTS**2):
                        spots[life, at, k] *= fade
                    for size in range(len(RADII)):
                        smooth[size, life, at] *= fade
            weights[life] = math.exp((day[i] - origin[life]) / LIFETIMES[life])
            totals[life] += weights[life]
            counts[life, cell[i]] += weights[life]
            spots[life, cell[i], part[i]] += weights[life]
        east, north = xy[i, 0] % 1 - 0.5, xy[i, 1] % 1 - 0.5
        for up in range(2 - MARGIN, MARGIN - 1):
            middle = _index(keys, keys[cell[i]] + (up << ROW_SHIFT))
            for size in range(len(RADII)):
                squared = RADII[size] ** 2
                room = squared - (up - north) ** 2
                if room > 0:
                    half = math.sqrt(room)
                    for across in range(math.ceil(east - half), math.floor(east + half) + 1):
                        quartic = (room - (across - east) ** 2) ** 2 * (3 / math.pi / squared**3)
                        for life in range(len(LIFETIMES)):
                            smooth[size, life, middle + across] += weights[life] * quartic


@njit(cache=True, nogil=True)
def place_squares(
    blocks: Ints, counts: Floats, spots: Floats, spot_weights: Floats, smooth: Floats, squares: int
) -> tuple[Ints, Floats, NDArray[np.bool_]]:
    """Greedily place squares, a cell wide, at any part, where they cover most and do not overlap.

    The surface is `spot_weights` times `spots`, plus `smooth` by cell. A row of `blocks` is a cell and its
    neighbours east, north and north-east. Returns the south-west (cell, part) of each square, what each
    covers, and which parts of each cell are covered.
    """
    taken = np.zeros((len(smooth), PARTS**2), np.bool_)
    corners, covers = np.empty((squares, 2), np.int64), np.empty(squares)
    held = np.zeros(len(smooth))
    for life in range(len(spot_weights)):
        for at in range(len(held)):
            held[at] += spot_weights[life] * counts[life, at]
    # Each block waits under an upper bound on its best square, made exact when it comes to the top.
    waiting = [(0.0, -1)]
    for block in range(len(blocks)):
        a, b, c, d = blocks[block, 0], blocks[block, 1], blocks[block, 2], blocks[block, 3]
        bound = held[a] + held[b] + held[c] + held[d] + max(smooth[a], smooth[b], smooth[c], smooth[d])
        if bound > NOTHING:
            waiting.append((-bound, block))
    heapq.heapify(waiting)

    # The surface is mixed as cells are first needed. A part that is taken holds -2, and the whole at most 1.
    surface, mixed = np.empty((len(smooth), PARTS**2)), np.zeros(len(smooth), np.bool_)
    sums = np.zeros((2 * PARTS, 2 * PARTS))  # running totals over a block
    placed = 0
    while placed < squares and len(waiting) > 1:
        block = heapq.heappop(waiting)[1]
        for corner in range(4):
            at = blocks[block, corner]
            if not mixed[at]:
                mixed[at] = True
                for part in range(PARTS**2):
                    surface[at, part] = smooth[at] / PARTS**2
                for life in range(len(spot_weights)):
                    if spot_weights[life] * held[at] > 0:
                        for part in range(PARTS**2):
                            surface[at, part] += spot_weights[life] * spots[life, at, part]
        for y in range(2 * PARTS - 1):
            across = 0.0
            for x in range(2 * PARTS - 1):
                across += surface[blocks[block, y // PARTS * 2 + x // PARTS], y % PARTS * PARTS + x % PARTS]
                sums[y + 1, x + 1] = sums[y, x + 1] + across
        best, south, west = 0.0, 0, 0
        for y in range(PARTS):
            for x in range(PARTS):
                top, right = y + PARTS, x + PARTS
                cover = sums[top, right] - sums[top, x] - sums[y, right] + sums[y, x]
                if cover > best:
                    best, south, west = cover, y, x
        if NOTHING < best < -waiting[0][0]:
            heapq.heappush(waiting, (-best, block))
        elif best > NOTHING:
            corners[placed, 0], corners[placed, 1], covers[placed] = (
                blocks[block, 0],
                south * PARTS + west,
                best,
            )
            placed += 1
            for y in range(south, south + PARTS):
                for x in range(west, west + PARTS):
                    at, part = blocks[block, y // PARTS * 2 + x // PARTS], y % PARTS * PARTS + x % PARTS
                    taken[at, part], surface[at, part] = True, -2
    return corners[:placed], covers[:placed], taken
