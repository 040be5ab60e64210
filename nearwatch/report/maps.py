"""Hotspots on a map and in space and time. With no tiles to fetch, the incidents draw the city."""

from typing import Any

import numpy as np

from models.analysis.study import Study
from models.geometry import Floats, LocalPlane
from models.homogeneity.entropy import LEVELS
from models.homogeneity.reading import READINGS
from models.incidents import Rows
from models.scale import Scale
from nearwatch.analysis.source import Source
from nearwatch.report.blocks import LEVEL_COLOURS, Block, Figure, Note, axis, counted

PIXELS = 130  # of the backdrop, on its longer side
OUTSKIRTS = 0.2  # how far the map reaches beyond nearly all incidents, as a share of their extent
MOST_HOTSPOTS = 2000
MOST_POINTS = 2500
COARSEST_GRAIN = 100  # metres
SIZES = (5, 10, 25)
SIZE_CLASSES = {"under 5": "#86b4de", "5 to 9": "#2f7bbf", "10 to 24": "#ef7a3b", "25 or more": "#b2182b"}


class Ground:
    """Kilometres east and north of the middle of a source's incidents."""

    def __init__(self, source: Source) -> None:
        self.plane = LocalPlane.around(source.table.lon, source.table.lat)
        self.x, self.y = self.kilometres(source.table.lon, source.table.lat)
        # A few stray points must not shrink the city to a dot.
        places = np.column_stack([self.x, self.y])
        low, high = np.quantile(places, [0.002, 0.998], axis=0, method="nearest")
        near = (np.abs(places - places.clip(low, high)) <= OUTSKIRTS * (high - low).max()).all(axis=1)
        low, high = places[near].min(axis=0), places[near].max(axis=0)
        margin = max(0.02 * (high - low).max(), 0.5)
        self.range = np.column_stack([low - margin, high + margin])

    def kilometres(self, lon: Any, lat: Any) -> tuple[Floats, Floats]:
        x, y = self.plane.to_metres(lon, lat)
        return (x / 1000).round(3), (y / 1000).round(3)

    def backdrop(self) -> dict[str, Any]:
        """A grey trace of where incidents of any kind happen."""
        side = np.ptp(self.range, axis=1).max() / min(PIXELS, 20 + len(self.x) ** 0.5)
        edges = [np.arange(low, high + side, side) for low, high in self.range]
        counts = np.histogram2d(self.x, self.y, edges)[0].T
        return {
            "type": "heatmap",
            "z": np.ceil(np.log2(1 + counts)).astype(int),
            "x0": edges[0][0] + side / 2,
            "dx": side,
            "y0": edges[1][0] + side / 2,
            "dy": side,
            "colorscale": [[0, "#ffffff"], [0.08, "#eef1f4"], [1, "#c3cad3"]],
            "zmin": 0,
            "showscale": False,
            "hoverinfo": "skip",
        }

    def layout(self, legend: str = "") -> dict[str, Any]:
        plain = {"showgrid": False, "showline": False}
        return {
            "xaxis": axis(f"km east of {self.plane.lon:.3f}°", range=self.range[0], **plain),
            "yaxis": axis(
                f"km north of {self.plane.lat:.3f}°", range=self.range[1], scaleanchor="x", **plain
            ),
            "legend": {"title": {"text": legend}},
            "showlegend": True,
            "backdrop": True,
        }


def hotspot_figures(source: Source, ground: Ground, study: Study, group: int, scale: Scale) -> list[Block]:
    """The map and the 3D view of one category."""
    own = np.flatnonzero(source.table.group[study.members.earliest] == group)
    at = f"at {scale.radius:g} m, {scale.span:g} days and {scale.min_points} points"
    if not len(own):
        return [Note(f"There are no hotspots {at}.", "Hotspot map")]
    lead = f"{counted(len(own), 'hotspot')} {at}"
    if by_level := bool((study.level[own] >= 0).any()):
        kind, colours = (
            study.level % len(LEVEL_COLOURS),
            dict(zip([*LEVELS, "none"], LEVEL_COLOURS, strict=True)),
        )
        meaning = (
            "Colour is the entropy of its offenders (EOC): 0 where all are alike, and higher as they vary."
        )
    else:
        kind, colours = np.digitize(study.members.size, SIZES), SIZE_CLASSES
        meaning = "No hotspot has two known offender values, so there is no EOC and colour shows size."
    # What matters most is drawn last, on top.
    classes = [(code, name, colour) for code, (name, colour) in enumerate(colours.items())]
    classes = classes[::-1] if by_level else classes
    legend = "EOC, bits" if by_level else "Incidents"
    shown = own[np.argsort(-study.members.size[own], kind="stable")[:MOST_HOTSPOTS]]
    if len(shown) < len(own):
        lead += f", of which the {len(shown):,} largest are shown"
    places = _blurred(ground, scale)
    circles = [
        _circles(source, ground, places, study, shown[kind[shown] == code], shown[0], name, colour)
        for code, name, colour in classes
        if (kind[shown] == code).any()
    ]
    caption = f"{lead}. A circle's area shows its incidents, and grey shading all incidents. {meaning}"
    layout = ground.layout(legend)
    layout["legend"]["traceorder"] = "reversed" if by_level else "normal"
    flat = Figure("Hotspot map", caption, circles, layout, 520)
    return [flat, _cube(source, places, study, own, kind, classes)]


