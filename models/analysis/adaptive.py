"""Adaptive hotspots of a table: multi-density DBSCAN on place, time and type."""

import numpy as np

from models.analysis.densities import Choice, Cloud, NoiseLevel, cluster_densities
from models.analysis.growth import Ints
from models.analysis.members import by_category
from models.geometry import Floats
from models.hotspots.labels import NOISE, OUTSIDE, Labels
from models.incidents import IncidentTable
from models.scale import HotspotSettings, Scale
from models.units import from_days

CITY_SPREAD = 0.4  # a cluster spread this widely, relative to all incidents, is the city and no hotspot
BLUR = 0.1  # of that spread: moving places this far wipes out hotspots, and keeps the shape of the city


class Incidents(Cloud):
    """Place and time as four coordinates in metres."""

    def __init__(self, xyz: Floats, time: Ints, scale: Scale) -> None:
        metres = (time - time.min()) * (scale.radius / max(from_days(scale.span), 1))
        super().__init__(np.column_stack([xyz, metres]))
        self._spread, self._radius = _spread(xyz), scale.radius

    def patternless(self, rows: Ints, random: np.random.Generator) -> Floats:
        xyz = self.points[rows, :3]
        centred = xyz - np.median(xyz, axis=0)
        ground = np.linalg.eigh(centred.T @ centred).eigenvectors[:, 1:]
        moved = xyz + random.normal(0, BLUR * self._spread, (len(rows), 2)) @ ground.T
        return np.column_stack([moved, random.uniform(0, self.points[:, 3].max(), len(rows))])

    def too_large(self, rows: Ints) -> bool:
        return _spread(self.points[rows, :3]) > max(CITY_SPREAD * self._spread, self._radius)


def adaptive_labels(table: IncidentTable, settings: HotspotSettings, noise: NoiseLevel = "normal") -> Labels:
    """Labels for the table's current rows. Categories are clustered apart.

    A category's radius and span set only the rate of exchange: one span counts as far as one radius.
    """
    labels = Labels(np.where(table.alive, NOISE, OUTSIDE).astype(np.int64), np.zeros(len(table), np.bool_))
    for category, rows in by_category(table, np.flatnonzero(table.alive)).items():
        scale = settings.scale(category)
        cloud = Incidents(table.xyz[rows], table.time[rows], scale)
        found, labels.core[rows], _ = cluster_densities(cloud, Choice(noise, min_samples=scale.min_points))
        labels.hotspot[rows] = np.where(found < 0, NOISE, found + 1 + max(labels.hotspot.max(), 0))
    return labels


def _spread(xyz: Floats) -> float:
    """The distance from the middle within which nine places in ten lie."""
    return float(np.quantile(np.linalg.norm(xyz - np.median(xyz, axis=0), axis=1), 0.9))
