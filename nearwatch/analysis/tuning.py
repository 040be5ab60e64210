"""Choosing a radius and a span for each category."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import msgspec

from models.analysis.members import by_category
from models.analysis.recommend import RULE, recommend
from models.analysis.sweep import RADII, SHUFFLES, SPANS, Cell, sweep
from models.errors import InputError
from models.scale import Days, Metres
from nearwatch.analysis.source import as_source

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_STEPS = 100  # radii, and spans
MOST_SHUFFLES = 999
MOST_THREADS = 4


def tune(
    data: Any = None,
    radii: Iterable[float] = RADII,
    spans: Iterable[float] = SPANS,
    *,
    attributes: Sequence[str] | None = None,
    shuffles: int = SHUFFLES,
    advance: Callable[[int], None] = lambda done: None,
    **options: Any,
) -> dict[str, Any]:
    """Cluster each category at every radius (metres) and span (days), and recommend one scale for it.

    Returns `grid` and `recommended` as lists of rows, the `rule`, and `settings` as TOML. `advance` is
    called as work is done, with amounts that add up to incidents times radii.

    >>> from nearwatch.simulator.city import City
    >>> result = tune(City(days=200, per_day=20).table(), [100, 250, 2000], [1, 7, 30], category="burglary")
    >>> [(row["category"], row["radius"], row["span"]) for row in result["recommended"]]
    [('burglary', 250.0, 7.0)]
    """
    radii, spans = steps(radii, "radii", Metres), steps(spans, "spans", Days)
    if not SHUFFLES <= shuffles <= MOST_SHUFFLES:
        raise InputError(f"shuffles must be from {SHUFFLES} to {MOST_SHUFFLES}")
    source = as_source(data, attributes, **options)
    source.observations.update()  # here, so that the threads only read it
    categories = by_category(source.table, source.rows)

    def sweep_one(category: str) -> list[Cell]:
        least, rows = source.settings.hotspots.scale(category).min_points, categories[category]
        return sweep(
            source.observations,
            rows,
            radii,
            spans,
            least,
            shuffles=shuffles,
            seed=source.seed,
            advance=advance,
        )

    sweeps = in_threads(sweep_one, categories)
    grid, recommended = [], []
    for (category, rows), cells in zip(categories.items(), sweeps, strict=True):
        grid += [{"category": category, **msgspec.structs.asdict(cell)} for cell in cells]
        coverage = float(source.observations.covered[rows].mean())
        choice = msgspec.structs.asdict(recommend(cells, source.settings.hotspots.scale(category)))
        recommended.append({"category": category, "incidents": len(rows), "coverage": coverage, **choice})
    return {"grid": grid, "recommended": recommended, "rule": RULE, "settings": _as_toml(recommended)}


def in_threads(work: Callable[[Item], Result], items: Collection[Item]) -> list[Result]:
    """Work on several categories at once; the compiled loops release the interpreter's lock."""
    if len(items) < 2:
        return list(map(work, items))
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def steps(values: Iterable[float | str], name: str, kind: Any) -> list[float]:
    """One axis of the grid, checked and in order."""
    try:
        checked = sorted({msgspec.convert(float(value), kind) for value in values})
    except (msgspec.ValidationError, ValueError, TypeError) as error:
        raise InputError(f"bad {name}: {error}".replace("`float`", "a number")) from None
    if not 0 < len(checked) <= MOST_STEPS:
        raise InputError(f"give 1 to {MOST_STEPS} {name}")
    return checked


def _as_toml(recommended: list[dict[str, Any]]) -> str:
    """Settings to paste. A scale that the data do not support is commented out."""
    blocks = []
    for row in recommended:
        name = "".join(
            c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08X}" for c in row["category"]
        )
        lines = [f'[hotspots.category."{name}"]', f"radius = {row['radius']:g}", f"span = {row['span']:g}"]
        lines.append(f"min_points = {row['min_points']}")
        if not row["supported"]:
            lines = ["# Not supported by the data:", *(f"# {line}" for line in lines)]
        blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)