def _blurred(ground: Ground, scale: Scale) -> Floats:
    """Each incident's east and north, rounded: a report is passed around, and should point to no address."""
    grain = min(scale.radius / 5, COARSEST_GRAIN) / 1000
    return ((np.array([ground.x, ground.y]) / grain).round() * grain).round(3)


def _circles(
    source: Source,
    ground: Ground,
    places: Floats,
    study: Study,
    these: Rows,
    largest: int,
    name: str,
    colour: str,
) -> dict[str, Any]:
    members = study.members
    x, y = ((np.bincount(members.sets, v[members.rows]) / members.size)[these] for v in places)
    lon, lat = ground.plane.to_lon_lat(1000 * x, 1000 * y)
    first, last = (_dates(source, rows[these]) for rows in (members.earliest, members.latest))
    text = [
        f"{members.size[i]:,} incidents<br>{first[n]} to {last[n]}<br>{lon[n]:.3f}, {lat[n]:.3f}"
        + (
            f"<br>EOC {study.found.eoc[i]:.2f} {READINGS[study.reading[i]] or ''}"
            if study.level[i] >= 0
            else ""
        )
        for n, i in enumerate(these.tolist())
    ]
    size = np.maximum(np.sqrt(members.size[these]) * min(3.2, 40 / members.size[largest] ** 0.5), 5).round(1)
    marker = {"size": size, "color": colour, "opacity": 0.75, "line": {"width": 0.5, "color": "#fff"}}
    return {
        "mode": "markers",
        "name": name,
        "x": x.round(3),
        "y": y.round(3),
        "marker": marker,
        "text": text,
        "hoverinfo": "text",
    }


def _cube(
    source: Source, places: Floats, study: Study, own: Rows, kind: Rows, classes: list[tuple[int, str, str]]
) -> Figure:
    members = study.members
    every = np.flatnonzero(np.isin(members.sets, own))
    latest = every[np.argsort(members.rows[every])[-MOST_POINTS:]]
    data = []
    for code, name, colour in classes:
        if len(rows := members.rows[latest[kind[members.sets[latest]] == code]]):
            position = {"x": places[0, rows], "y": places[1, rows], "z": _dates(source, rows)}
            look = {"marker": {"size": 1.6, "color": colour}, "hovertemplate": "%{z}<extra></extra>"}
            data.append({"type": "scatter3d", "mode": "markers", "name": name, **position, **look})
    scene = {
        "xaxis": axis("km east"),
        "yaxis": axis("km north"),
        "zaxis": axis("", type="date"),
        "aspectmode": "manual",
        "aspectratio": {"x": 1, "y": 1, "z": 1.3},
        "camera": {"eye": {"x": 0.9, "y": -2.15, "z": 0.7}, "center": {"x": 0, "y": 0, "z": -0.12}},
    }
    which = (
        "The incidents in hotspots"
        if len(every) == len(latest)
        else f"The latest {len(latest):,} of {len(every):,} incidents in hotspots"
    )
    caption = (
        f"{which}, coloured as on the map, with time rising. A column is a lasting hotspot and a knot "
        "a short burst. Drag to turn it."
    )
    layout = {"scene": scene, "showlegend": False, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    return Figure("Space and time", caption, data, layout, 520)


def _dates(source: Source, rows: Rows) -> list[str]:
    return source.local_time[rows].astype("M8[us]").astype("M8[D]").astype(str).tolist()
