"""Accuracy of the analyst's methods on simulated data with known truth. `benchmarks.analysis` runs these."""

from collections import Counter

import numpy as np

from benchmarks.analysis_data import many_clusters, mixed_densities, scattered_blobs, series
from benchmarks.timing import report
from models.analysis.profile import Profile
from models.analysis.study import Study
from models.geometry import on_earth
from models.homogeneity.observations import Observations
from models.homogeneity.reading import BOOST, FLAG
from models.hotspots.batch import cluster
from models.incidents import IncidentTable
from models.scale import HotspotSettings, ScaleOverride
from models.units import DAY
from nearwatch.analysis.intervention import impact
from nearwatch.analysis.source import day_number
from nearwatch.analysis.tuning import tune
from nearwatch.simulator.city import City

SEEDS = range(100, 110)  # not the ones on which defaults were chosen


def read_city(city: City, settings: HotspotSettings, shuffled: bool = False) -> Counter[tuple[str, int]]:
    """Hotspots with three solved incidents, by their true cause and their reading."""
    table = city.table()
    if shuffled:
        moved = np.random.default_rng(0).permutation(len(table)).tolist()
        table.packed_details = {moved[row]: details for row, details in table.packed_details.items()}
    observations = Observations(table, settings.attributes)
    study, tally = Study(observations, cluster(table, settings)), Counter[tuple[str, int]]()
    for rows, reading in zip(
        np.split(study.members.rows, study.members.starts[1:]), study.reading, strict=True
    ):
        if observations.solved[rows].sum() >= 3:
            largest = np.bincount(city.group[rows] + 1)[1:].max(initial=0) / len(rows)
            tally["boost" if largest > 0.5 else "mixed" if largest else "flag", int(reading)] += 1
    return tally


def readings() -> None:
    for name, settings in {
        "500 m, age and hometown": HotspotSettings(),
        "250 m, age and hometown": HotspotSettings(radius=250),
        "500 m, with offender id": HotspotSettings(attributes=("id", "age", "hometown")),
    }.items():
        real, null = (
            sum((read_city(City(seed=s), settings, mix) for s in SEEDS), Counter()) for mix in (False, True)
        )
        rows = {cause: [real[cause, r] for r in (BOOST, FLAG, 0)] for cause in ("boost", "flag", "mixed")}
        right, wrong = real["boost", BOOST] + real["flag", FLAG], real["boost", FLAG] + real["flag", BOOST]
        report(f"Readings at {name}: boost, flag, none", f"{rows}; {right / (right + wrong):.1%} right")
        chance = sum(n for (_, reading), n in null.items() if reading == BOOST) / null.total()
        report(
            "The same with offenders shuffled", f"{chance:.1%} of {null.total():,} are boost", "5% at most"
        )


