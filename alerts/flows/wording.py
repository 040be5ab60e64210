"""What a flow alert says."""

import math
from typing import Any, NamedTuple

import numpy as np

from alerts.flows.refresh import Verdict
from models.incidents import IncidentTable
from models.nearrepeat.cells import CellGrid
from models.nearrepeat.significance import Finding
from models.nearrepeat.survey import IN, OUT

LISTED = 20  # findings in one alert's evidence
COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")


class Text(NamedTuple):
    title: str
    reason: str
    evidence: dict[str, Any]
    target: list[float]  # [lon, lat] of where to go now


class Wording:
    def __init__(self, table: IncidentTable, verdict: Verdict) -> None:
        self._verdict, self._grid = verdict, CellGrid(table, verdict.side)

    def area(self, findings: list[Finding]) -> Text:
        """For neighbouring findings, strongest first."""
        listed, best = findings[:LISTED], findings[0]
        centre = self._centres([cell for found in listed for cell in found.cells])
        routes = [
            {"from": centre[found.cell], "to": centre[found.other], **_figures(found)}
            for found in listed
            if found.other >= 0
        ]
        cells = [
            {
                "centre": centre[found.cell],
                "role": "source" if found.other == OUT else "sink",
                **_figures(found),
            }
            for found in listed
            if found.other < 0
        ]
        here = f"the {self._verdict.side:,.0f} m cell at {_place(centre[best.cell])}"
        if best.other >= 0:
            heading = _heading(centre[best.cell], centre[best.other])
            title, way = f"near repeats are moving {heading}", f"from {here} to one {heading} of it"
        elif best.other == IN:
            title, way = "near repeats are converging on one cell", f"into {here}"
        else:
            title, way = "near repeats are spreading from one cell", f"out of {here}"
        more = len(findings) - 1
        reason = f"{best.pairs:,} pairs of incidents led {way}, {_against(best)}." + (
            f" {more} more {'finding lies' if more == 1 else 'findings lie'} beside it." if more else ""
        )
        evidence = {"trigger": "significant", "cell": self._verdict.side, "routes": routes, "cells": cells}
        return Text(f"{self._verdict.category}: {title}", reason, evidence, centre[best.cells[-1]])

    def landing(self, source: Finding, incident: dict[str, Any]) -> Text:
        onward = self._verdict.significance.onward[source.cell]
        centre = self._centres([source.cell, *(cell for cell, _ in onward)])
        follow = [
            {"centre": centre[cell], "count": pairs, "share": pairs / source.pairs} for cell, pairs in onward
        ]
        here = centre[source.cell]
        named = "; ".join(
            f"{_heading(here, centre[cell])} at {_place(centre[cell])} ({pairs / source.pairs:.0%})"
            for cell, pairs in onward
        )
        reason = (
            f"Incident {incident['id']} is in a {self._verdict.side:,.0f} m cell out of which "
            f"{source.pairs:,} pairs of incidents led, {_against(source)}. "
            f"The cells that usually follow: {named}."
        )
        evidence = {
            "trigger": "incident_in_source",
            "cell": self._verdict.side,
            "source": {"centre": centre[source.cell], **_figures(source)},
            "follow": follow,
            "incidents": [incident],
        }
        title = f"{self._verdict.category}: a new incident in a source of near repeats"
        return Text(title, reason, evidence, centre[onward[0][0]])

    def _centres(self, cells: list[int]) -> dict[int, list[float]]:
        return dict(zip(cells, self._grid.points(np.array(cells)).round(6).tolist(), strict=True))


def _figures(found: Finding) -> dict[str, Any]:
    return {"count": found.pairs, "expected": round(found.expected, 2), "p": found.p, "q": found.q}


def _against(found: Finding) -> str:
    expected = f"{found.expected:,.1f}" if found.expected >= 1 else f"{found.expected:.2g}"
    return f"where chance gives {expected} (q = {found.q:.2g})"


def _place(point: list[float]) -> str:
    return f"{point[1]:.4f}, {point[0]:.4f}"


def _heading(start: list[float], end: list[float]) -> str:
    east = ((end[0] - start[0] + 180) % 360 - 180) * math.cos(math.radians(start[1]))
    return COMPASS[round(math.degrees(math.atan2(east, end[1] - start[1])) / 45) % 8]
