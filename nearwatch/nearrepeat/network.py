"""A near-repeat network as routes and cells with coordinates, for files and for the live window alike."""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec
import numpy as np

from models.incidents import Rows
from models.nearrepeat.cells import CellGrid, Ints
from models.nearrepeat.network import KINDS, Network
from models.nearrepeat.significance import Finding
from models.nearrepeat.survey import IN, OUT

Role = Literal["source", "sink", "thoroughfare"]
ROLES: dict[tuple[bool, bool], Role] = {
    (True, False): "source",
    (False, True): "sink",
    (True, True): "thoroughfare",
}
DECIMALS = 7  # of a degree: a centimetre

# With no runs, p is (1 + 0) / (1 + 0).
_UNTESTED = Finding(cell=0, other=0, pairs=0, latest=0, days=0, expected=0.0, p=1.0, q=1.0, runs=0)


class Route(msgspec.Struct, rename={"start": "from", "end": "to"}, gc=False):
    jurisdiction: str
    category: str
    side: float  # of its cells, in metres
    start: list[float]  # [lon, lat] of the cell's centre
    end: list[float]
    count: int
    expected: float | None  # None if it was not tested
    support: float  # m2
    confidence: float
    p: float
    q: float
    runs: int
    significant: bool


class Cell(msgspec.Struct, rename={"incoming": "in", "outgoing": "out"}, gc=False):
    jurisdiction: str
    category: str
    side: float
    centre: list[float]
    outline: list[list[float]]
    outgoing: int
    incoming: int
    stable: int
    p_out: float
    q_out: float
    p_in: float
    q_in: float
    role: Role | None
    significant: bool


class Summary(msgspec.Struct):
    """One category's incidents by what they are to their neighbours, and its pairs."""

    jurisdiction: str
    category: str
    radius: float
    span: float
    incidents: int
    pairs: int
    simultaneous: int
    isolated: int
    originators: int
    near_repeats: int
    repeats: int


class Flows(msgspec.Struct):
    """Routes and cells that have a pair: the significant first, then the busiest."""

    routes: list[Route] = []
    cells: list[Cell] = []
    categories: list[Summary] = []
    notes: list[str] = []

    def add(
        self,
        jurisdiction: str,
        network: Network,
        rows: Rows,
        findings: Iterable[Iterable[Finding]],
        alpha: float,
    ) -> None:
        """Add one category, given its rows in the network and its findings on each grid."""
        group = int(network.table.group[rows[0]])
        category, reach = network.table.groups[group], network.reaches[group]
        kinds = np.bincount(network.kinds(rows), minlength=len(KINDS)).tolist()
        counts = len(rows), *network.totals(group)[:2], *kinds
        self.categories.append(Summary(jurisdiction, category, reach.radius, reach.span, *counts))
        for level, (side, own) in enumerate(zip(reach.sides, findings, strict=True)):
            tested = {(found.cell, found.other): found for found in own}
            grid = CellGrid(network.table, side)
            self._add_grid((jurisdiction, category, side), grid, network.counts(group, level), tested, alpha)

    def sort(self) -> None:
        self.routes.sort(key=lambda route: (not route.significant, -route.count, route.p))
        self.cells.sort(key=lambda cell: (not cell.significant, -cell.outgoing - cell.incoming - cell.stable))
        self.categories.sort(key=lambda summary: -summary.incidents)

    def geojson(self) -> dict[str, Any]:
        """Cells as polygons, then routes as lines. The property `kind` tells them apart."""
        cells = (_feature("cell", cell, "Polygon", [cell.outline]) for cell in self.cells)
        routes = (_feature("route", route, *_line(route.start, route.end)) for route in self.routes)
        return {"type": "FeatureCollection", "features": [*cells, *routes]}

    def _add_grid(
        self,
        label: tuple[str, str, float],
        grid: CellGrid,
        counts: Ints,
        tested: dict[tuple[int, int], Finding],
        alpha: float,
    ) -> None:
        keys, ends = np.unique(counts[:, :2], return_inverse=True)
        (start, end), pairs = ends.reshape(-1, 2).T, counts[:, 2]
        crossing = start != end
        out, into, stable = (
            np.bincount(cells[kept], pairs[kept], len(keys)).astype(int).tolist()
            for cells, kept in ((start, crossing), (end, crossing), (start, ~crossing))
        )
        centres, outlines = (
            points.round(DECIMALS).tolist() for points in (grid.points(keys), grid.outlines(keys))
        )
        names, support = keys.tolist(), 2 * grid.side**2
        for a, b, count in np.column_stack([start, end, pairs])[crossing].tolist():
            found = tested.get((names[a], names[b]), _UNTESTED)
            expected, confidence = found.expected if found.runs else None, count / (out[a] + stable[a])
            route = *label, centres[a], centres[b], count, expected, support, confidence
            self.routes.append(Route(*route, found.p, found.q, found.runs, found.q <= alpha))
        for at, name in enumerate(names):
            leaving, entering = tested.get((name, OUT), _UNTESTED), tested.get((name, IN), _UNTESTED)
            role = ROLES.get((leaving.q <= alpha, entering.q <= alpha))
            place = centres[at], outlines[at], out[at], into[at], stable[at]
            self.cells.append(
                Cell(*label, *place, leaving.p, leaving.q, entering.p, entering.q, role, bool(role))
            )


def _feature(kind: str, item: Route | Cell, shape: str, coordinates: Any) -> dict[str, Any]:
    properties = {"kind": kind, **msgspec.to_builtins(item)}
    properties.pop("outline", None)
    geometry = {"type": shape, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _line(start: list[float], end: list[float]) -> tuple[str, Any]:
    """A route over the date line is cut there, or maps would draw it round the world."""
    if abs(end[0] - start[0]) <= 180:
        return "LineString", [start, end]
    edge = 180 if start[0] > 0 else -180
    lat = start[1] + (end[1] - start[1]) * (edge - start[0]) / (end[0] + 2 * edge - start[0])
    return "MultiLineString", [[start, [edge, lat]], [[-edge, lat], end]]
