"""Rows of one table that share an id, such as one for each offender or victim, are one event."""

from typing import Any

import msgspec

from streams.checks import MAX_EVENT_BYTES, MAX_OFFENDERS
from streams.events import Incident, Rejection
from streams.files.findings import Findings


def join_rows(found: Findings) -> None:
    """Leave one event for each id and revision: that of its last row, with the offenders of all its rows."""
    if len({event.id for event in found.events}) == len(found.events):
        return
    groups: dict[tuple[str, str, int | None, bool], list[Any]] = {}
    for event in found.events:
        groups.setdefault((event.jurisdiction, event.id, event.revision, event.retracted), []).append(event)
    found.events = []
    disagreeing = []
    for rows in groups.values():
        event = rows[-1]
        if len(rows) > 1:
            found.joined[event.jurisdiction, event.id] += len(rows) - 1
            if len({_essence(row) for row in rows}) > 1:
                disagreeing.append(event.id)
            if found.stream == "incidents" and (offenders := _distinct(rows)):
                event.offenders = offenders
                if len(offenders) > MAX_OFFENDERS or len(msgspec.json.encode(event)) > MAX_EVENT_BYTES:
                    detail = f"the rows of this id hold too many offenders: {len(offenders):,}"
                    place = f"{found.name}, id {event.id!r}"
                    found.refused.append(
                        (Rejection(found.stream, "too_large", detail, place, "", event.jurisdiction), event)
                    )
                    continue
        found.events.append(event)
    if disagreeing:
        found.notes.append(
            f"{found.name}: {len(disagreeing):,} ids, such as {disagreeing[0]!r}, have rows that differ "
            "in time, place or kind. The last row of each was taken; --column id= keeps all rows apart."
        )


def _essence(event: Any) -> tuple[Any, ...]:
    return tuple(
        getattr(event, field, None) for field in ("time", "lon", "lat", "category", "person", "type")
    )


def _distinct(rows: list[Incident]) -> list[dict[str, Any]]:
    """Portals repeat an offender for each victim, so the same id, or the same description, counts once."""
    by_identity: dict[bytes, dict[str, Any]] = {}
    for offender in (offender for row in rows for offender in row.offenders or ()):
        by_identity.setdefault(msgspec.json.encode(offender.get("id") or offender), {}).update(offender)
    return list(by_identity.values())
