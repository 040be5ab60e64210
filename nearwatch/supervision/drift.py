"""How live scores compare with those the model gave in training, for Prometheus and for the admin."""

from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from streams.stores.store import Store
from streams.supervision.register import Register, registered
from streams.supervision.totals import BASIS, Total, bin_key

# /metrics is open, so it says nothing of scores until they are a crowd's, and then only to two places.
FEWEST_SCORES = 100
MAX_JURISDICTIONS = 200

FIGURES = {
    "model_active": "Whether a risk model is active.",
    "people": "People on record who have not been discharged.",
    "rescoring": "People whose score is still that of the previous model.",
    "score_mean": "The mean live score.",
    "training_score_mean": "The mean score in the active model's training data.",
    "high_share": "The share of scores that are high.",
    "incomplete_share": "The share of scores with an input that is missing or was never seen in training.",
    "score_drift": "Population stability index of live scores against training; above 0.25 is a large shift.",
}


def figures(register: Register) -> dict[str, float]:
    """Those of `FIGURES` that can be given."""
    model, totals, basis = register.model, register.totals, register.state.basis
    current = totals.get(f"{BASIS}{basis}", Total())
    people = sum(total.people for key, total in totals.items() if key.startswith(BASIS))
    found: dict[str, float] = {
        "model_active": int(model is not None),
        "people": people,
        "rescoring": people - current.people,
    }
    if current.scored >= FEWEST_SCORES:
        found["score_mean"] = round(current.millionths / current.scored / 1e6, 2)
        found["high_share"] = round(current.high / current.scored, 2)
        found["incomplete_share"] = round(current.incomplete / current.scored, 2)
        if model and (reference := model.reference):
            counts = [totals.get(bin_key(basis, i), Total()).scored for i in range(len(reference.shares))]
            found["training_score_mean"] = round(reference.mean, 2)
            if (index := reference.stability_index(counts)) is not None:
                found["score_drift"] = round(index, 2)
    return found


class RiskCollector(Collector):
    """Reads running totals from the store, so a scrape costs the same for any number of people."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def describe(self) -> list[GaugeMetricFamily]:
        return []  # so that registering does not read the store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        families = {
            name: GaugeMetricFamily(f"nearwatch_risk_{name}", text, labels=["jurisdiction"])
            for name, text in FIGURES.items()
        }
        for jurisdiction in registered(self._store)[:MAX_JURISDICTIONS]:
            for name, value in figures(Register(self._store, jurisdiction)).items():
                families[name].add_metric([jurisdiction], value)
        yield from families.values()
