"""ST-DBSCAN beside its peers: 500 m, 7 days, 3 points, on Philadelphia's thefts of 2016."""

import numpy as np
from incdbscan import IncrementalDBSCAN
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from benchmarks.data import philadelphia
from benchmarks.timing import best_of, report, seconds
from models.geometry import LocalPlane
from models.hotspots.batch import cluster
from models.hotspots.live import LiveHotspots
from models.incidents import IncidentTable
from models.rolling import RollingWindow
from models.scale import HotspotSettings
from models.units import DAY
from streams.ledger import settle
from streams.settings import CategorySettings

SETTINGS = HotspotSettings()
PEER_EVENTS = 600


def table_of(*categories: str) -> IncidentTable:
    together = CategorySettings(groups={"theft": categories})
    return settle(philadelphia(*categories), together)[0]["default"]


def scaled(table: IncidentTable) -> np.ndarray:
    """East, north and time, in units of the radius and the span."""
    x, y = LocalPlane.around(table.lon, table.lat).to_metres(table.lon, table.lat)
    days = (table.time - table.time[0]) / DAY
    return np.column_stack([x / SETTINGS.radius, y / SETTINGS.radius, days / SETTINGS.span])


def incdbscan_rate() -> float:
    """Events a second once the window is full. It has no cylinders, so it gets the smaller ball within."""
    table = table_of("Thefts")
    points, full = scaled(table), int(np.searchsorted(table.time, table.time[0] + SETTINGS.window * DAY))
    peer = IncrementalDBSCAN(eps=1, min_pts=SETTINGS.min_points).insert(points[:full])

    def slide() -> None:
        for old in range(PEER_EVENTS):
            peer.insert(points[full + old : full + old + 1]).delete(points[old : old + 1])

    return PEER_EVENTS / seconds(slide)


def slide(source: IncidentTable, batch: int) -> None:
    """From longitudes, latitudes and times to hotspots, with their ids, after each batch."""
    table, window = source.take(np.arange(0)), RollingWindow(SETTINGS.window)
    hotspots = LiveHotspots(table, SETTINGS.scale)
    rows, nothing = np.arange(len(source), dtype=np.int32), np.full(batch, -1, np.int32)
    for start in range(0, len(source), batch):
        table.append(source.ids[start : start + batch], source.rows[start : start + batch])
        added = rows[start : start + batch]
        hotspots.apply(window.advance(table.time, added, nothing[: len(added)]))


def kd_tree_clusters(points: np.ndarray) -> int:
    """Pairs from a k-d tree, cut down to the cylinder, then connected components of the cores."""
    a, b = cKDTree(points).query_pairs(1.0, p=np.inf, output_type="ndarray").T
    x, y = points[:, 0].copy(), points[:, 1].copy()
    near = (x[a] - x[b]) ** 2 + (y[a] - y[b]) ** 2 <= 1
    a, b, size = a[near], b[near], len(points)
    core = np.bincount(a, minlength=size) + np.bincount(b, minlength=size) + 1 >= SETTINGS.min_points
    linked = core[a] & core[b]
    graph = coo_array((np.ones(linked.sum(), bool), (a[linked], b[linked])), shape=(size, size))
    return len(np.unique(connected_components(graph, directed=False)[1][core]))


def main() -> None:
    thefts, peer = table_of("Thefts"), incdbscan_rate()
    for batch, target in ((1, "100x"), (1000, "2,000x")):
        rate = len(thefts) / best_of(lambda batch=batch: slide(thefts, batch))
        measured = f"{rate:,.0f}/s, {rate / peer:,.0f}x incdbscan ({peer:,.0f}/s)"
        report(f"Sliding a 90-day window, {batch:,} at a time", measured, target)
    table = table_of("Thefts", "Theft from Vehicle")
    points = scaled(table)
    ours, theirs = best_of(lambda: cluster(table, SETTINGS), 7), best_of(lambda: kd_tree_clusters(points), 7)
    measured = f"{ours * 1000:.0f} ms, {theirs / ours:.1f}x SciPy's k-d tree ({theirs * 1000:.0f} ms)"
    report(f"Clustering {len(table):,} incidents at once", measured, "3x")


if __name__ == "__main__":
    main()
