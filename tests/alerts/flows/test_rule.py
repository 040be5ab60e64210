"""The flow rule, through the processor."""

import threading
from datetime import timedelta

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alerts.emerging.settings import EmergingSettings
from alerts.flows import refresh
from alerts.flows.rule import SNAPSHOT, VERDICTS, read_verdicts
from alerts.flows.settings import FlowSettings
from models.scale import HotspotSettings, ScaleOverride
from models.units import to_micros
from streams.events import Batch, Incident, Tick
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.sqlite import SqliteStore
from streams.views import Views
from tests.alerts.flows.town import EAST, GRID, HERE, MONDAY, SOURCE, city, incident
from tests.models.nearrepeat.cases import follows

SETTINGS = MonitorSettings(hotspots=HotspotSettings(span=0.5), emerging=EmergingSettings(enabled=False))


class Deployment:
    def __init__(self, monitor=SETTINGS):
        self.store, self.settings, self.alerts = SqliteStore(), monitor, []
        self.views = Views(self.store, monitor)
        self.restart()

    def restart(self):
        self.processor = Processor(self.store, self.settings)

    def send(self, events, **batch):
        return self.process(Batch(jurisdiction="j", incidents=list(events), **batch))

    def process(self, item):
        alerts = [a for a in self.processor.process([item]).alerts if a.kind == "near_repeat_flow"]
        self.alerts += alerts
        return alerts

    def status(self):
        return self.views.status("j")["flows"]


def test_a_route_is_announced_once_after_a_weekly_snapshot_and_ends_when_it_fades():
    alerts = Deployment().send(city(days=200))
    raised, *_, last = areas = [alert for alert in alerts if alert.evidence["trigger"] == "significant"]
    assert len({alert.id for alert in areas}) == 1 and last.ended
    assert raised.title == "robbery: near repeats are moving east"
    assert raised.time.weekday() in (0, 1) and (raised.time.weekday() or raised.time.hour >= 6)
    (route,) = raised.evidence["routes"]
    assert np.array([route["from"], route["to"]]) == pytest.approx(GRID.points(SOURCE + np.array([0, 1])))
    assert route["q"] <= 0.05 and f"{route['count']} pairs" in raised.reason
    assert [raised.lon, raised.lat] == route["to"]


def settled():
    """A deployment on day 70, with a significant source and no incident in it lately."""
    deployment = Deployment()
    deployment.send(city(days=70))
    return deployment


def test_an_incident_in_a_source_names_the_cells_that_follow_until_its_span_is_over():
    deployment = settled()
    (alert,) = deployment.send([incident("new", 70, HERE, area="west")])
    assert (alert.severity, alert.time, alert.area) == ("warning", MONDAY + timedelta(70), "west")
    assert alert.evidence["follow"] == [{"centre": [alert.lon, alert.lat], "count": 12, "share": 1}]
    assert "usually follow: east at" in alert.reason
    assert not deployment.send([incident("again", 70.1, HERE), incident("far", 70.9, (-75.0, 40.1))])
    assert deployment.send([incident("later", 71, (-75.0, 40.1))]) == [
        msgspec.structs.replace(alert, ended=True)
    ]


def test_an_incident_in_a_source_that_has_gone_quiet_is_only_information_and_later_nothing():
    for day, severities in ((80, ["info"]), (95, [])):
        deployment = Deployment()
        deployment.send(city(days=day))
        (verdict,) = read_verdicts(deployment.views.memory("j", "flows")[VERDICTS]).grids
        assert SOURCE[0] in verdict.significance.onward  # still a significant source
        assert [alert.severity for alert in deployment.send([incident("new", day, HERE)])] == severities


@pytest.mark.parametrize(("days", "alerts"), [(4, 0), (3, 1)])
def test_many_pairs_on_few_days_are_significant_and_raise_no_alert(days, alerts):
    arrests = [
        incident(f"{day}-{n}-{hour}", day + hour / 24, place)
        for day in (52, 53, 54)
        for n in range(3)
        for hour, place in ((12, HERE), (18, EAST))
    ]
    deployment = Deployment(msgspec.structs.replace(SETTINGS, flows=FlowSettings(days=days)))
    raised = deployment.send(sorted(city(days=60, route=()) + arrests, key=lambda event: event.time))
    assert (deployment.status()["significant_routes"], len(raised)) == (1, alerts)


def test_an_alert_that_began_in_a_backfill_is_dated_when_it_is_first_heard():
    deployment = Deployment()
    assert not [
        a
        for a in deployment.send([*city(days=70), incident("old", 70.9, HERE)], backfill=True)
        if not a.ended
    ]
    (alert,) = deployment.send([incident("new", 71.1, HERE)])
    assert alert.time == MONDAY + timedelta(71.1)


