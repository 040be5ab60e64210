"""Prometheus metrics about the monitor, read from the store at each scrape. They hold nothing personal."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from models.analysis.summary import window_summary
from models.units import SECOND
from streams.checks import wall_clock
from streams.events import Reason
from streams.head import Head, heads
from streams.labels import BoundedLabel
from streams.positions import positions
from streams.stores.store import StoreUnavailable
from streams.views import Views

log = logging.getLogger(__name__)

SUMMARY_TIME_SHARE = 0.02  # of one core, at most, is spent summarising each window


class StoreCollector(Collector):
    def __init__(self, views: Views) -> None:
        self._views = views
        self._jurisdiction, self._category = BoundedLabel(), BoundedLabel()
        self._summaries: dict[
            str, tuple[float, dict[str, Any]]
        ] = {}  # with the time until which each will do

    def describe(self) -> list[Metric]:
        """Without this, registering would read the store."""
        return []

    def collect(self) -> Iterator[Metric]:
        metrics: list[Metric] = []
        try:
            known = heads(self._views.store)
            metrics = [*self._totals(known), *self._windows(known), *self._progress()]
        except StoreUnavailable as error:
            log.warning("no metrics from the store: %s", error)
        yield GaugeMetricFamily("nearwatch_store_up", "Whether the store answers", value=bool(metrics))
        yield from metrics

    def _totals(self, known: dict[str, Head]) -> Iterator[Metric]:
        sums: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        ages: dict[tuple[str, ...], float] = {}
        for name, head in known.items():
            label = self._jurisdiction(name)
            for stream, tally in (("incidents", head.incidents), ("supervision", head.supervision)):
                for outcome in tally.__struct_fields__:
                    sums["events"][label, stream, outcome] += getattr(tally, outcome)
            for reason in get_args(Reason):
                sums["rejections"][(reason,)] += head.rejected.get(reason, 0)
            sums["window"][(label,)] += head.in_window
            sums["hotspots"][(label,)] += head.hotspots
            if head.clock.heard:
                ages[(label,)] = max(ages.get((label,), 0), (wall_clock() - head.clock.heard) / SECOND)
            for rule, figures in head.rules.items() if label == name else ():
                numbers = {key: value for key, value in figures.items() if isinstance(value, int | float)}
                sums["rules"].update({(label, rule, key): value for key, value in numbers.items()})
        place = ["jurisdiction"]
        yield _family("events_total", "Events processed", [*place, "stream", "outcome"], sums["events"])
        yield _family("rejections_total", "Inputs rejected", ["reason"], sums["rejections"])
        yield _family("window_incidents", "Incidents in the window", place, sums["window"])
        yield _family("hotspots", "Hotspots in the window", place, sums["hotspots"])
        yield _family("feed_age_seconds", "Time since an incident last arrived", place, ages)
        yield _family(
            "rule_status", "The figures in each rule's status", [*place, "rule", "figure"], sums["rules"]
        )

    def _windows(self, known: dict[str, Head]) -> Iterator[Metric]:
        active: Counter[tuple[str, ...]] = Counter()
        entropy: dict[tuple[str, ...], float] = {}
        for name in known:
            for category, figures in self._summary(name).items() if self._jurisdiction(name) == name else ():
                label = self._category(category)
                active[name, label] += figures["active"]
                for of, key in (("hotspots", "ecs"), ("noise", "eon")):
                    if label == category and figures[key] is not None:
                        entropy[name, label, of] = figures[key]
        labels = ["jurisdiction", "category"]
        yield _family("active_hotspots", "Hotspots with an incident within the last span", labels, active)
        yield _family(
            "entropy_bits", "Offender entropy: ECs of hotspots, EON of noise", [*labels, "of"], entropy
        )

    def _summary(self, jurisdiction: str) -> dict[str, Any]:
        start = time.monotonic()
        if start >= self._summaries.get(jurisdiction, (0,))[0]:
            with self._views.open(jurisdiction) as view:
                settings, working = self._views.settings.hotspots, time.thread_time()
                summary = window_summary(
                    view.table, view.labels, settings, view.now, observations=view.observations
                )
            rest = min((time.thread_time() - working) / SUMMARY_TIME_SHARE, 60)
            self._summaries[jurisdiction] = start + (rest if rest > 1 else 0), summary
        return self._summaries[jurisdiction][1]

    def _progress(self) -> Iterator[Metric]:
        known = positions(self._views.store).values()
        lag = max(((wall_clock() - (p.sent or p.committed)) / SECOND for p in known), default=0.0)
        lost = sum(position.lost for position in known)
        yield _family(
            "lag_seconds", "Age of the last message processed in the slowest partition", [], {(): lag}
        )
        yield _family(
            "lost_messages_total", "Messages that Kafka deleted before they were read", [], {(): lost}
        )


def _family(name: str, meaning: str, labels: list[str], values: Any) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"nearwatch_{name}", meaning, labels=labels)
    for key, value in values.items():
        family.add_metric(key, value)
    return family
