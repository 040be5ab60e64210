"""Prometheus metrics of the life cycle and of delivery. Labels are kinds, states and receivers' names."""

from collections import Counter as Tally
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from prometheus_client import Counter, Histogram, Metric
from prometheus_client.core import GaugeMetricFamily

from alerts.alert import Kind
from alerts.delivery.notice import Notice
from alerts.lifecycle.notify import NEWS
from alerts.lifecycle.record import STATES
from models.units import SECOND
from streams.alerting.queue import ReceiverStatus

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600)


class AlertMetrics:
    """What this process has done. Every series exists from the start, so that `increase` sees the first."""

    def __init__(self, receivers: Iterable[str]) -> None:
        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"nearwatch_alert_{name}", text, labels, registry=None)

        def histogram(name: str, text: str, *labels: str) -> Histogram:
            return Histogram(f"nearwatch_alert_{name}", text, labels, registry=None, buckets=BUCKETS)

        self._verdicts = counter("decisions", "Decisions on whether to notify, by reason.", "kind", "reason")
        self._delivered = counter("deliveries", "Notices that a receiver has taken.", "receiver")
        self._failed = counter("delivery_failures", "Attempts that failed or were refused.", "receiver")
        self._dropped = counter("notices_dropped", "Notices given up on for their age.", "receiver")
        self._to_desk = histogram("latency_seconds", "From an event's arrival until its alert can be seen.")
        self._to_receiver = histogram(
            "delivery_latency_seconds", "From an event's arrival until a receiver has its alert.", "receiver"
        )
        self._by_receiver = (self._delivered, self._failed, self._dropped, self._to_receiver)
        for name in receivers:
            for metric in self._by_receiver:
                metric.labels(name)
        for kind in get_args(Kind):
            for reason in (*NEWS, "silenced"):
                self._verdicts.labels(kind, reason)

    def filed(self, verdicts: Tally[tuple[str, str]], arrivals: Iterable[int], now: int) -> None:
        for labels, count in verdicts.items():
            self._verdicts.labels(*labels).inc(count)
        for received in arrivals:
            self._to_desk.observe(max(0, now - received) / SECOND)

    def delivered(self, receiver: str, notices: Sequence[Notice], now: int) -> None:
        self._delivered.labels(receiver).inc(len(notices))
        for notice in notices:
            if notice.received is not None:
                self._to_receiver.labels(receiver).observe(max(0, now - notice.received) / SECOND)

    def failed(self, receiver: str) -> None:
        self._failed.labels(receiver).inc()

    def dropped(self, receiver: str, count: int) -> None:
        self._dropped.labels(receiver).inc(count)

    def collect(self) -> Iterator[Metric]:
        for metric in (self._verdicts, self._to_desk, *self._by_receiver):
            yield from metric.collect()


def desk_gauges(census: Tally, silences: int) -> Iterator[Metric]:
    alerts = GaugeMetricFamily("nearwatch_alert_records", "Alerts that are kept.", labels=["kind", "state"])
    for kind in get_args(Kind):
        for state in STATES:
            alerts.add_metric([kind, state], census[kind, state])
    yield alerts
    yield GaugeMetricFamily("nearwatch_alert_silences", "Silences that have not ended.", silences)


def queue_gauges(outbox: int, receivers: Sequence[ReceiverStatus]) -> Iterator[Metric]:
    yield GaugeMetricFamily("nearwatch_alert_outbox", "Alerts that the desk has yet to take over.", outbox)
    for name, text, value in (
        ("queue_length", "Notices waiting for a receiver.", lambda status: status.waiting),
        ("queue_refused", "Waiting notices that the receiver has refused.", lambda status: status.refused),
        (
            "receiver_up",
            "0 if the last attempt did not reach the receiver.",
            lambda status: not status.failures,
        ),
    ):
        gauge = GaugeMetricFamily(f"nearwatch_alert_{name}", text, labels=["receiver"])
        for status in receivers:
            gauge.add_metric([status.name], value(status))
        yield gauge
