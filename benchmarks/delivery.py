"""Alert delivery and the alert list, beside a bare post and Prometheus Alertmanager.

Needs redis-server and prometheus-alertmanager, and the development packages.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import httpx
import msgspec

from alerts.lifecycle.index import Query
from benchmarks.timing import best_of, peak_megabytes, report, seconds
from streams.alerting.service import Alerting
from streams.kafka.settings import KafkaSettings
from streams.stores.redis import RedisStore
from streams.stores.settings import RedisSettings
from streams.stores.sqlite import SqliteStore
from streams.stores.store import Store
from tests.alerts.delivery.receivers import alertmanager, webhook
from tests.services import RedisServer
from tests.streams.alerting.timeline import CONSOLE, OPERATOR, alerting_settings, commit_alerts, place

SINGLES = 200
STORM = 2000
# About the size of a real alert's evidence.
EVIDENCE = {
    "incidents": [
        {"id": f"24-{n}", "time": "2026-03-01T12:00:00Z", "lon": -75.1, "lat": 39.9} for n in range(10)
    ]
}
alert = partial(place, evidence=EVIDENCE)


def delays(hook: Any, send: Callable[[int], float]) -> str:
    """From the time that `send` gives until the webhook has the alert."""
    found = []
    for number in range(SINGLES):
        time.sleep(0.01 + number % 7 / 1000)  # so that sends fall at every phase of the poll
        began = send(number)
        hook.arrived.acquire()
        found.append(1000 * (time.perf_counter() - began))
    return f"median {median(found):.1f} ms, p99 {quantiles(found, n=100)[-1]:.1f} ms"


def storm_rate(hook: Any, send: Callable[[], object]) -> float:
    def run() -> None:
        send()
        for _ in range(STORM):
            hook.arrived.acquire()

    return STORM / seconds(run)


@contextmanager
def delivering(store: Store, hook: Any) -> Iterator[Alerting]:
    settings = alerting_settings(receivers={"hook": {"type": "webhook", "url": hook.url, "secret": "s"}})
    with Alerting(store, settings, KafkaSettings(), CONSOLE) as alerting:
        yield alerting


def ours(name: str, store: Store, hook: Any) -> None:
    def one(number: int) -> float:
        commit_alerts(store, alert(f"one-{number}"))
        return time.perf_counter()

    with delivering(store, hook):
        report(f"Commit to webhook, {name}", delays(hook, one))
        rate = storm_rate(hook, lambda: commit_alerts(store, *(alert(f"storm-{n}") for n in range(STORM))))
        report(f"A storm of {STORM:,} alerts, each its own request, {name}", f"{rate:,.0f} a second")
        time.sleep(0.5)
        idle = time.process_time()
        time.sleep(5)
        report(f"Idle, {name}", f"{(time.process_time() - idle) / 5:.1%} of a core")


def peers(folder: Path, hook: Any) -> None:
    config = f"""
route: {{receiver: hook, group_by: [id], group_wait: 0s}}
receivers: [{{name: hook, webhook_configs: [{{url: "{hook.url}"}}]}}]
"""
    with httpx.Client() as http, alertmanager(folder / "alertmanager", config) as url:

        def post(address: str, *keys: str) -> float:
            body = [{"labels": {"id": key}, "annotations": {"evidence": str(EVIDENCE)}} for key in keys]
            began = time.perf_counter()
            http.post(address, json=body).raise_for_status()
            return began

        report("A bare post to the webhook", delays(hook, lambda n: post(hook.url, str(n))))
        api = f"{url}/api/v2/alerts"
        report(
            "Alertmanager, which keeps no alert on disk: post to webhook",
            delays(hook, lambda n: post(api, str(n))),
        )
        listing = best_of(lambda: http.get(api))
        report(f"Alertmanager: listing {SINGLES} alerts", f"{listing * 1000:.1f} ms")


def listing(count: int) -> None:
    store = SqliteStore()
    commit_alerts(store, *(alert(str(n), jurisdiction=f"j{n % 100}") for n in range(count)))
    desk = Alerting(store, alerting_settings(), KafkaSettings(), CONSOLE).desk
    taking = seconds(desk.catch_up)
    page = best_of(lambda: msgspec.json.encode(desk.page(OPERATOR, Query(), SINGLES)), 10)
    loading = seconds(Alerting(store, alerting_settings(), KafkaSettings(), CONSOLE).desk.catch_up)
    report(
        f"{count:,} alerts kept",
        f"taken over at {count / taking:,.0f} a second; a page of {SINGLES} in {page * 1000:.1f} ms; "
        f"loaded in {loading:.2f} s",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name, webhook() as hook, RedisServer(Path(name)) as redis:
        peers(Path(name), hook)
        ours("SQLite", SqliteStore(Path(name) / "nearwatch.db"), hook)
        ours("Redis", RedisStore(RedisSettings(url=redis.url)), hook)
    for count in (5_000, 50_000):
        listing(count)
    report("Peak memory, with the store and two copies of the desk", f"{peak_megabytes():,.0f} MB")


if __name__ == "__main__":
    main()
