"""Who committed a simulated city's incidents."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Invented names. The first is the city itself.
HOMETOWNS = (
    "Simton",
    "Alder Mill",
    "Birch Ford",
    "Cedar Lock",
    "Elm Reach",
    "Fir Cross",
    "Hazel Weir",
    "Oak Fen",
)
_HOMETOWN_SHARES = (0.30, 0.16, 0.13, 0.11, 0.09, 0.08, 0.07, 0.06)
MAX_MEMBERS = 3


class Offenders:
    """A group's members share a hometown and are close in age. Everyone else offends once, alone."""

    def __init__(self, group: NDArray[np.int64], groups: int, random: np.random.Generator) -> None:
        self._group = group  # of each incident, or -1
        self._members = random.choice([1, 2, 3], groups, p=[0.55, 0.3, 0.15])
        self._member_ages = _ages(groups, random)[:, None] + random.integers(-1, 2, (groups, MAX_MEMBERS))
        self._group_town = random.choice(len(HOMETOWNS), groups, p=_HOMETOWN_SHARES)
        self._age = _ages(len(group), random)
        self._town = random.choice(len(HOMETOWNS), len(group), p=_HOMETOWN_SHARES)
        self._turnout = random.integers(1, MAX_MEMBERS + 1, len(group))

    def members(self, group: int) -> list[dict[str, Any]]:
        town = HOMETOWNS[self._group_town[group]]
        ages = self._member_ages[group, : self._members[group]].tolist()
        return [{"id": f"g{group}-{n}", "age": age, "hometown": town} for n, age in enumerate(ages, 1)]

    def of(self, rows: NDArray[np.intp]) -> list[list[dict[str, Any]]]:
        """The offenders of each of some incidents."""
        columns = (rows, self._group[rows], self._turnout[rows], self._age[rows], self._town[rows])
        return [
            self.members(group)[:turnout]
            if group >= 0
            else [{"id": f"o{row}", "age": age, "hometown": HOMETOWNS[town]}]
            for row, group, turnout, age, town in zip(*(column.tolist() for column in columns), strict=True)
        ]


def _ages(count: int, random: np.random.Generator) -> NDArray[np.int64]:
    return np.minimum(14 + random.gamma(1.6, 11, count), 80).astype(np.int64)
