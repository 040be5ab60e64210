"""What Prometheus is told of the store."""

from prometheus_client import CollectorRegistry, generate_latest
from pytest import approx

from streams.events import Batch, Rejection
from streams.metrics import StoreCollector
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.redis import RedisStore
from streams.stores.settings import RedisSettings
from streams.stores.sqlite import SqliteStore
from streams.views import Views
from tests.oracle import incident


def registry_after(store, *batches):
    Processor(store, MonitorSettings()).process(batches)
    registry = CollectorRegistry()
    registry.register(StoreCollector(Views(store, MonitorSettings())))
    return registry


def test_counts_and_entropy_with_nothing_personal():
    ages = (15, 20, 25, 45, 50)  # shares of 1/5, 2/5 and 2/5
    events = [incident(n, offenders=[{"id": f"secret {n}", "age": age}]) for n, age in enumerate(ages)]
    rejection = Rejection("incidents", "bad_time", "secret", "line 1", "secret")
    batch = Batch(jurisdiction="north", incidents=[*events, events[0]], rejections=[rejection])
    registry, north = registry_after(SqliteStore(), batch), {"jurisdiction": "north"}

    def value(name, **labels):
        return registry.get_sample_value(f"nearwatch_{name}", labels)

    assert value("events_total", **north, stream="incidents", outcome="accepted") == 5
    assert value("events_total", **north, stream="incidents", outcome="duplicates") == 1
    assert value("rejections_total", reason="bad_time") == 1
    assert (value("window_incidents", **north), value("hotspots", **north)) == (5, 1)
    assert value("entropy_bits", **north, category="theft", of="hotspots") == approx(1.5219, abs=1e-4)
    assert b"secret" not in generate_latest(registry)


def test_labels_are_bounded_and_totals_stay_whole():
    batches = [Batch(jurisdiction=f"j{n}", incidents=[incident(1, category=f"c{n}")]) for n in range(120)]
    samples = [
        sample for metric in registry_after(SqliteStore(), *batches).collect() for sample in metric.samples
    ]
    for label in ("jurisdiction", "category"):
        assert len({sample.labels.get(label) for sample in samples}) < 110
    assert sum(sample.value for sample in samples if sample.name == "nearwatch_window_incidents") == 120


def test_a_store_that_is_down_shows_as_such(redis_server):
    registry = registry_after(RedisStore(RedisSettings(url=redis_server.url)))
    assert registry.get_sample_value("nearwatch_store_up") == 1
    redis_server.kill()
    assert registry.get_sample_value("nearwatch_store_up") == 0
