"""Homogeneity against risk duration: the tables by EOC level, and their tests."""

from itertools import combinations
from typing import Any

import numpy as np

from models.analysis.members import Members, by_category
from models.analysis.ranks import RankTest, kruskal_wallis
from models.errors import InputError
from models.geometry import Floats
from models.homogeneity.entropy import LEVELS, entropies, eoc_of, level_of, or_none, repeat_offenders
from models.homogeneity.observations import Observations
from models.homogeneity.reading import BOOST, FLAG, readings
from models.hotspots.labels import Labels

MOST_INDICATORS = 8  # 255 combinations
SIZE_BANDS = (1, 4, 6, 10, 20, 50)  # lower ends
ALPHA = 0.05


class Study:
    """The hotspots of all categories side by side. Each array has an entry for each of `members.numbers`."""

    def __init__(self, observations: Observations, labels: Labels, seed: int = 0) -> None:
        if not 0 < len(observations.names) <= MOST_INDICATORS:
            raise InputError(f"choose 1 to {MOST_INDICATORS} attributes, not {len(observations.names)}")
        table, self.names = observations.table, observations.names
        window = np.flatnonzero(labels.hotspot >= 0)
        self.members = members = Members(table, labels.hotspot, window)
        self.found = entropies(observations, members.rows, members.sets, len(members))
        self.level = level_of(self.found.eoc)
        self.repeats = repeat_offenders(observations, members.rows, members.sets)
        self.reading = np.zeros(len(members), np.int8)
        for rows in by_category(table, window).values():
            own = rows[labels.hotspot[rows] > 0]
            sets = np.searchsorted(members.numbers, labels.hotspot[own])
            self.reading += readings(observations, own, sets, len(members), rows, seed).reading
        # Hotspots of one category and size are the ones that can fairly be compared.
        alike = np.column_stack([table.group[members.earliest], members.size])
        self._strata = np.unique(alike, axis=0, return_inverse=True)[1].ravel()

    def levels(self) -> list[dict[str, Any]]:
        """A row for each EOC level that has hotspots; the last, with level None, for those with no EOC."""
        serial = np.isin(np.arange(len(self.members)), list(self.repeats))
        longest = np.zeros(len(self.members), int)
        longest[list(self.repeats)] = [max(found.values()) for found in self.repeats.values()]
        rows = []
        for level, name in (*enumerate(LEVELS), (-1, None)):
            if (these := self.level == level).any():
                size, days = self.members.size[these], self.members.duration_days[these]
                rows.append(
                    {
                        "level": name,
                        "hotspots": int(these.sum()),
                        "offences": int(size.sum()),
                        "mean_size": float(size.mean()),
                        "coverage": float(self.found.covered[these].sum() / size.sum()),
                        "duration_days": _describe(days),
                        "boost": int((self.reading[these] == BOOST).sum()),
                        "flag": int((self.reading[these] == FLAG).sum()),
                        "with_serial_offenders": int(serial[these].sum()),
                        "serial_offenders": sum(len(found) for i, found in self.repeats.items() if these[i]),
                        "longest_series": int(longest[these].max()),
                    }
                )
        return rows

    def by_size(self) -> list[dict[str, Any]]:
        """Mean risk duration by level within bands of size, where a trend that size alone drives is flat."""
        size, known = self.members.size, self.level >= 0
        band = np.digitize(size, SIZE_BANDS)
        rows = []
        for these in (known & (band == number) for number in np.unique(band[known])):
            sizes = sorted({int(size[these].min()), int(size[these].max())})
            rows.append({"size": "-".join(map(str, sizes)), **self._means(np.where(these, self.level, -1))})
        return rows

    def indicators(self) -> list[dict[str, Any]]:
        """A row for every combination of the attributes that have known values; the last has them all."""
        present = np.flatnonzero(~np.isnan(self.found.eoa).all(axis=0)).tolist()
        rows = []
        for chosen in (c for count in range(len(present)) for c in combinations(present, count + 1)):
            level = level_of(eoc_of(self.found.eoa[:, list(chosen)]))
            compared = self.members.duration_days[level >= 0], level[level >= 0]
            rows.append(
                {
                    "attributes": [self.names[column] for column in chosen],
                    **self._means(level),
                    "test": _plain(kruskal_wallis(*compared)),
                    "test_same_size": _plain(kruskal_wallis(*compared, self._strata[level >= 0])),
                }
            )
        return rows

    def _means(self, level: np.ndarray) -> dict[str, Any]:
        count = np.bincount(level + 1, minlength=len(LEVELS) + 1)[1:]
        total = np.bincount(level + 1, self.members.duration_days, len(LEVELS) + 1)[1:]
        means = total / np.where(count, count, np.nan)
        return {"hotspots": count.tolist(), "mean_days": list(map(or_none, means.tolist()))}


def finding(indicator: dict[str, Any]) -> str:
    """What a row of `Study.indicators` shows, in words."""
    raw, fair = indicator["test"], indicator["test_same_size"]
    if raw is None:
        return "Too few hotspots differ in EOC level to relate it to risk duration."
    text = f"Across all hotspots, {_trend(raw)}."
    if fair is None:
        return f"{text} Too few hotspots share a size to say whether size alone explains this."
    text += f" Among hotspots of the same category and size, {_trend(fair)}."
    if raw["p"] <= ALPHA < fair["p"]:
        text += " Size, which raises both, is enough to explain the overall trend."
    return text


def _trend(test: dict[str, Any]) -> str:
    p = "p < 0.001" if test["p"] < 0.001 else f"p = {test['p']:.3f}"
    figures = f"({p}, rank correlation {test['rho']:.2f})"
    if test["p"] > ALPHA:
        return f"risk duration does not clearly differ by EOC level {figures}"
    return f"those with more varied offenders {'last longer' if test['rho'] > 0 else 'end sooner'} {figures}"


def _plain(test: RankTest | None) -> dict[str, Any] | None:
    return test._asdict() if test else None


def _describe(days: Floats) -> dict[str, float | None]:
    quantiles = np.quantile(days, [0, 0.25, 0.5, 0.75, 1]).tolist()
    spread = float(days.std(ddof=1)) if len(days) > 1 else None
    return {"mean": float(days.mean()), "sd": spread} | dict(
        zip(("min", "q1", "median", "q3", "max"), quantiles, strict=True)
    )
