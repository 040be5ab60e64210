"""Risk and violations by community, with every figure that could point at a person withheld."""

from collections.abc import Callable
from typing import Any

from models.incidents import fold
from streams.supervision.totals import Total


def community_rows(
    totals: dict[str | None, Total], hotspots: list[dict[str, Any]], smallest: int
) -> list[dict[str, Any]]:
    """One row for each community. `hotspots` are the active ones, which join a community by their `area`."""

    totals = _by_folded_name(totals)

    def telling(part: int, whole: int) -> bool:
        """Few have it, or few lack it: either says something of people who may be known."""
        return whole < smallest or 0 < part < smallest or whole - part < smallest

    def withheld(is_telling: Callable[[Total], bool]) -> set[str | None]:
        names = {name for name, total in totals.items() if is_telling(total)}
        others = sorted(totals.keys() - names, key=lambda name: (totals[name].people, name or ""))
        # A single gap could be filled from the jurisdiction's total, so another community shares it.
        return names | set(others[:1] if len(names) == 1 else ())

    hidden = {
        "people": withheld(lambda total: total.people < smallest),
        "mean_probability": withheld(lambda total: total.scored < smallest),
        "high": withheld(lambda total: telling(total.high, total.scored)),
        "violations": withheld(lambda total: telling(total.violators, total.people)),
    }
    hidden["people_with_violations"] = hidden["violations"]
    by_area: dict[str, list[dict[str, Any]]] = {}
    for hotspot in hotspots:
        by_area.setdefault(fold(hotspot["area"] or ""), []).append(hotspot)

    rows = []
    for name in sorted(totals, key=lambda name: (name is None, name or "")):
        total = totals[name]
        figures = {
            "people": total.people,
            "mean_probability": round(total.millionths / total.scored / 1e6, 2) if total.scored else None,
            "high": total.high if total.scored else None,
            "violations": total.violations,
            "people_with_violations": total.violators,
        }
        gaps = [key for key, value in figures.items() if name in hidden[key] and value is not None]
        own = by_area.get(fold(name), []) if name else []
        rows.append(
            {"community": name, **figures, **dict.fromkeys(gaps), "suppressed": gaps, "hotspots": own}
        )
    return rows


def _by_folded_name(totals: dict[str | None, Total]) -> dict[str | None, Total]:
    """Spellings that differ in case or spacing are one community, shown as most people have it."""
    spellings: dict[str, list[str | None]] = {}
    for name in sorted(totals, key=lambda name: (-totals[name].people, name or "")):
        spellings.setdefault(fold(name or ""), []).append(name)
    return {
        names[0]: Total(*map(sum, zip(*(totals[name] for name in names), strict=True)))
        for names in spellings.values()
    }
