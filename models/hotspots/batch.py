"""Hotspots of a fixed set of incidents, by the same code as the live window."""

import numpy as np
from numpy.typing import NDArray

from models.hotspots.labels import Labels
from models.hotspots.live import LiveHotspots
from models.incidents import IncidentTable
from models.scale import HotspotSettings, Scale


def cluster(table: IncidentTable, settings: HotspotSettings) -> Labels:
    """Labels for the table's current rows as one window, each category at its own scale."""
    hotspots = LiveHotspots(table, settings.scale)
    hotspots.fill(np.flatnonzero(table.alive))
    return hotspots.labels()


def st_dbscan(xyz: NDArray[np.float64], time: NDArray[np.int64], scale: Scale) -> Labels:
    """Labels for bare points, in metres and microseconds. Between equal cores, the earlier row wins a border.

    >>> xyz = np.array([[0.0, 0, 0], [400, 0, 0], [800, 0, 0], [5000, 0, 0]])
    >>> labels = st_dbscan(xyz, np.zeros(4, np.int64), Scale(radius=500, span=7, min_points=3))
    >>> labels.hotspot.tolist(), labels.core.tolist()
    ([1, 1, 1, 0], [False, True, False, False])
    """
    unused = np.zeros(len(time))
    table = IncidentTable.of(unused, unused, time, ids=[""] * len(time), space=lambda lon, lat: xyz)
    return cluster(table, HotspotSettings(radius=scale.radius, span=scale.span, min_points=scale.min_points))
