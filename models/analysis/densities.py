"""DBSCAN that finds its own radius and density, for one density after another."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from models.analysis.growth import Ints
from models.analysis.ladder import Ladder, Rung, principal_axes
from models.geometry import Floats

NoiseLevel = Literal["less", "normal", "more"]

# Every K up to 9, and then steps of a sixth: from there a step of one would change too little to test.
KS = np.unique(np.geomspace(2, 128, 28).round().astype(int))
LEAD_IN = np.geomspace(0.45, 1, 7)  # the first radius is tried this much smaller too, to part close clusters
SAMPLE = 1000  # points over which a candidate's means are taken
MOST_ROUNDS = 8
EXTENT = 1e6  # points are scaled to this size, against which the slack on distances is nothing
DRIFT = 0.1  # cluster counts this close are the same; below ten clusters that means equal
TURNOVER = 0.1  # a step that replaces more of the clusters than this ends a run, whatever their count
SKIRT_FROM = 10  # below this density, borders already reach as far as a cluster does
CLUMPED = 1.7  # times as many neighbours as points without a pattern have


class Round(NamedTuple):
    """What one density was clustered with."""

    k: int
    eps: float
    min_samples: int
    clusters: int


class Choice(NamedTuple):
    noise: NoiseLevel = "normal"
    attenuation: float = 1.0
    stable: int = 5
    min_samples: int = 3


class Cloud:
    """Points to cluster, and what counts as no pattern among them. A subclass may know better."""

    def __init__(self, points: Floats) -> None:
        self.points = points

    def patternless(self, rows: Ints, random: np.random.Generator) -> Floats:
        """What these points would look like if they held no cluster: here, an even scatter over their box."""
        points = self.points[rows]
        return random.uniform(points.min(axis=0), points.max(axis=0), points.shape)

    def too_large(self, rows: Ints) -> bool:
        """Whether a cluster of these points rules out the radius that gave it."""
        return False


def cluster_densities(cloud: Cloud, choice: Choice) -> tuple[Ints, NDArray[np.bool_], list[Round]]:
    """Labels from 0, with -1 for noise; which points are cores; and the rounds, densest first."""
    unit = float(np.ptp(cloud.points, axis=0).max()) / EXTENT or 1.0
    points = (cloud.points - cloud.points.min(axis=0)) / unit
    labels, core = np.full(len(points), -1, np.int64), np.zeros(len(points), np.bool_)
    rounds: list[Round] = []
    while len(rounds) < MOST_ROUNDS and len(left := np.flatnonzero(labels < 0)) >= choice.min_samples:
        axes = principal_axes(points[left])
        # Samples are every so-many-th point of this order, so that the order of the input has no say.
        order = np.lexsort(axes.T)
        left, axes = left[order], axes[order]
        if rounds and not _clumped(cloud.points[left], cloud.patternless(left, np.random.default_rng(0))):
            break
        if not (picked := _pick(points, left, axes, choice, cloud)):
            break
        chosen, rung = picked
        core[left] = rung.core
        _merge(points, labels, left[rung.label > 0], rung.label[rung.label > 0], chosen)
        if chosen.min_samples >= SKIRT_FROM and choice.noise != "more":
            _add_skirt(points, labels, left, chosen.eps)
        rounds.append(chosen._replace(eps=chosen.eps * unit))
    return np.unique(np.append(-1, labels), return_inverse=True)[1][1:] - 1, core, rounds


def stable_run(
    counts: list[int], length: int, slack: int, breaks: Collection[int] = ()
) -> tuple[int, int] | None:
    """The first and last index of the first run of at least `length` counts that differ by `slack` at most.

    No run carries on into an index in `breaks`.

    >>> stable_run([9, 6, 6, 4, 4, 4, 4, 2], 3, 0), stable_run([9, 6, 5, 6, 2], 3, 1)
    ((3, 6), (1, 3))
    >>> stable_run([9, 9, 9, 4, 4, 4], 3, 0, breaks=[2])
    (3, 5)
    """
    for start in range(len(counts)):
        later = np.array(counts[start : min((at for at in breaks if at > start), default=None)])
        spread = np.maximum.accumulate(later) - np.minimum.accumulate(later)
        size = int((spread <= max(slack, DRIFT * counts[start])).sum())
        if size >= length:
            return start, start + size - 1
    return None


def _replaced(before: Rung, after: Rung) -> bool:
    """Whether many clusters came and went, as chance ones do even while their count holds."""
    both = np.flatnonzero((before.label > 0) & (after.label > 0))
    heir = np.zeros(len(before.size), np.int64)
    heir[before.label[both]] = after.label[both]
    most = max(np.count_nonzero(rung.size[1:]) for rung in (before, after))
    return bool(most - len(np.unique(heir[heir > 0])) > max(1, TURNOVER * most))


def _sample(points: Floats) -> Floats:
    return points[:: -(-len(points) // SAMPLE)]


def _clumped(points: Floats, patternless: Floats) -> bool:
    """Whether the densest tenth of the points is well above that of as many without a pattern."""
    k = max(min(10, len(points) // 6), 1)
    real, even = KDTree(points), KDTree(patternless)
    radius = np.median(even.query(_sample(patternless), [k + 1])[0])
    dense, usual = (
        np.quantile(tree.query_ball_point(_sample(tree.data), radius, return_length=True), 0.9)
        for tree in (real, even)
    )
    return bool(dense >= CLUMPED * usual)


def _candidates(points: Floats, choice: Choice) -> Iterator[tuple[int, float, int]]:
    """For each K: the attenuated mean distance to the K-th neighbour, and the mean count within it."""
    tree, sample = KDTree(points), _sample(points)
    ks = KS[max(len(points) // 2, 3) > KS].clip(max=len(points) - 1)
    for k, kth in zip(ks.tolist(), tree.query(sample, ks + 1)[0].T, strict=True):
        eps = float(np.average(kth, weights=np.exp(-choice.attenuation * kth / (kth.mean() or 1))))
        for radius in eps * LEAD_IN if k == ks[0] else [eps]:
            count = tree.query_ball_point(sample, radius, return_length=True).mean()
            yield k, float(radius), max(round(count), choice.min_samples)


def _pick(
    points: Floats, left: Ints, axes: Floats, choice: Choice, cloud: Cloud
) -> tuple[Round, Rung] | None:
    points = points[left]
    # The third axis stands in for time, as one more bound on which pairs can be near.
    depth = np.floor(axes[:, 2]).astype(np.int64)

    def run(eps: float, min_samples: int) -> Rung:
        return next(Ladder(points, axes, eps).climb(depth, [int(eps) + 2], min_samples))

    tried: list[Round] = []
    breaks: list[int] = []
    last = None
    for k, eps, min_samples in _candidates(points, choice):
        rung = run(eps, min_samples)
        if clusters := int(np.count_nonzero(rung.size[1:])):
            if cloud.too_large(left[rung.label == rung.size[1:].argmax() + 1]):
                break
            if last and _replaced(last, rung):
                breaks.append(len(tried))
            tried.append(Round(k, eps, min_samples, clusters))
            last = rung
            found = stable_run([r.clusters for r in tried], choice.stable, 0, breaks)
            if found and found[1] < len(tried) - 1:
                break
    if not tried:
        return None
    counts = [r.clusters for r in tried]
    runs = (
        stable_run(counts, length, slack, breaks)
        for slack in (0, 1)
        for length in range(choice.stable, 1, -1)
    )
    start, end = next(filter(None, runs), (0, len(tried) - 1))
    chosen = tried[{"more": start, "normal": (start + end) // 2, "less": end}[choice.noise]]
    return chosen, run(chosen.eps, chosen.min_samples)


def _merge(points: Floats, labels: Ints, rows: Ints, found: Ints, chosen: Round) -> None:
    """Add a round's clusters to `labels`. One that is densest beside earlier clusters is their fringe."""
    new = labels.max() + found
    if len(earlier := np.flatnonzero(labels >= 0)):
        distance, nearest = KDTree(points[earlier]).query(points[rows], eps=0.1)
        sparseness = KDTree(points[rows]).query(points[rows], [min(chosen.min_samples, 32)])[0][:, 0]
        order = np.lexsort((sparseness, found))
        size = np.bincount(found)
        rank = np.arange(len(rows)) - (np.cumsum(size) - size)[found[order]]
        densest = order[5 * rank <= size[found[order]]]
        beside = np.bincount(found[densest], distance[densest] <= 2 * chosen.eps)
        fringe = (2 * beside > np.bincount(found[densest]))[found]
        new[fringe] = labels[earlier[nearest[fringe]]]
    labels[rows] = new


def _add_skirt(points: Floats, labels: Ints, rows: Ints, eps: float) -> None:
    """Let a round's clusters take in the noise within its radius: a mean density cuts off their tails."""
    inside, outside = rows[labels[rows] >= 0], rows[labels[rows] < 0]
    distance, nearest = KDTree(points[inside]).query(points[outside], distance_upper_bound=eps)
    labels[outside[distance <= eps]] = labels[inside[nearest[distance <= eps]]]
