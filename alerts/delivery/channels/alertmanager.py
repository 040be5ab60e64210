"""Prometheus Alertmanager. It forgets an alert that is not sent again, so what stands is restated."""

from collections.abc import Sequence
from typing import Any

import msgspec

from alerts.delivery.channels.http import HttpChannel
from alerts.delivery.notice import Notice, PublicAlert
from alerts.delivery.settings import Receiver
from models.units import MINUTE, to_datetime

# If an alert lapsed there during a restart of ours, Alertmanager would announce it as new afterwards.
LIFETIME = 15 * MINUTE
PAGE = 500


def labels(alert: PublicAlert) -> dict[str, str]:
    """Alertmanager takes other labels for another alert and notifies again, so only news changes them."""
    fields = {
        "alertname": alert.kind,
        "alert_id": alert.id,
        "service": "nearwatch",
        "severity": alert.severity,
        "jurisdiction": alert.jurisdiction,
        "category": alert.category,
        "escalated": "true" if alert.escalated else None,
    }
    return {name: value for name, value in fields.items() if value}


class Alertmanager(HttpChannel):
    bulk = PAGE
    restate_every = MINUTE

    def __init__(self, receiver: Receiver) -> None:
        super().__init__(receiver)
        base = self.url.path.rstrip("/").removesuffix("/api/v2/alerts")
        self.url = self.url.copy_with(path=f"{base}/api/v2/alerts")
        self._firing: dict[str, Notice] = {}

    def send(self, notices: Sequence[Notice], now: int) -> None:
        self._state({notice.alert.id: notice for notice in notices if notice.alert.state == "open"}, [], now)

    def restate(self, standing: Sequence[Notice], now: int, everything: bool) -> None:
        wanted = {notice.alert.id: notice for notice in standing}
        over = [key for key in self._firing if key not in wanted]
        if not everything:
            wanted = {key: notice for key, notice in wanted.items() if self._firing.get(key) != notice}
        self._state(wanted, over, now)

    def _state(self, firing: dict[str, Notice], over: list[str], now: int) -> None:
        superseded = [
            key
            for key, notice in firing.items()
            if key in self._firing and labels(self._firing[key].alert) != labels(notice.alert)
        ]
        entries = [_entry(self._firing[key], now) for key in (*over, *superseded)]
        entries += [_entry(notice, now + LIFETIME) for notice in firing.values()]
        for start in range(0, len(entries), PAGE):
            self.post(
                msgspec.json.encode(entries[start : start + PAGE]), {"Content-Type": "application/json"}
            )
        self._firing.update(firing)
        for key in over:
            del self._firing[key]


def _entry(notice: Notice, ends: int) -> dict[str, Any]:
    alert = notice.alert
    notes = {
        "summary": alert.title,
        "description": alert.reason,
        "area": alert.area,
        "beats": ", ".join(alert.beats),
        "lon": alert.lon,
        "lat": alert.lat,
    }
    return {
        "labels": labels(alert),
        "annotations": {name: str(value) for name, value in notes.items() if value not in (None, "")},
        "startsAt": to_datetime(min(notice.at, ends)),
        "endsAt": to_datetime(ends),
        "generatorURL": alert.link,
    }
