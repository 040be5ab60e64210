"""Judges a store that has been through faults, by the events that were sent and an undisturbed replay."""

from alerts.lifecycle.erasure import is_erasure
from streams.processor import Processor
from streams.stores.sqlite import SqliteStore
from streams.supervision.register import Register
from streams.views import Views
from tests import oracle


def results(store, settings):
    """Hotspots, flows and scores, by jurisdiction."""
    views, found = Views(store, settings), {}
    for name, status in views.statuses().items():
        with views.open(name) as view:
            found[name] = {
                "hotspots": oracle.numbered(view.table, view.labels),
                "flows": (status["flows"], views.memory(name, "flows").get("verdicts")),
                "scores": {
                    s.person: (s.probability, s.level, s.alert) for s in Register(store, name).everyone()
                },
            }
    return found


def check(store, settings, feed, partitions):
    """Raises unless all is well. Returns the ids of the alerts that must have been delivered."""
    statuses = Views(store, settings).statuses().values()
    for stream, events in feed.streams.items():
        assert sum(status[stream]["accepted"] for status in statuses) == len(events), (
            f"{stream} lost or doubled"
        )
    undisturbed = SqliteStore()
    # Owning nothing that is stored, each processor gives its ticks only to the jurisdictions that it has met.
    outcomes = [Processor(undisturbed, settings, lambda name: False).process(inputs) for inputs in partitions]
    alerts = [alert for outcome in outcomes for alert in outcome.alerts]
    expected = results(undisturbed, settings)
    assert all(own["hotspots"] and own["scores"] and own["flows"][1] for own in expected.values())
    assert results(store, settings) == expected
    return {alert.id for alert in alerts if not is_erasure(alert)}
