"""Erasing a person's alerts.

The order travels through the outbox like an alert, so it commits with the rest of the erasure and takes
effect after every alert that was raised before it.
"""

from alerts.alert import Alert
from models.units import EPOCH

_ID = "erase"


def erasure(jurisdiction: str, person: str) -> Alert:
    """Emit this to delete every alert about the person, with its history and notes."""
    return Alert(
        id=_ID,
        kind="recidivism_risk",
        severity="info",
        time=EPOCH,
        jurisdiction=jurisdiction,
        title="",
        reason="",
        evidence={},
        person=person,
        ended=True,
    )


def is_erasure(alert: Alert) -> bool:
    return alert.id == _ID
