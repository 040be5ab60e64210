"""Simulated point sets with known truth, for the analyst's methods."""

import numpy as np

from models.geometry import Floats, LocalPlane

# East, north and standard deviation: three tight clusters side by side, two middling and two diffuse.
CLUSTERS = (
    (10, 10, 0.3),
    (12.5, 10, 0.3),
    (10, 12.5, 0.3),
    (40, 15, 1.5),
    (52, 15, 1.5),
    (25, 60, 5),
    (75, 65, 6),
)


def mixed_densities(
    size: int, dimensions: int = 2, noise: float = 0.08, seed: int = 0
) -> tuple[Floats, np.ndarray]:
    """Points and their true clusters; -1 is noise, scattered evenly."""
    random = np.random.default_rng(seed)
    shares = random.uniform(1, 2.5, len(CLUSTERS))
    truth = random.choice(len(CLUSTERS) + 1, size, p=[noise, *(1 - noise) * shares / shares.sum()]) - 1
    east, north, deviation = np.array(CLUSTERS)[truth].T
    centres = np.column_stack([east, north, np.full(size, 50)])[:, :dimensions]
    points = centres + random.normal(size=(size, dimensions)) * deviation[:, None]
    points[truth < 0] = random.uniform(0, 100, ((truth < 0).sum(), dimensions))
    return points, truth


def many_clusters(size: int, count: int, seed: int = 0) -> tuple[Floats, np.ndarray]:
    """`count` clusters about ten apart, of widths up to twenty times one another's, and 5% noise."""
    random, side = np.random.default_rng(seed), int(count**0.5) + 1
    truth = random.integers(0, count, size)
    centres = 10 * np.column_stack(np.divmod(np.arange(count), side)) + random.uniform(-1, 1, (count, 2))
    points = (
        centres[truth] + random.normal(size=(size, 2)) * np.exp(random.uniform(-3, 0, count))[truth, None]
    )
    truth[random.random(size) < 0.05] = -1
    points[truth < 0] = random.uniform(0, 10 * side, ((truth < 0).sum(), 2))
    return points, truth


def series(kind: str, size: int, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Longitudes and latitudes of the offences of someone based at (10, 50)."""
    distance = {
        "buffer zone": random.gamma(4, 300, size),
        "exponential decay": random.exponential(1200, size),
        "long tail": random.lognormal(7, 0.9, size),
        "commuter": random.gamma(2, 300, size),
    }[kind]
    places = distance * np.exp(2j * np.pi * random.random(size)) + (1500 if kind == "commuter" else 0)
    return LocalPlane(10, 50).to_lon_lat(places.real, places.imag)


def scattered_blobs(seed: int) -> tuple[Floats, np.ndarray]:
    """Three to six clusters of random size, spread and place, half of them beside another, and 5% noise."""
    random = np.random.default_rng(seed)
    deviations = np.exp(random.uniform(-1.6, 1.8, random.integers(3, 7)))
    centres: list[complex] = []
    while len(centres) < len(deviations):
        apart = deviations[len(centres)] + deviations[: len(centres)]
        centre = random.uniform(0, 100) + 1j * random.uniform(0, 100)
        if centres and random.random() < 0.5:
            centre = centres[-1] + random.uniform(3.5, 6) * apart[-1] * np.exp(2j * np.pi * random.random())
        if (np.abs(centre - np.array(centres)) > 3.4 * apart).all():
            centres.append(centre)
    truth = np.repeat(np.arange(len(centres)), random.integers(60, 400, len(centres)))
    points = np.column_stack([np.real(centres), np.imag(centres)])[truth]
    points += random.normal(size=points.shape) * deviations[truth, None]
    noise = random.uniform(points.min(axis=0), points.max(axis=0), (len(points) // 20, 2))
    return np.vstack([points, noise]), np.append(truth, np.full(len(noise), -1))
