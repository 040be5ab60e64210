"""A simulated town with a steady background, watched by the real processor."""

import numpy as np

from alerts.emerging.settings import EmergingSettings
from alerts.flows.settings import FlowSettings
from streams.events import Batch
from streams.processor import Processor
from streams.settings import MonitorSettings
from tests.oracle import incident

CORNERS = [(0, 0), (90, 30), (-60, 80), (40, -90), (-100, -40), (120, -60), (10, 130), (-130, 50), (60, 70)]


def background(first=0, last=150, per_day=4, side=6000, seed=0, name="b", **fields):
    random = np.random.default_rng(seed)
    days = np.sort(random.uniform(first, last, round((last - first) * per_day)))
    places = random.uniform(-side / 2, side / 2, (len(days), 2))
    return [incident(f"{name}{n}", *places[n], day, **fields) for n, day in enumerate(days)]


def series(days, east=0, name="s", **fields):
    """Incidents at different addresses within 150 m of a point."""
    return [
        incident(f"{name}{n}", east + CORNERS[n % 9][0], CORNERS[n % 9][1] + 35 * (n // 9), day, **fields)
        for n, day in enumerate(days)
    ]


def in_order(*lists):
    return sorted((one for incidents in lists for one in incidents), key=lambda one: one.time)


class Town:
    """A strict budget by default, so that the background raises nothing."""

    def __init__(self, store, false_alerts=0.3, history=365, **settings):
        emerging = EmergingSettings(false_alerts=false_alerts, history=history)
        self.store = store
        self.settings = MonitorSettings(emerging=emerging, flows=FlowSettings(enabled=False), **settings)
        self.restart()

    def restart(self):
        self.processor = Processor(self.store, self.settings)

    def send(self, incidents, kind="hotspot_emerging", **batch):
        return self.process(Batch(jurisdiction="default", incidents=incidents, **batch), kind)

    def process(self, item, kind="hotspot_emerging"):
        return [alert for alert in self.processor.process([item]).alerts if alert.kind == kind]
