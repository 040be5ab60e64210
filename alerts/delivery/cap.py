"""An alert in the Common Alerting Protocol, version 1.2."""

from datetime import UTC, datetime
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec

from alerts.delivery.notice import public
from alerts.delivery.text import one_line
from alerts.lifecycle.record import Record, Step
from models.units import to_datetime

NAMESPACE = "urn:oasis:names:tc:emergency:cap:1.2"
MEDIA_TYPE = "application/cap+xml"
DEFAULT_RADIUS = 250  # metres around the place to go to, if the evidence has no circle of its own

_SEVERITY = {"info": "Minor", "warning": "Moderate", "critical": "Severe"}
_URGENCY = {"info": "Future", "warning": "Expected", "critical": "Immediate"}


def to_cap(record: Record, console_url: str, exercise: bool = False) -> bytes:
    """The alert's latest CAP message. A rise or a reopening is an Update, and its end a Cancel."""
    alert = public(record, "raised", console_url)
    sender = f"{quote(alert.jurisdiction, safe='')}@nearwatch"
    steps = [step for step in record.history if step.action in ("raised", "worsened", "reopened", "resolved")]

    def identifier(number: int) -> str:
        return f"{alert.id}-{number + 1}" if number else alert.id

    def sent(step: Step) -> str:
        return _time(to_datetime(step.at))

    over = record.state == "resolved"
    root = Element("alert", xmlns=NAMESPACE)
    _add(
        root,
        identifier=identifier(len(steps) - 1),
        sender=sender,
        sent=sent(steps[-1]),
        status="Exercise" if exercise else "Actual",
        msgType="Cancel" if over else "Update" if len(steps) > 1 else "Alert",
        scope="Restricted",
        restriction="For law enforcement and corrections staff",
        references=" ".join(f"{sender},{identifier(n)},{sent(step)}" for n, step in enumerate(steps[:-1])),
    )
    info = SubElement(root, "info")
    _add(
        info,
        category="Security",
        event=alert.kind.replace("_", " ").capitalize(),
        urgency="Past" if over else _URGENCY[alert.severity],
        severity=_SEVERITY[alert.severity],
        certainty="Possible" if record.confidential else "Observed",
        onset=_time(alert.time),
        headline=alert.title[:160],
        description=alert.reason,
        web=alert.link,
    )
    for name in ("id", "kind", "jurisdiction", "category", "hotspot"):
        if value := getattr(alert, name):
            _add(SubElement(info, "parameter"), valueName=name, value=value)
    if alert.lon is not None and alert.lat is not None:
        evidence = msgspec.json.decode(alert.evidence)
        lon, lat = evidence.get("centre", (alert.lon, alert.lat))
        radius = evidence.get("radius", DEFAULT_RADIUS)
        _add(
            SubElement(info, "area"),
            areaDesc=alert.area or ", ".join(alert.beats) or alert.jurisdiction,
            circle=f"{lat:.6f},{lon:.6f} {radius / 1000:g}",
        )
    indent(root)
    return tostring(root, encoding="UTF-8", xml_declaration=True)


def _add(parent: Element, **fields: str) -> None:
    for tag, text in fields.items():
        if text:
            # XML has no way to write most control characters, not even escaped.
            SubElement(parent, tag).text = one_line(text)


def _time(moment: datetime) -> str:
    """CAP allows no fractions of a second, and writes UTC as -00:00."""
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "-00:00")
