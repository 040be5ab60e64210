"""How good near-repeat results are on Philadelphia's incidents of 2016.

python -m benchmarks.nearrepeat_quality [shuffled | planted | alerts | zones | map]...
"""

import sys
from collections import Counter
from contextlib import closing
from datetime import datetime
from pathlib import Path
from statistics import mean
from zoneinfo import ZoneInfo

import msgspec
import numpy as np

from alerts.alert import Alert
from alerts.emerging.settings import EmergingSettings
from alerts.flows.settings import ZoneSettings
from benchmarks.data import PHILADELPHIA, philadelphia
from benchmarks.timing import report
from models.incidents import IncidentTable
from models.nearrepeat.cells import CellGrid
from models.nearrepeat.forecast import NORTH
from models.nearrepeat.significance import QUICK, THOROUGH
from models.units import DAY, to_micros
from nearwatch.backtest.lift import FollowOn, lift, lift_interval
from nearwatch.backtest.past import Past, Told
from nearwatch.backtest.zones import backtest_zones
from nearwatch.nearrepeat.flows import table_flows
from streams.events import Batch, Incident
from streams.ledger import settle
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.sqlite import SqliteStore
from tests.models.nearrepeat.cases import findings_of, with_route

ZONE = ZoneInfo("America/New_York")
JANUARY, JULY = (to_micros(datetime(2016, month, 1, tzinfo=ZONE)) for month in (1, 7))
ROBBERY = "Robbery No Firearm"
SETTINGS = MonitorSettings(emerging=EmergingSettings(enabled=False))
EFFORTS = {"files": THOROUGH, "live": QUICK}
MAP = Path(__file__).parents[1] / "docs/methods/robbery-flows.svg"


def table_of(incidents: list[Incident]) -> IncidentTable:
    return settle(incidents, SETTINGS.categories)[0]["default"]


def half_year(category: str) -> IncidentTable:
    table = table_of(philadelphia(category))
    return table.take(np.flatnonzero((table.time >= JANUARY) & (table.time < JULY)))


def shuffled(runs: int = 400) -> None:
    for category in (ROBBERY, "Burglary Residential", "Theft from Vehicle"):
        table, rng, shares = half_year(category), np.random.default_rng(0), []
        for name, effort in EFFORTS.items():
            found = (findings_of(table, 7, effort, seed, rng.permutation(table.time)) for seed in range(runs))
            flagged = sum(any(f.q <= 0.05 and f.other >= 0 for f in findings) for findings in found)
            shares.append(f"{name} {flagged / runs:.1%}")
        report(f"Of {runs} shuffles of {category}, those that flag a route", ", ".join(shares), "5% at most")


def planted(places: int = 100) -> None:
    robberies = table_of(philadelphia(ROBBERY))
    for name, effort in EFFORTS.items():
        forth = back = 0
        for row in np.random.default_rng(0).choice(len(robberies), places, replace=False).tolist():
            table, start = with_route(robberies, row)
            routes = {found[:2] for found in findings_of(table, 2, effort) if found.q <= 0.05}
            forth, back = forth + ((start, start + 1) in routes), back + ((start + 1, start) in routes)
        report(f"Routes planted at {places} places, {name}", f"{forth} found, {back} also the wrong way")


def raised(incidents: list[Incident]) -> list[Alert]:
    """Each flow alert as it first was at its highest severity."""
    with closing(SqliteStore()) as store:
        told = Processor(store, SETTINGS).process([Batch(jurisdiction="default", incidents=incidents)]).alerts
    alerts: dict[str, Alert] = {}
    for alert in (alert for alert in told if alert.kind == "near_repeat_flow"):
        if alerts.setdefault(alert.id, alert).severity == "info" != alert.severity:
            alerts[alert.id] = alert
    return list(alerts.values())


def alerts(shuffles: int = 10) -> None:
    incidents, rng = philadelphia(), np.random.default_rng(0)
    past = Past.of(table_of(incidents), ZONE)
    real, follow_on, by_chance = raised(incidents), FollowOn(past), Counter[str]()
    for _ in range(shuffles):
        places = past.shuffled(rng).records[["lon", "lat"]].tolist()
        moved = [
            msgspec.structs.replace(e, lon=x, lat=y) for e, (x, y) in zip(incidents, places, strict=True)
        ]
        by_chance.update(alert.severity for alert in raised(moved))
    for severity in ("warning", "info"):
        own = [alert for alert in real if alert.severity == severity]
        told = [Told(alert, to_micros(alert.time), True) for alert in own]
        counts = follow_on.counts([one for one in told if one.time > JANUARY + 60 * DAY])
        ((category, most),) = Counter(alert.category for alert in own).most_common(1)
        report(
            f"Alerts of severity {severity}",
            f"{len(own)}, {most} of them of {category}; {by_chance[severity] / shuffles:.1f} shuffled; "
            f"lift {lift(counts)} {lift_interval(counts, rng)}",
        )


