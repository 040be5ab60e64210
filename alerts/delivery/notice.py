"""What leaves nearwatch. Every outside format is made from a `Notice`, which holds nothing personal."""

from datetime import datetime

import msgspec

from alerts.alert import Kind, Severity
from alerts.lifecycle.notify import News
from alerts.lifecycle.record import Lapse, Outcome, Record, State
from models.units import to_datetime


class PublicAlert(msgspec.Struct, kw_only=True, omit_defaults=True):
    id: str
    kind: Kind
    severity: Severity
    time: datetime
    jurisdiction: str
    title: str
    reason: str
    evidence: msgspec.Raw  # a JSON object
    category: str | None = None
    lon: float | None = None
    lat: float | None = None
    hotspot: str | None = None
    area: str | None = None
    beats: tuple[str, ...] = ()
    state: State
    outcome: Outcome | Lapse | None = None
    escalated: bool = False
    news: News
    link: str


class Notice(msgspec.Struct):
    alert: PublicAlert
    number: int  # 1 for the alert's first notice
    at: int  # when it was decided on
    received: int | None = None  # when the event behind it arrived, if one was behind it

    @property
    def id(self) -> str:
        """The same on every attempt, and different for each piece of news about one alert."""
        return self.alert.id if self.number == 1 else f"{self.alert.id}-{self.number}"


def public(record: Record, news: News, console_url: str) -> PublicAlert:
    """Fields are named one by one, so that a new field of `Alert` stays inside until it is added here."""
    alert = record.alert
    link_only = PublicAlert(
        id=alert.id,
        kind=alert.kind,
        severity=record.peak,
        # The time of the event, such as an arrest, could tell a reader whom the alert is about.
        time=to_datetime(record.raised),
        jurisdiction=alert.jurisdiction,
        title="A supervision alert",
        reason="Sign in to read it.",
        evidence=msgspec.Raw(b"{}"),
        state=record.state,
        escalated=record.escalated,
        news=news,
        link=f"{console_url.rstrip('/')}/#/alerts/{alert.id}",
    )
    if record.confidential:
        return link_only
    return msgspec.structs.replace(
        link_only,
        time=alert.time,
        title=alert.title,
        reason=alert.reason,
        evidence=record.evidence,
        category=alert.category,
        lon=alert.lon,
        lat=alert.lat,
        hotspot=alert.hotspot,
        area=alert.area,
        beats=record.beats,
        outcome=record.outcome,
    )


def trial(console_url: str, now: int) -> Notice:
    """A notice for trying a receiver out."""
    alert = PublicAlert(
        id=f"test-{now}",
        kind="feed_silent",
        severity="info",
        time=to_datetime(now),
        jurisdiction="test",
        title="A test of nearwatch's delivery",
        reason="An administrator asked for this message. Nothing is wrong.",
        evidence=msgspec.Raw(b'{"test":true}'),
        state="open",
        news="raised",
        link=f"{console_url.rstrip('/')}/#/alerts",
    )
    return Notice(alert, 1, now)
