"""Simulated people whose true risk is known."""

import numpy as np

from models.risk.columns import Column
from models.risk.fitting import fit_model
from models.risk.options import Options


def simulate(rows=2000, seed=0):
    """Columns, outcomes and true probabilities. `colour` and `height` have no effect."""
    random = np.random.default_rng(seed)
    age, priors = random.integers(18, 70, rows), random.poisson(1.5, rows)
    work = random.choice(["employed", "student", "unemployed"], rows, p=[0.5, 0.1, 0.4])
    logit = -1.5 + 1.6 * np.exp(-(age - 18) / 8) + 0.35 * np.minimum(priors, 4) + 0.7 * (work == "unemployed")
    columns = {
        "age": age,
        "priors": [str(count) if count < 4 else "4 or more" for count in priors],
        "work": work.tolist(),
        "colour": random.choice(["red", "green", "blue"], rows).tolist(),
        "height": random.normal(175, 9, rows).round(1),
    }
    p = 1 / (1 + np.exp(-logit))
    return columns, (random.random(rows) < p).astype(float), p


def table(columns):
    return {name: Column.of(cells) for name, cells in columns.items()}


def fit(columns, y, people=None, **options):
    return fit_model(
        table(columns), np.asarray(y, float), Options(**options), outcome="arrest", people=people
    )


def predict(model, columns):
    return model.score_table(table(columns), len(next(iter(columns.values())))).probability