def zones() -> None:
    gains = []
    for scores in backtest_zones(table_of(philadelphia()), ZoneSettings(area=367), JULY, ZONE):
        if scores.methods:
            ours, *baselines, free = (method.pai for method in scores.methods)
            gains.append(ours / max(baselines))
            figures = f"{ours:.1f} against {', '.join(f'{pai:.1f}' for pai in baselines)}; free {free:.1f}"
            report(f"PAI, {scores.category}, {scores.incidents:,}", f"{figures}; {gains[-1] - 1:+.0%}")
    for count in (10, 20, len(gains)):
        report(f"Mean gain, the {count} largest categories", f"{mean(gains[:count]) - 1:+.1%}", "+10%")


def draw_map() -> None:
    """The manual's map: robberies by cell, and the routes with p < 0.05. Ten units are a cell."""
    table = half_year(ROBBERY)
    grid, flows = CellGrid(table, 500), table_flows(table, SETTINGS)
    keys, counts = np.unique(grid.keys(table.xyz), return_counts=True)
    centres = grid.points(keys)
    corner = np.array([centres[:, 0].min(), centres[:, 1].max()])
    scale = np.diff(grid.points(keys[0] + np.array([0, NORTH + 1])), axis=0)[0] * [0.1, -0.1]

    def at(points: object) -> list[list[float]]:
        return ((np.array(points) - corner) / scale + 15).round().tolist()

    def text(x: float, y: float, words: str) -> str:
        return f'<text x="{x:g}" y="{y:g}">{words}</text>'

    def arrow(start: list[float], end: list[float]) -> str:
        return '<path d="M{:g} {:g}L{:g} {:g}" stroke="#b3001b" marker-end="url(#head)"/>'.format(
            *start, *end
        )

    width, height = np.max(at(centres), axis=0) + 15
    left, top, shapes = width - 215, height - 150, []
    shades = (
        ("1", 1, "#dfe7ef"),
        ("2 to 3", 2, "#bccfe2"),
        ("4 to 7", 4, "#93b3d2"),
        ("8 or more", 8, "#6a95c0"),
    )
    for row, (label, least, colour) in enumerate(shades):
        squares = [*at(centres[(counts >= least) & ((counts < 2 * least) | (least == 8))])]
        squares.append([left + 5, top + 16 * row + 14])
        path = "".join(f"M{x - 5:g} {y - 5:g}h10v10h-10z" for x, y in squares)
        shapes += [f'<path d="{path}" fill="{colour}"/>', text(left + 18, top + 16 * row + 18, label)]
    routes = [route for route in flows.routes if route.p < 0.05]
    shapes += (arrow(*at([route.start, route.end])) for route in routes)
    shapes += [
        text(left, top, "Unarmed robberies in a 500 m cell"),
        arrow([left, top + 82], [left + 10, top + 82]),
        text(left + 18, top + 86, f"{len(routes)} routes with p &lt; 0.05, of which"),
        text(
            left + 18,
            top + 100,
            f"{sum(route.significant for route in routes)} are significant after correction",
        ),
        f'<path d="M{left:g} {top + 118:g}h100" stroke="#222"/>',
        text(left + 106, top + 122, "5 km; north is up"),
        text(15, 20, "Philadelphia, January to June 2016"),
        text(15, 35, "Data: Philadelphia Police Department, OpenDataPhilly"),
    ]
    MAP.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height:g}" width="720" '
        'font-family="sans-serif" font-size="10.5" stroke-width="1.5">\n'
        '<marker id="head" viewBox="0 0 4 4" refX="2" refY="2" markerWidth="3.5" markerHeight="3.5" '
        'orient="auto"><path d="M0 0 4 2 0 4z" fill="#b3001b"/></marker>\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )


PARTS = {"shuffled": shuffled, "planted": planted, "alerts": alerts, "zones": zones, "map": draw_map}

if __name__ == "__main__":
    if not PHILADELPHIA:
        sys.exit("These figures need Philadelphia's incidents of 2016; see benchmarks/data.py.")
    for part in sys.argv[1:] or list(PARTS)[:-1]:
        PARTS[part]()
