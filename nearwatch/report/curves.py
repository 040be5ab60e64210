"""The sweep of one category, as curves against the volume of the space-time cylinder."""

import math
from typing import Any

from models.homogeneity.entropy import LEVELS
from models.scale import Scale
from nearwatch.analysis.tables import PROBLEMS, Table
from nearwatch.report.blocks import BLUE, LEVEL_COLOURS, ORANGE, Block, Figure, Note, axis

Row = dict[str, Any]
VOLUME = axis("Scale, as cylinder volume (km² \N{MULTIPLICATION SIGN} days)", type="log", dtick=1)
COMPARED = [(radius, span) for radius in (100, 250, 500, 1000, 2000) for span in (3, 7, 30)]


def tuning_figures(cells: list[Row], choice: Row) -> list[Block]:
    chosen = _chosen(cells, choice)
    verdict = Note(f"Recommended: {_scale(choice)}. {choice['reason']}")
    if choice["warning"]:
        verdict = Note(f"{_scale(choice)}. {choice['warning']} {choice['reason']}", warning=True)
    return [
        verdict,
        _counts(cells, chosen),
        _noise(cells, chosen),
        *_entropy(cells, chosen, choice["crossing"]),
    ]


def scale_warning(cells: list[Row], scale: Scale) -> list[Block]:
    """A caution about the scale that the maps are drawn at, if the sweep gives cause."""
    cell = next((c for c in cells if (c["radius"], c["span"]) == scale[:2]), None)
    if cell is None or cell["beyond_chance"] or not cell["hotspots"]:
        return []
    fault = "are not clearly more common than on shuffled times, so many only mark busy places"
    if cell["swallows"]:
        fault = "swallow the city: one holds over a quarter of the incidents, or chance alone clusters most"
    return [Note(f"At {_scale(cell)}, hotspots {fault}. See Scale, below.", warning=True)]


def recommended_table(tuned: list[Row]) -> Table:
    """A row for each of some results of `tune` on one category."""
    rows = []
    for one in tuned:
        (choice,) = one["recommended"]
        cell = _chosen(one["grid"], choice)
        chance = None if cell["chance_hotspots"] is None else round(cell["chance_hotspots"])
        figures = cell["hotspots"], chance, f"{cell['clustered'] / choice['incidents']:.0%}"
        rows.append(
            [choice["category"], choice["incidents"], _scale(choice), *figures, PROBLEMS[choice["problem"]]]
        )
    columns = ["Category", "Incidents", "Scale", "Hotspots", "On shuffled times", "In hotspots", "Result"]
    return Table("Recommended scales", columns, rows, tuned[0]["rule"])


def _chosen(cells: list[Row], choice: Row) -> Row:
    return next(c for c in cells if (c["radius"], c["span"]) == (choice["radius"], choice["span"]))


def _scale(row: Row) -> str:
    return f"{row['radius']:,g} m, {row['span']:g} day{'' if row['span'] == 1 else 's'}"


def _dots(cells: list[Row], key: str, name: str, colour: str, symbol: str = "circle") -> Row:
    cells = [cell for cell in cells if cell[key] is not None]
    return {
        "mode": "markers",
        "name": name,
        "x": [round(cell["volume"], 4) for cell in cells],
        "y": [round(cell[key], 3) for cell in cells],
        "text": list(map(_scale, cells)),
        "marker": {"color": colour, "size": 6, "symbol": symbol, "opacity": 0.8},
        "cliponaxis": False,
        "hovertemplate": "%{text}: %{y:,}",
    }


def _layout(title: str, marks: dict[str, float | None]) -> Row:
    drawn = [(name, volume) for name, volume in marks.items() if volume]
    line = {
        "type": "line",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"width": 1, "dash": "dot", "color": "#333"},
    }
    note = {"yref": "paper", "y": 0.6, "xanchor": "right", "showarrow": False, "bgcolor": "#ffffffcc"}
    return {
        "xaxis": VOLUME,
        "yaxis": axis(title, rangemode="tozero"),
        "showlegend": True,
        "shapes": [{**line, "x0": volume, "x1": volume} for _, volume in drawn],
        "annotations": [{**note, "x": math.log10(volume), "text": name} for name, volume in drawn],
    }


def _counts(cells: list[Row], chosen: Row) -> Figure:
    data = [
        _dots(cells, "chance_hotspots", "Shuffled times", "#3b4654", "circle-open"),
        _dots([cell for cell in cells if not cell["swallows"]], "hotspots", "Observed", BLUE),
        _dots([cell for cell in cells if cell["swallows"]], "hotspots", "Swallows the city", ORANGE),
    ]
    peak = max(cells, key=lambda cell: cell["hotspots"])
    caption = (
        f"Each dot is one radius and span. Hotspots are most numerous at {_scale(peak)} "
        f"({peak['hotspots']:,}); "
        "past the peak they merge. Only the gap above the shuffled times is clustering in space and time."
    )
    return Figure("Hotspots against scale", caption, data, _layout("Hotspots", {"chosen": chosen["volume"]}))


def _noise(cells: list[Row], chosen: Row) -> Figure:
    data = [_dots(cells, "noise", "Noise", BLUE), _dots(cells, "largest", "In the largest hotspot", ORANGE)]
    caption = "As the scale grows, fewer incidents are left as noise, until one hotspot holds them all."
    return Figure("Noise against scale", caption, data, _layout("Incidents", {"chosen": chosen["volume"]}))


def _entropy(cells: list[Row], chosen: Row, crossing: float | None) -> list[Block]:
    if all(cell["ecs"] is None for cell in cells):
        text = (
            "No hotspot at any scale has two known offender values, so the choice rests on shuffled "
            "times alone."
        )
        return [Note(text, "ECs, EON and EOC levels")]
    data = [_dots(cells, "ecs", "ECs, within hotspots", BLUE), _dots(cells, "eon", "EON, the noise", ORANGE)]
    caption = (
        "Below EON, offenders in hotspots are more alike than the rest, though small hotspots look "
        "so by chance too. "
    )
    caption += (
        f"The two cross at a volume of about {crossing:,.0f}."
        if crossing
        else "The two do not clearly cross."
    )
    curves = Figure("Entropy against scale", caption, data, _layout("Bits", {"crossing": crossing}))
    shown = [c for c in cells if ((c["radius"], c["span"]) in COMPARED or c is chosen) and any(c["levels"])]
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": [f"{cell['radius']:g} m, {cell['span']:g} d" for cell in shown],
            "y": [cell["levels"][level] for cell in shown],
            "marker": {"color": LEVEL_COLOURS[level]},
        }
        for level, name in enumerate(LEVELS)
        if any(cell["levels"][level] for cell in shown)
    ]
    layout = {"barmode": "stack", "barnorm": "percent", "showlegend": True, "yaxis": axis("% of hotspots")}
    layout["legend"] = {"title": {"text": "EOC, bits"}, "traceorder": "normal"}
    caption = "The share of hotspots at each EOC level, of those that have one, at a range of scales."
    return [curves, Figure("EOC distributions", caption, bars, layout)] if bars else [curves]
