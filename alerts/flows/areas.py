"""Findings that share cells, or lie side by side, are one area and raise one alert."""

import numpy as np

from models.geometry import on_earth
from models.nearrepeat.cells import CellGrid
from models.nearrepeat.significance import Finding

TOUCHING = 1.5  # cell sides between centres: a diagonal neighbour, and no farther
CHUNK = 128


def group_findings(findings: list[Finding], grid: CellGrid) -> list[list[Finding]]:
    """The areas. They and their findings are strongest first, and a route comes before a cell."""
    findings = sorted(findings, key=lambda f: (f.other < 0, f.expected - f.pairs, f.cell, f.other))
    if len(findings) < 2:
        return [findings] if findings else []
    cells = sorted({cell for found in findings for cell in found.cells})
    centres = on_earth(*grid.points(np.array(cells)).T)
    leader = dict(zip(cells, cells, strict=True))

    def find(cell: int) -> int:
        while leader[cell] != cell:
            leader[cell] = leader[leader[cell]]
            cell = leader[cell]
        return cell

    for found in findings:
        leader[find(found.cells[0])] = find(found.cells[-1])
    for start in range(0, len(cells), CHUNK):
        squared = ((centres[start : start + CHUNK, None] - centres[start:]) ** 2).sum(axis=2)
        for a, b in (start + np.argwhere(squared <= (TOUCHING * grid.side) ** 2)).tolist():
            leader[find(cells[a])] = find(cells[b])
    areas: dict[int, list[Finding]] = {}
    for found in findings:
        areas.setdefault(find(found.cell), []).append(found)
    return list(areas.values())
