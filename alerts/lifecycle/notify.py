"""Should we notify?"""

from collections.abc import Iterable
from typing import Literal, TypeGuard, get_args

from msgspec.structs import replace

from alerts.lifecycle.record import Record, Told
from alerts.lifecycle.silences import Silence, silencing

News = Literal["raised", "worsened", "reopened", "escalated", "reassigned", "resolved"]
Quiet = Literal["already_told", "in_hand", "silenced", "closed"]
NEWS: tuple[News, ...] = get_args(News)


def decide(record: Record, silences: Iterable[Silence], now: int) -> News | Quiet:
    """The reason to notify, or the reason not to."""
    told = record.told
    if record.state == "resolved":
        return "resolved" if told and not told.resolved else "closed"
    if record.state != "open":
        return "in_hand"
    news: News
    if told is None:
        news = "raised"
    elif record.peak != told.severity:
        news = "worsened"
    elif record.opening > told.opening:
        news = "reopened"
    elif record.escalated and not told.escalated:
        news = "escalated"
    elif record.alert.officer != told.officer:
        news = "reassigned"
    else:
        return "already_told"
    return "silenced" if silencing(silences, record, now) else news


def is_news(verdict: News | Quiet) -> TypeGuard[News]:
    return verdict in NEWS


def after_telling(record: Record, receivers: Iterable[str], now: int) -> Record:
    before = record.told
    told = Told(
        severity=record.peak,
        opening=record.opening,
        escalated=record.escalated,
        resolved=record.state == "resolved",
        officer=record.alert.officer,
        count=before.count + 1 if before else 1,
        receivers=tuple(sorted({*receivers, *(before.receivers if before else ())})),
    )
    # People cannot answer before they are told, however long a silence has held the alert back.
    return replace(record, told=told, waiting_since=record.waiting_since if record.confidential else now)
