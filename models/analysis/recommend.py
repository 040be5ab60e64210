"""From a sweep to a recommended scale, by a stated rule."""

import math
from typing import Literal

import msgspec
import numpy as np

from models.analysis.sweep import Cell
from models.scale import Scale

RULE = (
    "Of the scales at which no hotspot swallows the city, hotspots are more common than on shuffled times, "
    "and (where offenders are known) ECs is below EON, take the one with the most incidents in hotspots "
    "beyond chance, weighted by the share of clustered incidents that they make up. Scales that put under "
    "5% of incidents in hotspots come last."
)
ABUNDANT = 0.05


class Recommendation(msgspec.Struct):
    radius: float
    span: float
    min_points: int
    supported: bool  # the data show this scale to be better than chance
    reason: str
    warning: str | None = None
    problem: Literal["swallowed", "chance", "not_homogeneous"] | None = None
    crossing: float | None = None  # the cylinder volume from which ECs is at or above EON


def recommend(cells: list[Cell], current: Scale) -> Recommendation:
    """The best cell by `RULE`. If none qualifies, one that does no harm, with a warning."""
    usable = [cell for cell in cells if not cell.swallows]
    real = [cell for cell in usable if cell.beyond_chance]
    alike = [cell for cell in real if cell.ecs is None or cell.eon is None or cell.ecs < cell.eon]
    if real:
        best = max(alike or real, key=_merit)
    elif usable:
        best = min(usable, key=lambda cell: (_remoteness(cell, current), cell.volume))
    else:
        best = min(cells, key=lambda cell: cell.volume)
    found = Recommendation(best.radius, best.span, current.min_points, bool(real), _reason(best))
    found.crossing = crossing(cells)
    if not usable:
        found.problem = "swallowed"
        found.warning = (
            "At every scale tried, hotspots swallow the city, so this is merely the smallest. "
            "Try smaller radii and spans, and look for incidents piled on one address."
        )
    elif not real:
        found.problem = "chance"
        found.warning = (
            "At no usable scale are hotspots clearly more common than on shuffled times: they mark busy "
            "places, or there are too few incidents to tell. Shown is the one nearest the current scale."
        )
    elif not alike:
        found.problem = "not_homogeneous"
        found.warning = "Offenders in these hotspots are no more alike than those outside them."
    return found


def crossing(cells: list[Cell]) -> float | None:
    """The volume that best parts cells with ECs below EON from the rest; None if the curves do not cross."""
    known = sorted((c.volume, c.ecs >= c.eon) for c in cells if c.ecs is not None and c.eon is not None)
    above = np.array([is_above for _, is_above in known], bool)
    wrong = np.append(0, np.cumsum(above)) + np.append(np.cumsum(~above[::-1])[::-1], 0)
    cut = int(wrong.argmin())
    return known[cut][0] if 0 < cut < len(known) else None


def _merit(cell: Cell) -> tuple[bool, float, float]:
    excess = cell.clustered - (cell.chance_clustered or 0)
    return (
        cell.clustered >= ABUNDANT * (cell.clustered + cell.noise),
        excess**2 / cell.clustered,
        -cell.volume,
    )


def _remoteness(cell: Cell, scale: Scale) -> float:
    return 2 * abs(math.log(cell.radius / scale.radius)) + abs(math.log(cell.span / scale.span))


def _reason(cell: Cell) -> str:
    incidents = cell.clustered + cell.noise
    text = f"Hotspots: {cell.hotspots:,}, holding {cell.clustered:,} of {incidents:,} incidents"
    if cell.chance_clustered is not None:
        text += f"; shuffled times give {cell.chance_hotspots:,.0f}, holding {cell.chance_clustered:,.0f}"
    if cell.ecs is not None and cell.eon is not None:
        text += f"; ECs is {cell.ecs:.2f} bits and EON {cell.eon:.2f}"
    return text + "."
