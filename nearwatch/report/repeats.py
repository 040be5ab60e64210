"""Near repeats of one category: the Knox heat map and the flow map."""

import math
from typing import Any

import numpy as np

from models.errors import InputError
from nearwatch.analysis.source import Source
from nearwatch.analysis.tables import Table
from nearwatch.nearrepeat.flows import table_flows
from nearwatch.nearrepeat.knox import table_knox
from nearwatch.nearrepeat.network import Route
from nearwatch.report.blocks import Block, Figure, Note, axis, counted
from nearwatch.report.maps import Ground

MOST_ROUTES = 150  # significant ones
BUSIEST_ROUTES = 40  # others, for context
LISTED_ROUTES = 14
CLOSE_CELLS = 5  # how far the close-up reaches
FEWEST_EXPECTED = 5  # pairs; a ratio on fewer is left pale, unless it is significant
ROLE_COLOURS = {"source": "#d9730d", "sink": "#2563a8", "thoroughfare": "#7b3fa0"}


def knox_figure(source: Source) -> Block:
    title = "Knox ratios"
    try:
        knox = table_knox(source.table, seed=source.seed)
    except InputError as error:
        return Note(f"Not computed: {error}.", title)
    ratio, expected, raised = (np.array(table, float) for table in (knox.ratio, knox.expected, knox.raised))
    if not np.array(knox.observed)[:-1, :-1].any():
        return Note("No two incidents are near in both place and time.", title)
    shade = np.where(
        (expected >= FEWEST_EXPECTED) | (raised > 0), np.log2(np.nan_to_num(ratio, nan=1).clip(0.25, 4)), 0
    )
    rows = zip(knox.ratio, knox.raised, knox.observed, knox.expected, strict=True)
    cells = [list(zip(*row, strict=True)) for row in rows]
    trace = {
        "type": "heatmap",
        "x": knox.time_labels,
        "y": knox.distance_labels,
        "z": shade.round(2),
        "xgap": 2,
        "ygap": 2,
        "text": [["" if r is None else f"{r:.2f}{'*' * up}" for r, up, _, _ in row] for row in cells],
        "hovertext": [[f"{seen:,} pairs, {due:,.1f} expected" for _, _, seen, due in row] for row in cells],
        "texttemplate": "%{text}",
        "textfont": {"size": 13},
        "hoverinfo": "text",
        "showscale": False,
        "zmin": -2,
        "zmax": 2,
        "colorscale": [[0, "#2f7bbf"], [0.5, "#f3f4f6"], [0.7, "#f3a27e"], [1, "#b2182b"]],
    }
    layout = {
        "xaxis": axis("Days apart", type="category", showgrid=False),
        "yaxis": axis("Metres apart", type="category", autorange="reversed", showgrid=False),
    }
    caption = (
        "Pairs of incidents, as a multiple of what shuffled times give; * is significantly raised. "
        f"{knox.summary}"
    )
    return Figure(title, caption, [trace], layout, 400)


def flow_figures(source: Source, ground: Ground) -> list[Block]:
    title = "Flow map"
    try:
        flows = table_flows(source.table, source.settings, source.seed)
    except InputError as error:
        return [Note(f"Not computed: {error}.", title)]
    if not flows.routes:
        return [Note(" ".join(flows.notes), title)]
    significant = [route for route in flows.routes if route.significant]
    others = [route for route in flows.routes if not route.significant][:BUSIEST_ROUTES]
    data = [
        _arrows(ground, routes, name, colour)
        for routes, name, colour in (
            (others, "Busy, but within chance", "#6b7785"),
            (significant[:MOST_ROUTES], "Significant route", "#b2182b"),
        )
        if routes
    ]
    for role, colour in ROLE_COLOURS.items():
        if rings := [cell.outline for cell in flows.cells if cell.role == role]:
            x, y = _paths(ground, rings)
            look = {"fill": "toself", "fillcolor": colour + "66", "line": {"width": 1, "color": colour}}
            data.insert(
                0, {"mode": "lines", "name": role.capitalize(), "x": x, "y": y, "hoverinfo": "name", **look}
            )
    found = f"{len(significant):,}" if significant else "None"
    caption = (
        "An arrow leads from a grid cell to one where near repeats followed. "
        f"{found} of {counted(len(flows.routes), 'route')} carried more than chance explains, "
        "allowing for the "
        "number tested. Drag to zoom, and double-click to return."
    )
    close: dict[str, Any] = {**ground.layout(), "showlegend": False}
    first = flows.routes[0]
    for name, middle in zip(("xaxis", "yaxis"), ground.kilometres(*first.start), strict=True):
        close[name]["range"] = middle + np.array([-1, 1]) * CLOSE_CELLS * first.side / 1000
    key = (
        "The same, around the first route in the table. More near repeats than chance gives leave a source, "
        "enter a sink, and do both at a thoroughfare."
    )
    maps = (
        Figure(title, caption, data, ground.layout(), 560),
        Figure("Flows, close up", key, data, close, 560),
    )
    return [_leading(flows.routes[:LISTED_ROUTES]), *maps]


def _leading(routes: list[Route]) -> Table:
    rows = [
        [
            "{:.3f}, {:.3f} \N{RIGHTWARDS ARROW} {:.3f}, {:.3f}".format(*route.start, *route.end),
            route.count,
            f"q = {route.q:.2g}" if route.significant else "no",
        ]
        for route in routes
    ]
    caption = (
        f"Pairs that led from one cell of {routes[0].side:g} m to another: the significant, then the busiest."
    )
    return Table("Leading routes", ["Longitude, latitude", "Pairs", "Significant"], rows, caption)


def _paths(ground: Ground, paths: list[list[list[float]]]) -> tuple[Any, Any]:
    """Paths of longitudes and latitudes as one line with gaps."""
    return ground.kilometres(*np.array([point for path in paths for point in (*path, [math.nan] * 2)]).T)


def _arrows(ground: Ground, routes: list[Route], name: str, colour: str) -> dict[str, Any]:
    x, y = _paths(ground, [[route.start, route.end] for route in routes])
    marker = {
        "symbol": "arrow",
        "angleref": "previous",
        "size": [0, 9, 0] * len(routes),
        "line": {"width": 0},
    }
    return {
        "mode": "lines+markers",
        "name": name,
        "x": x,
        "y": y,
        "hoverinfo": "text",
        "text": [text for r in routes for text in [f"{counted(r.count, 'pair')}, q = {r.q:.3g}"] * 3],
        "line": {"width": 1.3, "color": colour},
        "marker": {**marker, "color": colour, "opacity": 1},
    }
