"""Alerting on a clock that the test moves, with receivers that keep what they are sent."""

from datetime import UTC, datetime

import msgspec

from alerts.alert import Alert
from alerts.delivery.channels.channel import Channel, Refused, Undelivered
from alerts.delivery.settings import AlertingSettings
from alerts.lifecycle.access import Viewer
from models.units import MINUTE, SECOND, to_micros
from streams.alerting.service import Alerting
from streams.kafka.settings import KafkaSettings
from streams.outbox import post
from streams.stores.store import Commit

START = datetime(2026, 3, 1, 12, tzinfo=UTC)
CONSOLE = "https://nearwatch.example"
OPERATOR = Viewer("operator-1", "operator", offenders=True)
SUPERVISOR = Viewer("supervisor-1", "supervisor", offenders=True)
# Every personal value in these tests holds this word, so one search finds any that leaks.
PRIVATE = "private"


def place(key="a", severity="warning", **fields):
    usual = {
        "kind": "hotspot_emerging",
        "time": START,
        "jurisdiction": "default",
        "title": f"Burglary is rising at {key}",
        "reason": "6 incidents where 0.4 are usual.",
        "evidence": {"observed": 6, "radius": 125},
        "category": "Burglary",
        "lon": -75.16,
        "lat": 39.95,
        "hotspot": "default-1",
        "area": "District 9",
        "personal": {"offenders": [f"{PRIVATE}-offender"]},
    }
    return Alert(id=key, severity=severity, **usual | fields)


def person(key="r", officer=f"{PRIVATE}-unit-7", **fields):
    usual = {
        "kind": "recidivism_risk",
        "severity": "warning",
        "time": datetime(2026, 2, 27, 3, 14, tzinfo=UTC),
        "jurisdiction": "default",
        "title": f"Risk has risen for {PRIVATE}-p42",
        "reason": f"Two {PRIVATE} missed appointments.",
        "evidence": {f"{PRIVATE}-probability": 0.7},
        "area": f"{PRIVATE}-community",
        "person": f"{PRIVATE}-p42",
    }
    return Alert(id=key, officer=officer, **usual | fields)


def officer(unit=f"{PRIVATE}-unit-7"):
    return Viewer(f"officer-{unit[-1]}", "officer", unit)


def commit_alerts(store, *alerts, received=None):
    commit = Commit()
    for alert in alerts:
        post(commit, alert, received)
    store.commit(commit)


def alerting_settings(**tree):
    return msgspec.convert(tree, AlertingSettings)


def everything_in(store):
    tables, logs = store.names()
    values = [value for table in tables for value in store.items(table).values()]
    return b"".join(values + [value for log in logs for _, value in store.entries(log)]).decode()


class Inbox(Channel):
    def __init__(self):
        self.messages, self.times = [], []
        self.attempts, self.down, self.refuses = 0, False, set()

    def send(self, notices, now):
        self.attempts += 1
        if self.down:
            raise Undelivered("down")
        if any(notice.alert.id in self.refuses for notice in notices):
            raise Refused("HTTP 422")
        self.messages.append(list(notices))
        self.times.append(now)

    @property
    def news(self):
        return [(notice.alert.id, notice.alert.news) for message in self.messages for notice in message]


class Timeline:
    """Receivers with no `url` are inboxes. The default is one of them, called ops."""

    def __init__(self, store, receivers=None, start=START, **settings):
        self.store, self.now = store, to_micros(start)
        receivers = receivers or {"ops": {}}
        self.inboxes = {name: Inbox() for name, fields in receivers.items() if "url" not in fields}
        unused = {"type": "webhook", "url": "http://127.0.0.1/never-called"}
        self.settings = alerting_settings(
            receivers={name: unused | fields for name, fields in receivers.items()}, **settings
        )
        self.restart()

    def __getitem__(self, name):
        return self.inboxes[name]

    def server(self):
        alerting = Alerting(self.store, self.settings, KafkaSettings(), CONSOLE, lambda: self.now)
        for courier in alerting.couriers:
            courier.channel = self.inboxes.get(courier.name, courier.channel)
        return alerting

    def restart(self):
        self.alerting = self.server()
        self.desk = self.alerting.desk

    def emit(self, *alerts):
        commit_alerts(self.store, *alerts, received=self.now)
        self.settle()

    def settle(self):
        """Do all that is due now. Gives the next time at which a courier has work."""
        self.desk.catch_up()
        times = []
        for courier in self.alerting.couriers:
            while (again := courier.step()) is not None and again <= self.now:
                pass
            times.append(again)
        return min(filter(None, times), default=None)

    def wait(self, minutes=0, seconds=0):
        """Let time pass, stopping whenever a courier asks to and at least a few times on the way."""
        length = round(minutes * MINUTE + seconds * SECOND)
        end, stride = self.now + length, max(length // 20, 1)
        while self.now < end:
            self.now = min(end, self.now + stride, self.settle() or end)
        self.settle()

    def act(self, action, key="a", viewer=OPERATOR, **details):
        shown = self.desk.act(viewer, key, action, **details)
        self.settle()
        return shown

    def alert(self, key="a", viewer=OPERATOR):
        return self.desk.alert(viewer, key)

    def seen_by(self, viewer):
        return [alert.id for alert in self.desk.page(viewer).alerts]

    def metric(self, name, **labels):
        samples = [sample for family in self.alerting.metrics.collect() for sample in family.samples]
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())
