"""A simulated town with one route, from a cell to its eastern neighbour."""

from datetime import UTC, datetime, timedelta

import numpy as np

from models.geometry import on_earth
from models.incidents import IncidentTable
from models.nearrepeat.cells import CellGrid
from streams.events import Incident

MONDAY = datetime(2024, 1, 1, tzinfo=UTC)
GRID = CellGrid(IncidentTable(), 500)
SOURCE = GRID.keys(on_earth([-75.16], [39.95]))
HERE, EAST = (GRID.points(SOURCE, east)[0].tolist() for east in (0.8, 1.2))


def incident(name, day, place, **fields):
    return Incident(name, MONDAY + timedelta(days=day), *place, **{"category": "robbery"} | fields)


def city(days=100, route=range(3, 60, 5), seed=0):
    """Three scattered incidents a day, none near the route, whose pairs are six hours apart."""
    rng = np.random.default_rng(seed)
    scattered = zip(rng.uniform(0, days, 3 * days), rng.uniform(0.02, 0.08, (3 * days, 2)), strict=True)
    events = [incident(f"s{i}", day, (place + HERE).tolist()) for i, (day, place) in enumerate(scattered)]
    for day in route:
        events += [incident(f"a{day}", day + 0.5, HERE, area="west"), incident(f"b{day}", day + 0.75, EAST)]
    return sorted(events, key=lambda event: event.time)
