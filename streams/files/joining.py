"""Rows of one table that share an id, such as one for each offender or victim, are one event."""

from typing import Any

import msgspec

from streams.checks import MAX_OFFENDERS
from streams.files.findings import Findings


def join_rows(found: Findings) -> None:
    """Leave one event for each id and revision: that of its last row, with the offenders of all its rows."""
    if len({event.id for event in found.events}) == len(found.events):
        return
    groups: dict[tuple[str, str, int | None, bool], list[Any]] = {}
    for event in found.events:
        groups.setdefault((event.jurisdiction, event.id, event.revision, event.retracted), []).append(event)
    found.events = [rows[-1] for rows in groups.values()]
    disagreeing = []
    for rows in groups.values():
        if len(rows) == 1:
            continue
        event = rows[-1]
        found.joined[event.jurisdiction, event.id] += len(rows) - 1
        if len({_essence(row) for row in rows}) > 1:
            disagreeing.append(event.id)
        if found.stream == "incidents":
            event.offenders = (
                _distinct([offender for row in rows for offender in row.offenders or ()]) or None
            )
    if disagreeing:
        found.notes.append(
            f"{found.name}: {len(disagreeing):,} ids, such as {disagreeing[0]!r}, have rows that differ "
            "in time, place or kind. The last row of each was taken; --column id= keeps all rows apart."
        )


def _essence(event: Any) -> tuple[Any, ...]:
    return tuple(
        getattr(event, field, None) for field in ("time", "lon", "lat", "category", "person", "type")
    )


def _distinct(offenders: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Portals repeat an offender for each victim, so the same id, or the same description, counts once."""
    by_identity: dict[bytes, dict[str, Any]] = {}
    for offender in offenders:
        by_identity.setdefault(msgspec.json.encode(offender.get("id") or offender), {}).update(offender)
    return list(by_identity.values())[:MAX_OFFENDERS]
