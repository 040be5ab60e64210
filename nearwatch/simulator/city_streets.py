"""A simulated city's layout: districts with their own street grids, and a river between them."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]  # metres east + 1j * metres north of the centre

BLOCK = 120.0  # metres between streets
PLOT = 15.0  # metres between addresses
RIVER_WIDTH = 260.0
DISTRICTS = ("Central", "East", "Northeast", "North", "Northwest", "West", "Southwest", "South", "Southeast")


class Streets:
    def __init__(self, radius: float, random: np.random.Generator) -> None:
        self.radius = radius
        self._random = random
        ring = np.exp(2j * np.pi * np.arange(len(DISTRICTS) - 1) / (len(DISTRICTS) - 1))
        self._centres = radius * np.append(0, ring * random.uniform(0.55, 0.75, len(ring)))
        self._headings = np.exp(1j * random.uniform(-0.5, 0.5, len(DISTRICTS)))
        self._river_heading = np.exp(1j * random.uniform(0, np.pi))
        # Neighbourhoods of about a square kilometre, some far busier than others.
        count = max(8, round(3 * (radius / 1000) ** 2))
        self._neighbourhoods = radius * random.random(count) ** 0.6 * self.directions(count)
        weights = random.lognormal(0, 0.6, count)
        self._weights = weights / weights.sum()

    def directions(self, count: int) -> Points:
        return np.exp(2j * np.pi * self._random.random(count))

    def scatter(self, count: int, metres: float) -> Points:
        return self._random.normal(0, metres, count) + 1j * self._random.normal(0, metres, count)

    def anywhere(self, count: int) -> Points:
        """Addresses, drawn as people are spread."""
        around = self._random.choice(self._neighbourhoods, count, p=self._weights)
        return self.addresses(around + self.scatter(count, 450))

    def district(self, points: Points) -> NDArray[np.intp]:
        nearest, best = np.zeros(len(points), np.intp), np.full(len(points), np.inf)
        for index, centre in enumerate(self._centres):
            distance = abs(points - centre)
            nearest[distance < best] = index
            best = np.minimum(best, distance)
        return nearest

    def addresses(self, points: Points) -> Points:
        """The nearest address on a street to each point."""
        points = self._ashore(points)
        heading = self._headings[self.district(points)]
        along, across = (points / heading).real, (points / heading).imag
        street_x, street_y = (np.round(metres / BLOCK) * BLOCK for metres in (along, across))
        plot_x, plot_y = (np.round(metres / PLOT) * PLOT for metres in (along, across))
        on_avenue = abs(along - street_x) < abs(across - street_y)
        return np.where(on_avenue, street_x + 1j * plot_y, plot_x + 1j * street_y) * heading

    def _ashore(self, points: Points) -> Points:
        turned = points / self._river_heading
        from_river = turned.imag - self.radius * (0.3 + 0.15 * np.sin(3 * turned.real / self.radius))
        # Whatever falls in the water is spread over the bank, so that no line of crime forms along it.
        inland = np.sign(from_river) * (RIVER_WIDTH / 2 + 4 * abs(from_river))
        moved = np.where(abs(from_river) < RIVER_WIDTH / 2, inland - from_river, 0)
        return (turned + 1j * moved) * self._river_heading