def scales() -> None:
    def pair_scores(city: City, settings: HotspotSettings) -> tuple[float, float]:
        hotspot = cluster(city.table(), settings).hotspot

        def pairs(*keys: np.ndarray) -> int:
            keep = np.all([key > 0 for key in keys], axis=0)
            counts = np.unique(np.array(keys)[:, keep], axis=1, return_counts=True)[1]
            return int((counts * (counts - 1) // 2).sum())

        together = pairs(hotspot, city.series + 1)
        return together / pairs(city.series + 1), (city.series[hotspot > 0] >= 0).mean()

    scores, false = [], []
    for seed in SEEDS:
        city = City(seed=seed)
        own = {
            r["category"]: ScaleOverride(radius=r["radius"], span=r["span"])
            for r in tune(city.table())["recommended"]
        }
        scores.append([pair_scores(city, HotspotSettings(category=category)) for category in ({}, own)])
        false += [row["supported"] for row in tune(City(seed=seed, boost=0).table())["recommended"]]
    for name, (kept, purity) in zip(("Default", "Recommended"), np.mean(scores, axis=0), strict=True):
        report(
            f"{name} scale",
            f"{kept:.0%} of a series' pairs share a hotspot; {purity:.0%} of clustered incidents are "
            "in a series",
        )
    report("Scales called beyond chance with no near repeats", f"{sum(false)} of {len(false)}", "5%")


def densities() -> None:
    from sklearn.cluster import DBSCAN, HDBSCAN
    from sklearn.metrics import adjusted_rand_score

    from models.analysis.estimator import AdaptiveDBSCAN

    grid = [DBSCAN(eps, min_samples=least) for eps in np.geomspace(0.2, 12, 14) for least in (5, 15)]
    for name, make in {
        "2D, 8% noise": lambda seed: mixed_densities(2000, seed=seed),
        "3D, 8% noise": lambda seed: mixed_densities(2000, 3, seed=seed),
        "2D, 30% noise": lambda seed: mixed_densities(2000, noise=0.3, seed=seed),
        "100 clusters": lambda seed: many_clusters(5000, 100, seed),
        "random layouts": scattered_blobs,
    }.items():
        scores = [
            [
                max(adjusted_rand_score(truth, model.fit_predict(points)) for model in models)
                for models in ([AdaptiveDBSCAN()], grid, [HDBSCAN(15, copy=True)])
            ]
            for points, truth in map(make, SEEDS)
        ]
        report(
            f"Adjusted Rand index, {name}",
            "adaptive {:.2f}, best DBSCAN {:.2f}, HDBSCAN {:.2f}".format(*np.mean(scores, axis=0)),
        )


def hit_scores(
    lon: np.ndarray, lat: np.ndarray, base: tuple[float, float], time: np.ndarray | None = None
) -> tuple[float, float]:
    """Of the profile, and of searching outwards from the centre of the points, on the same grid."""
    profile = Profile(lon, lat, time, cells=60)
    x, y = (metres.mean() for metres in profile.plane.to_metres(*profile.sites.T))
    nearness = -np.hypot(profile.centres - x, (profile.centres - y)[:, None])
    return profile.hit_score(*base), profile.hit_score(*base, nearness)


def profiles() -> None:
    random, city = np.random.default_rng(100), City(days=730, seed=100)
    trials = {
        kind: [hit_scores(*series(kind, int(random.integers(5, 16)), random), (10, 50)) for _ in range(500)]
        for kind in ("buffer zone", "exponential decay", "long tail", "commuter")
    }
    groups = [g for g in range(len(city.bases)) if (city.group == g).sum() >= 5]
    trials["simulated city"] = [
        hit_scores(
            city.lon[city.group == g], city.lat[city.group == g], city.bases[g], city.time[city.group == g]
        )
        for g in groups
    ]
    for kind, scores in trials.items():
        figures = *np.mean(scores, axis=0), *np.median(scores, axis=0)
        report(
            f"Hit score, {kind}", "mean {:.1%} against {:.1%}; median {:.1%} against {:.1%}".format(*figures)
        )


def interventions() -> None:
    """Areas chosen blindly, or for their rise in the period before, with and without a real fall of 40%."""
    start, covered = day_number("2024-10-01") * DAY, []
    tallies: dict[str, Counter[str]] = {}
    for seed in range(100, 200):
        city, random = City(days=730, seed=seed, solved=0), np.random.default_rng(seed)
        xyz, age = on_earth(city.lon, city.lat), (start - city.time) / DAY
        centres = random.choice(len(city), 40)
        inside = np.linalg.norm(xyz - xyz[centres, None], axis=2) <= 500
        before, earlier = ((inside & when).sum(axis=1) for when in ((age > 0) & (age <= 90), age > 90))
        spike = int(((before - earlier / 6.1) / np.sqrt(earlier + 6)).argmax())
        for name, pick, fall in (
            ("blind", 0, 0),
            ("spike", spike, 0),
            ("blind", 0, 0.4),
            ("spike", spike, 0.4),
        ):
            keep = ~(inside[pick] & (age <= 0) & (random.random(len(city)) < fall))
            table = IncidentTable.of(city.lon[keep], city.lat[keep], city.time[keep])
            found = impact(table, (city.lon[centres[pick]], city.lat[centres[pick]], 500), "2024-10-01")
            tallies.setdefault(f"{name}, true fall {fall:.0%}", Counter())[found["verdict"]] += 1
            if (name, fall) == ("blind", 0):
                covered.append(found["total"]["low"] <= 0 <= found["total"]["high"])
    for name, tally in tallies.items():
        report(f"Verdicts: {name}", str(dict(tally)))
    report("The interval of the total holds a true zero", f"{np.mean(covered):.0%}", "95%")


PARTS = {part.__name__: part for part in (readings, scales, densities, profiles, interventions)}
