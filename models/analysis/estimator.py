"""Multi-density adaptive DBSCAN as a scikit-learn estimator."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_scalar, validate_data

from models.analysis.densities import Choice, Cloud, NoiseLevel, cluster_densities
from models.errors import InputError


class AdaptiveDBSCAN(ClusterMixin, BaseEstimator):
    """Finds clusters of very different density, with no radius to choose. Distance is Euclidean.

    `noise` is "less", "normal" or "more": how much is left unclustered. `attenuation` is how strongly long
    neighbour distances are damped when radii are proposed; 0 takes their plain mean. `stable` is how many
    candidates in a row must agree on the number of clusters. `min_samples` is the lowest density tried.

    After `fit`: `labels_` (-1 is noise), `core_sample_indices_`, and `rounds_`, each density's parameters.

    >>> random = np.random.default_rng(0)
    >>> points = np.vstack([random.normal(0, 0.01, (200, 2)), random.normal(30, 1, (200, 2))])
    >>> labels = AdaptiveDBSCAN().fit_predict(points)
    >>> int(np.median(labels[:200])), int(np.median(labels[200:])), int(labels.max())
    (0, 1, 1)
    """

    def __init__(
        self, noise: NoiseLevel = "normal", *, attenuation: float = 1.0, stable: int = 5, min_samples: int = 3
    ) -> None:
        self.noise = noise
        self.attenuation = attenuation
        self.stable = stable
        self.min_samples = min_samples

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        if self.noise not in ("less", "normal", "more"):
            raise InputError(f"noise must be 'less', 'normal' or 'more', not {self.noise!r}")
        check_scalar(self.attenuation, "attenuation", Real, min_val=0, max_val=100)
        check_scalar(self.stable, "stable", Integral, min_val=2)
        check_scalar(self.min_samples, "min_samples", Integral, min_val=1)
        choice = Choice(self.noise, self.attenuation, self.stable, self.min_samples)
        cloud = Cloud(validate_data(self, X, dtype=np.float64))
        self.labels_, core, self.rounds_ = cluster_densities(cloud, choice)
        self.core_sample_indices_ = np.flatnonzero(core)
        return self
