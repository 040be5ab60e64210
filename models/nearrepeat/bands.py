"""Compiled counting of pairs by band of distance and of time, under many permutations at once."""

import math

import numpy as np
from numba import njit

from models.compiled import step
from models.geometry import ECCENTRICITY_SQUARED, Floats
from models.nearrepeat.cells import Ints
from models.nearrepeat.shuffles import NARROW, Ranks, add_partners, carry

EUCLIDEAN, MANHATTAN_IN_PLANE, MANHATTAN_ON_EARTH = range(3)
# Comparing this many pairs in a run costs about as much as one step through a crowd's running totals.
PAIRS_PER_STEP = 50


@step
def _blocks(x: float, y: float, z: float, dx: float, dy: float, dz: float) -> float:
    """Metres east plus metres north, for a short way from a point on the Earth."""
    ring = max(math.sqrt(x * x + y * y), 1e-9)
    up = z / (1 - ECCENTRICITY_SQUARED)
    north = (dz * ring - up * (dx * x + dy * y) / ring) / math.sqrt(ring * ring + up * up)
    return abs(dy * x - dx * y) / ring + abs(north)


@njit
def _add_crowd(
    counts: Ints, own: Ints, near: Ints, found: Ints, size: int, rank: Ranks, low: Ranks, width: Ranks
) -> None:
    """Count the pairs of one crowded point from running totals of its times, without visiting them."""
    below = np.empty(size + 1, np.int32)
    for run in range(counts.shape[2]):
        below.fill(0)
        for seat in own:
            below[np.int64(rank[seat + run]) + 1] = 1
        for i in range(size):
            below[i + 1] += below[i]
        for window in range(len(low)):
            for band in range(len(found)):
                total = among = 0
                for k in range(found[band]):
                    at = near[band, k] + run
                    total += below[low[window, at] + width[window, at]] - below[low[window, at]]
                    if band == 0 and k == len(own) - 1:  # so far each pair twice, and each with itself
                        among = (total + len(own)) // 2
                counts[band, window, run] += total - among


@njit(cache=True, nogil=True)
def count_bands(
    xyz: Floats,
    starts: Ints,
    links: Ints,
    edges: Floats,
    metric: int,
    seats: Ints,
    runs: int,
    rank: Ranks,
    low: Ranks,
    width: Ranks,
) -> tuple[Ints, Ints]:
    """Unordered pairs in each distance band, which ends at its edge; and those by (band, window, run)."""
    x, y, z = xyz[0], xyz[1], xyz[2]
    bands, windows = len(edges), len(low)
    pairs, held, found = np.zeros(bands, np.int64), np.zeros(bands, np.int64), np.zeros(bands, np.int64)
    counts, sums = np.zeros((bands, windows, runs), np.int64), np.zeros((bands, windows, runs), rank.dtype)
    near = np.empty((bands, len(x)), np.int64)
    first_link = cell = i = 0
    while i < len(x):
        while starts[cell + 1] <= i:
            cell += 1
        while first_link < len(links) and links[first_link, 0] < cell:
            first_link += 1
        own = 1  # incidents at this very point; they come first among its neighbours
        while i + own < len(x) and x[i + own] == x[i] and y[i + own] == y[i] and z[i + own] == z[i]:
            own += 1

        found.fill(0)
        start, stop, link = i, starts[cell + 1], first_link
        while True:
            for j in range(start, stop):
                dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
                distance = math.sqrt(dx * dx + dy * dy + dz * dz)
                if distance >= edges[bands - 1]:
                    continue
                if metric == MANHATTAN_IN_PLANE:
                    distance = abs(dx) + abs(dy)
                elif metric == MANHATTAN_ON_EARTH:
                    distance = _blocks(x[i] + dx / 2, y[i] + dy / 2, z[i] + dz / 2, dx, dy, dz)
                band = 0
                for edge in edges:
                    band += distance >= edge
                if band < bands:
                    near[band, found[band]] = seats[j]
                    found[band] += 1
            if link == len(links) or links[link, 0] != cell:
                break
            start, stop, link = starts[links[link, 1]], starts[links[link, 1] + 1], link + 1

        neighbours = 0
        for band in range(bands):
            pairs[band] += own * found[band]
            neighbours += found[band]
        pairs[0] -= own * (own + 1) // 2
        if own * neighbours * windows > PAIRS_PER_STEP * (len(x) + neighbours * windows):
            _add_crowd(counts, seats[i : i + own], near, found, len(x), rank, low, width)
        else:
            for k in range(own):
                for band in range(bands):
                    others = near[band, k + 1 if band == 0 else 0 : found[band]]
                    held[band] += len(others)
                    for window in range(windows):
                        if held[band] > NARROW:
                            carry(sums[band, window], counts[band, window])
                        add_partners(
                            sums[band, window], seats[i + k], others, rank, low[window], width[window]
                        )
                    if held[band] > NARROW:
                        held[band] = len(others)
        i += own
    for band in range(bands):
        for window in range(windows):
            carry(sums[band, window], counts[band, window])
    return pairs, counts
