"""Where one category's next incidents are likeliest, learnt a day at a time from its own past.

The forecast is a mixture of density surfaces: past incidents, kept at their spot or smoothed over one of
three distances, and fading at one of five rates. Those that never fade are the long-run level; those that
fade fast are near repeats. The mixture is the one that would have forecast the past best, a day ahead.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.geometry import Floats
from models.nearrepeat.cells import ORIGIN, ROW_SHIFT, Ints
from models.nearrepeat.surfaces import LIFETIMES, MARGIN, PARTS, RADII, place_squares, play

FITTED = 4000  # the newest incidents, to which the mixture is fitted
ITERATIONS = 60
NORTH = 1 << ROW_SHIFT


class Squares(NamedTuple):
    corners: Floats  # south-west, in cell sides; best first
    shares: Floats  # of the surface that each covers
    taken: NDArray[np.bool_]  # by cell and part


class Forecaster:
    """`xy` is in cell sides. An incident happened on `day`, and was known by the end of day `known`."""

    def __init__(self, xy: Floats, day: Ints, known: Ints, cells_in_area: float) -> None:
        self._xy, self._day, self._known, self._even = xy, day, known, 1 / cells_in_area
        column, row = np.floor(xy * PARTS).astype(np.int64).T
        own = (row // PARTS + ORIGIN) * NORTH + column // PARTS + ORIGIN
        around = np.arange(-MARGIN, MARGIN + 1)
        keys = self._keys = _distinct(_distinct(_distinct(own)[:, None] + around)[:, None] + around * NORTH)
        self.cell, self.part = keys.searchsorted(own), row % PARTS * PARTS + column % PARTS
        blocks = keys[:, None] + [0, 1, NORTH, NORTH + 1]
        found = keys.searchsorted(blocks).clip(max=len(keys) - 1)
        self._blocks = found[(keys[found] == blocks).all(axis=1)]

        # An incident is forecast on the morning of its day, and added on the evening that it is known.
        moments = np.concatenate([2 * day, 2 * known + 1])
        order = np.argsort(moments, kind="stable")
        self._moments, self._played = moments[order], 0
        self._events = np.concatenate([~np.arange(len(day)), np.arange(len(day))])[order]

        lives = len(LIFETIMES)
        self._origin, self._totals = np.full(lives, day.min()), np.zeros(lives)
        self.counts = np.zeros((lives, len(keys)))
        self.smooth = np.zeros((len(RADII), lives, len(keys)))
        self._spots = np.zeros((lives, len(keys), PARTS**2))
        self._forecasts = np.zeros((len(day), 1 + len(RADII), lives))
        self._today = int(day.min())
        self.mixture = np.zeros((1 + len(RADII), lives))  # what is left of 1 is spread evenly

    def advance(self, day: int) -> None:
        """Move on to the morning of `day`."""
        stop = int(self._moments.searchsorted(2 * day))
        incidents = self._xy, self._day, self.cell, self.part, self._keys
        surfaces = self._origin, self._totals, self.counts, self._spots, self.smooth
        play(
            self._events[self._played : stop],
            *incidents,
            *surfaces,
            np.empty(len(LIFETIMES)),
            self._forecasts,
        )
        self._played, self._today = stop, day

    def fit(self) -> None:
        """Maximum likelihood by expectation-maximisation. The first third had too little past to tell."""
        rows = np.flatnonzero(self._known < self._today)
        rows = rows[np.argsort(self._day[rows], kind="stable")][len(rows) // 3 :][-FITTED:]
        given = np.column_stack(
            [self._forecasts[rows].reshape(len(rows), -1), np.full(len(rows), self._even)]
        )
        weights = np.full(given.shape[1], 1 / given.shape[1])
        for _ in range(ITERATIONS):
            weights *= (1 / (given @ weights)) @ given / len(rows)
        self.mixture = weights[:-1].reshape(self.mixture.shape)

    def squares(self, count: int, mixture: Floats | None = None) -> Squares:
        """The best squares under the fitted mixture, or another. Fewer, if the past leaves nowhere else."""
        weights = (self.mixture if mixture is None else mixture) / self._totals.clip(1e-300)
        smooth = weights[1:].ravel() @ self.smooth.reshape(-1, len(self._keys))
        count = min(count, len(self._keys))
        corners, shares, taken = place_squares(
            self._blocks, self.counts, self._spots, weights[0], smooth, count
        )
        keys, parts = self._keys[corners[:, 0]], corners[:, 1]
        cells = np.column_stack([keys % NORTH, keys // NORTH]) - ORIGIN
        return Squares(cells + np.column_stack([parts % PARTS, parts // PARTS]) / PARTS, shares, taken)


def _distinct(keys: Ints) -> Ints:
    keys = np.sort(keys, axis=None)
    return keys[np.append(True, keys[1:] != keys[:-1])]
