"""Notices as plain text, for people."""

import re
from collections.abc import Sequence

from alerts.alert import SEVERITIES
from alerts.delivery.notice import Notice, PublicAlert

DIGEST_ALERTS = 20
LONGEST_TITLE = 200

_PREFIXES = {
    "worsened": "Worse: ",
    "reopened": "Open again: ",
    "escalated": "Unacknowledged: ",
    "resolved": "Resolved: ",
}


def one_line(text: str) -> str:
    """Text with no line breaks or control characters, so that it cannot pass for another field or header."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _plain(text: str) -> str:
    # Some chat services act on @everyone, <!channel> or [words](address) even in what is sent as plain
    # text. A zero-width space stops that, and does not show.
    return re.sub(r"@(?=\S)|<(?=[!@#]|\w+:)|\](?=\()", "\\g<0>\u200b", one_line(text))


def heading(alert: PublicAlert) -> str:
    overtaken = alert.state != "open" and alert.news != "resolved"
    prefix = f"Since {alert.state}: " if overtaken else _PREFIXES.get(alert.news, "")
    return _plain(f"[{alert.severity}] {prefix}{alert.title}")[:LONGEST_TITLE]


def message(notices: Sequence[Notice]) -> tuple[str, str]:
    """A title and a body. Several notices make a digest, with the latest word on each alert."""
    alerts = list({notice.alert.id: notice.alert for notice in notices}.values())
    return (heading(alerts[0]), _details(alerts[0])) if len(alerts) == 1 else _digest(alerts)


def _details(alert: PublicAlert) -> str:
    where = ", ".join(dict.fromkeys(filter(None, (alert.area, *alert.beats, alert.jurisdiction))))
    if alert.lon is not None and alert.lat is not None:
        where += f" ({alert.lat:.5f}, {alert.lon:.5f})"
    when = alert.time.strftime("%Y-%m-%d %H:%M %z")
    return "\n".join([_plain(alert.reason), _plain(f"Where: {where}"), f"When: {when}", alert.link])


def _digest(alerts: list[PublicAlert]) -> tuple[str, str]:
    """Grouped by jurisdiction and kind, the group with the most urgent alert first."""
    alerts.sort(key=lambda alert: (alert.state == "resolved", -SEVERITIES.index(alert.severity)))
    groups: dict[str, list[str]] = {}
    for alert in alerts[:DIGEST_ALERTS]:
        group = _plain(f"{alert.jurisdiction}, {alert.kind.replace('_', ' ')}:")
        groups.setdefault(group, []).append(f"- {heading(alert)} {alert.link}")
    blocks = ["\n".join([group, *lines]) for group, lines in groups.items()]
    if len(alerts) > DIGEST_ALERTS:
        blocks.append(f"And {len(alerts) - DIGEST_ALERTS} more: {alerts[0].link.rpartition('/')[0]}")
    labels = ["resolved" if alert.state == "resolved" else alert.severity for alert in alerts]
    counts = ", ".join(f"{labels.count(label)} {label}" for label in dict.fromkeys(labels))
    return f"{len(alerts)} alerts: {counts}", "\n\n".join(blocks)
