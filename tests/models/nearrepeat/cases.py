"""Tables for the near-repeat tests, and recounts that share no code with the compiled ones."""

from collections import Counter
from functools import cache

import numpy as np
import polars as pl
from pyproj import Geod

from models.incidents import IncidentTable
from models.nearrepeat.cells import CellGrid
from models.nearrepeat.significance import THOROUGH, significance
from models.units import DAY

GEOD = Geod(ellps="WGS84")


def plane(x, y):
    return np.column_stack([x, y, np.zeros(len(x))]).astype(float)


def flat_table(x, y, days, category="burglary"):
    """Incidents at metres in a plane."""
    return IncidentTable.of(x, y, np.round(np.multiply(days, DAY)), category, space=plane)


def distances(xyz):
    return np.linalg.norm(xyz[:, None] - xyz, axis=2)


def follows(xyz, time, radius, span):
    """[a, b] is True for each pair a -> b."""
    gap = time - time[:, None]
    return (distances(xyz) <= radius + 1e-6) & (gap > 0) & (gap <= round(span * DAY))


def recount(cells, pairs):
    a, b = np.nonzero(pairs)
    return Counter(zip(cells[a].tolist(), cells[b].tolist(), strict=True))


def findings_of(table, span=7, effort=THOROUGH, seed=0, time=None):
    cells = CellGrid(table, 500).keys(table.xyz)
    time = table.time if time is None else time
    return significance(table.xyz, time, cells, 500, 500, span, 0.05, effort, seed).findings


def with_route(table, row=0, pairs=15):
    """A year of incidents, and pairs a day apart from one row's cell to its eastern neighbour."""
    grid = CellGrid(table, 500)
    start = grid.keys(table.xyz[row : row + 1])
    (a, b), days = (grid.points(start, east)[0] for east in (0.7, 1.3)), np.linspace(10, 350, pairs)
    time = table.time[0] + (np.append(days, days + 1) * DAY).astype(int)
    lon, lat = np.repeat([a, b], pairs, axis=0).T
    columns = zip((table.lon, table.lat, table.time), (lon, lat, time), strict=True)
    return IncidentTable.of(*map(np.concatenate, columns)), int(start[0])


@cache
def _philadelphia(shared_data):
    columns = ["dispatch_date_time", "dispatch_date", "text_general_code", "point_x", "point_y"]
    files = sorted((shared_data / "philadelphia").glob("*.csv.gz"))
    frame = pl.concat(pl.read_csv(file, columns=columns, infer_schema=False) for file in files).drop_nulls()
    time = (pl.col("dispatch_date_time") + "00").str.to_datetime("%Y-%m-%d %H:%M:%S%z").dt.epoch("us")
    return frame.with_columns(pl.col("point_x", "point_y").cast(float), time=time).sort("time", "point_x")


def philadelphia(shared_data, *categories, first="2015", last="2017"):
    rows = _philadelphia(shared_data).filter(
        pl.col("text_general_code").is_in(categories),
        pl.col("dispatch_date").is_between(pl.lit(first), pl.lit(last)),
    )
    places = (rows[name].to_numpy() for name in ("point_x", "point_y", "time"))
    return IncidentTable.of(*places, rows["text_general_code"].to_list())