@pytest.mark.parametrize(
    "event", [incident("x", 70, EAST), incident("x", 70, HERE, category="theft"), incident("x", 60, HERE)]
)
def test_other_cells_other_categories_and_old_news_raise_nothing(event):
    assert not settled().send([event])


@pytest.mark.parametrize(
    ("correction", "ends"),
    [
        (Incident("new", retracted=True), True),
        (incident("new", 70, EAST), True),
        (incident("new", 70, HERE, offenders=[{"id": "o1"}]), False),
    ],
)
def test_a_landing_ends_when_its_incident_is_withdrawn_or_moved(correction, ends):
    deployment = settled()
    (alert,) = deployment.send([incident("new", 70, HERE)])
    assert [(a.id, a.ended) for a in deployment.send([correction])] == [(alert.id, True)] * ends


def test_a_snapshot_does_not_hold_up_events_and_survives_a_restart(monkeypatch):
    events, plain = [*city(days=70), incident("monday", 70.01, (-75.0, 40.1))], Deployment()
    later = (
        [Incident(f"b{day}", retracted=True) for day in range(3, 60, 5)],
        [incident("due", 70.3, (-75.0, 40.1))],
    )
    for batch in (events, *later):
        plain.send(batch)

    deployment, release, test = Deployment(), threading.Event(), refresh.judge
    deployment.send(events[:-1])
    monkeypatch.setattr(refresh, "judge", lambda *job: release.wait(60) and test(*job))
    deployment.send(events[-1:])
    deployment.send(later[0])
    assert deployment.status()["as_of"].startswith("2024-03-04")
    assert SNAPSHOT in deployment.views.memory("j", "flows")
    release.set()
    deployment.restart()
    deployment.send(later[1])
    assert deployment.status()["as_of"].startswith("2024-03-11")
    assert deployment.status()["significant_routes"] == 1  # as the window stood before the retractions
    assert deployment.views.memory("j", "flows") == plain.views.memory("j", "flows")
    assert SNAPSHOT not in deployment.views.memory("j", "flows")


def test_a_live_feed_with_ticks_raises_the_alerts_of_a_replay():
    events, replay, live = city(), Deployment(), Deployment()
    replay.send(events)
    for event in events:
        live.process(Tick(to_micros(event.time) - 1))
        live.send([event], received=to_micros(event.time))
    assert len(replay.alerts) > 3
    assert [(a.id, a.ended, a.reason) for a in live.alerts] == [
        (a.id, a.ended, a.reason) for a in replay.alerts
    ]


def test_the_schedule_recovers_from_a_mistyped_year():
    deployment = settled()
    deployment.send([incident("typo", 3720, EAST), Incident("typo", retracted=True)])
    deployment.send([incident("next", 70.5, (-75.0, 40.1))])
    assert deployment.status()["as_of"].startswith("2024-03-11")
    assert deployment.status()["significant_routes"] == 1


def test_a_category_is_watched_at_its_own_scale_on_every_grid():
    hotspots = HotspotSettings(span=0.1, category={"Robbery": ScaleOverride(span=0.5)})
    deployment = Deployment(MonitorSettings(hotspots=hotspots, flows=FlowSettings(cells=(500, 100))))
    assert {alert.evidence["cell"] for alert in deployment.send(city())} == {500, 100}


@settings(max_examples=12)
@given(st.integers(0, 2**32))
def test_nothing_depends_on_batches_or_restarts(seed):
    rng = np.random.default_rng(seed)
    events = city(days=150, route=range(3, 140, 4), seed=seed)
    for at in rng.integers(len(events), size=25).tolist():
        victim = events[max(0, at - int(rng.integers(6)))]
        day = (victim.time - MONDAY).days if victim.time else 0
        changes = [
            Incident(victim.id, retracted=True),
            incident(victim.id, day, HERE, revision=1),
            incident(f"late{at}", day - 20, EAST),
            incident(f"early{at}", day + 3, HERE, category="theft"),
        ]
        events.insert(at, changes[rng.integers(4)])
    # With so short a history, old rows are swept away and the rule is rebuilt along the way.
    monitor = MonitorSettings(
        hotspots=HotspotSettings(span=0.5, window=45),
        emerging=EmergingSettings(enabled=False, history=60),
        flows=FlowSettings(cells=(500, 250)),
    )
    whole, pieces = Deployment(monitor), Deployment(monitor)
    whole.send(events)
    for piece in np.split(np.array(events, object), np.unique(rng.integers(len(events), size=70))):
        pieces.send(piece)
        if rng.random() < 0.3:
            pieces.restart()
    assert whole.alerts and pieces.alerts == whole.alerts
    assert pieces.status() == whole.status()
    with pieces.views.open("j") as view:
        table, inside = view.table, view.labels.hotspot >= 0
        groups = (inside & (table.group == group) for group in range(len(table.groups)))
        assert whole.status()["pairs"] == sum(
            follows(table.xyz[r], table.time[r], 500, 0.5).sum() for r in groups
        )
