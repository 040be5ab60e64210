"""Speed and accuracy of the analyst's tools.

Run as `python -m benchmarks.analysis [PART]... [--data FOLDER]`; the folder holds Philadelphia's files.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from benchmarks import analysis_quality
from benchmarks.analysis_data import mixed_densities
from benchmarks.timing import best_of, peak_megabytes, report, seconds
from models.analysis.profile import search_areas
from models.geometry import Floats
from models.hotspots.batch import cluster
from models.scale import HotspotSettings
from models.units import DISTANCE_SLACK, from_days
from nearwatch.analysis.tuning import tune
from nearwatch.features import hotspot_features
from nearwatch.inputs import as_table
from nearwatch.simulator.city import City


def scipy_run(xyz: Floats, time: np.ndarray, radius: float, span: float) -> tuple[int, int]:
    """Hotspots and noise at three points, by a k-d tree whose boxes bound both distance and time."""
    flat = xyz - xyz.mean(axis=0)
    flat = flat @ np.linalg.eigh(flat.T @ flat).eigenvectors[:, 1:]
    boxes = np.column_stack([flat / radius, (time - time[0]) / from_days(span)])
    a, b = KDTree(boxes).query_pairs(1 + 1e-6, p=np.inf, output_type="ndarray").T
    squared = sum((axis[a] - axis[b]) ** 2 for axis in np.ascontiguousarray(xyz.T))
    near = (squared <= (radius + DISTANCE_SLACK) ** 2) & (np.abs(time[a] - time[b]) <= from_days(span))
    a, b, size = a[near], b[near], len(time)
    core = np.bincount(a, minlength=size) + np.bincount(b, minlength=size) >= 2
    both, clustered = core[a] & core[b], core.copy()
    graph = coo_array((np.ones(both.sum(), np.int8), (a[both], b[both])), (size, size))
    clustered[a[core[b]]] = clustered[b[core[a]]] = True
    return len(np.unique(connected_components(graph, directed=False)[1][core])), int(size - clustered.sum())


def sweep(data: Path) -> None:
    table = as_table(sorted(data.glob("philadelphia/*.csv.gz")), category="Theft from Vehicle")
    ours, grid = best_of(lambda: tune(table)), tune(table)["grid"]
    what = f"Sweep of {len(grid)} scales on {len(table):,} thefts from vehicles"
    report(f"{what}, peak memory with reading", f"{peak_megabytes():.0f} MB", "under 1 GB")
    runs = []
    theirs = seconds(
        lambda: runs.extend(scipy_run(table.xyz, table.time, c["radius"], c["span"]) for c in grid)
    )
    equal = sum(run == (cell["hotspots"], cell["noise"]) for run, cell in zip(runs, grid, strict=True))
    measured = (
        f"{ours:.2f} s with 19 shuffles, {theirs / ours:.0f}x a SciPy loop without them ({theirs:.1f} s)"
    )
    report(what, measured, "10x")
    report("Cells equal to the SciPy run", f"{equal} of {len(grid)}", "all")


def adaptive(_: Path) -> None:
    from sklearn.cluster import HDBSCAN

    from models.analysis.estimator import AdaptiveDBSCAN

    points, _ = mixed_densities(100_000)
    AdaptiveDBSCAN().fit(points[:1000])
    ours = seconds(lambda: AdaptiveDBSCAN().fit(points))
    report("Adaptive DBSCAN on 100,000 points, peak memory", f"{peak_megabytes():.0f} MB", "under 1 GB")
    theirs = seconds(lambda: HDBSCAN(1000, min_samples=15, copy=True).fit(points))
    report("Adaptive DBSCAN on 100,000 points", f"{ours:.1f} s, {theirs / ours:.1f}x scikit-learn's HDBSCAN")


def features(_: Path) -> None:
    table, settings = City(days=90, per_day=1000).table(), HotspotSettings(radius=250)
    labels, now = cluster(table, settings), int(table.time[-1])
    took = best_of(lambda: hotspot_features(table, labels, settings, now, "default"))
    report(
        f"GeoJSON with readings for {labels.hotspot.max():,} hotspots of {len(table):,} incidents",
        f"{took:.2f} s",
    )
    took = best_of(lambda: search_areas(table.lon[:6], table.lat[:6]), 50)
    report("Search areas for a series of six", f"{took * 1000:.1f} ms")


def main() -> None:
    # Peak memory is the process's, so the parts that report it are best run alone.
    speed = {"adaptive": adaptive, "sweep": sweep, "features": features}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join([*speed, *analysis_quality.PARTS]))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    for part in arguments.parts or speed:
        speed[part](arguments.data) if part in speed else analysis_quality.PARTS[part]()


if __name__ == "__main__":
    main()
