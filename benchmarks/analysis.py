"""Speed and accuracy of the analyst's tools.

Run as `python -m benchmarks.analysis [PART]... [--data FOLDER]`; the folder holds Philadelphia's files.
"""

import argparse
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from benchmarks import analysis_quality
from benchmarks.analysis_data import mixed_densities
from benchmarks.timing import best_of, peak_megabytes, report, seconds
from models.analysis.adaptive import adaptive_labels
from models.analysis.profile import search_areas
from models.geometry import Floats
from models.hotspots.batch import cluster
from models.incidents import IncidentTable
from models.scale import HotspotSettings
from models.units import DISTANCE_SLACK, from_days
from nearwatch.analysis.homogeneity import homogeneity
from nearwatch.analysis.intervention import impact
from nearwatch.analysis.profiling import geographic_profile
from nearwatch.analysis.source import as_source
from nearwatch.analysis.tuning import tune
from nearwatch.features import hotspot_features
from nearwatch.inputs import as_table
from nearwatch.report.page import write_report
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
    runs: list[tuple[int, int]] = []
    theirs = seconds(
        lambda: runs.extend(scipy_run(table.xyz, table.time, c["radius"], c["span"]) for c in grid)
    )
    equal = sum(run == (cell["hotspots"], cell["noise"]) for run, cell in zip(runs, grid, strict=True))
    measured = (
        f"{ours:.2f} s with 19 shuffles, {theirs / ours:.0f}x a SciPy loop without them ({theirs:.1f} s)"
    )
    report(what, measured, "10x")
    report("Cells equal to the SciPy run", f"{equal} of {len(grid)}", "all")


def adaptive(data: Path) -> None:
    from sklearn.cluster import HDBSCAN
    from sklearn.metrics import adjusted_rand_score

    from models.analysis.estimator import AdaptiveDBSCAN

    points, truth = mixed_densities(100_000)
    ours, theirs = AdaptiveDBSCAN().fit(points[:1000]), HDBSCAN(1000, min_samples=15, copy=True)
    took = seconds(lambda: ours.fit(points))
    report("Adaptive DBSCAN on 100,000 points, peak memory", f"{peak_megabytes():.0f} MB", "under 1 GB")
    ratio = seconds(lambda: theirs.fit(points)) / took
    scores = " against ".join(f"{adjusted_rand_score(truth, model.labels_):.2f}" for model in (ours, theirs))
    report(
        "Adaptive DBSCAN on 100,000 points",
        f"{took:.1f} s, {ratio:.1f}x scikit-learn's HDBSCAN; adjusted Rand index {scores}",
    )


def commands(data: Path) -> None:
    """Each tool on a simulated year, and on ten times the incidents in the same city."""
    small, large = (City(per_day=per_day).table() for per_day in (15, 150))
    with tempfile.TemporaryDirectory() as folder:
        tools: dict[str, Callable[[IncidentTable], object]] = {
            "tune": tune,
            "homogeneity": homogeneity,
            "hotspots --adaptive": partial(adaptive_labels, settings=HotspotSettings()),
            "profile": partial(geographic_profile, offender="g3-1"),
            "impact": partial(impact, area=(-98.6, 39.4, 1500), began="2024-09-01"),
            "report": partial(write_report, out=Path(folder, "report.html")),
        }
        for name, run in tools.items():
            took = best_of(partial(run, small), 1), seconds(partial(run, large))
            report(
                f"`{name}` on {len(small):,} and {len(large):,} incidents",
                "{:.2f} s and {:.2f} s".format(*took),
            )


def city_report(data: Path) -> None:
    source = as_source(sorted(data.glob("philadelphia/*.csv.gz")))
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "report.html")
        took = seconds(lambda: write_report(source, out))
        measured = f"{took:.0f} s, {peak_megabytes():.0f} MB, a file of {out.stat().st_size / 1e6:.1f} MB"
    report(f"Report on Philadelphia's {len(source.table):,} incidents", measured)


def features(data: Path) -> None:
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
    speed = {part.__name__: part for part in (sweep, adaptive, commands, features, city_report)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join([*speed, *analysis_quality.PARTS]))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*speed, *analysis_quality.PARTS}:
        parser.error(f"there is no part {min(unknown)}")
    # A process for each part, so that each has its own peak memory.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for part in arguments.parts or speed:
            run = partial(speed[part], arguments.data) if part in speed else analysis_quality.PARTS[part]
            pool.submit(run).result()


if __name__ == "__main__":
    main()
