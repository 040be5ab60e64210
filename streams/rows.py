"""Incidents as rows of a table, and what it means for two rows to say the same."""

import hashlib
import math
from collections.abc import Sequence
from datetime import datetime, timedelta

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.incidents import Details, IncidentTable
from models.units import NEVER, SECOND
from streams.events import Incident

Version = tuple[np.void, bytes]  # a row, and its packed details
Content = tuple[int | float | bytes, ...]

_encode = msgspec.json.Encoder(order="deterministic").encode
_SEALED = b'{"sealed":"'


def fill_rows(rows: NDArray[np.void], incidents: Sequence[Incident], table: IncidentTable) -> None:
    """Write checked incidents into `rows`, with the table's codes for their names.

    A retraction that gave no revision has a negative one: `~n`, where n is the revision that it withdrew.
    """
    times = [incident.time for incident in incidents]
    rows["time"] = _micros(times)
    rows["time_end"] = _micros([incident.time_end for incident in incidents])
    rows["reported"] = _micros([incident.reported for incident in incidents])
    rows["revision"] = [-i.retracted if i.revision is None else i.revision for i in incidents]
    rows["previous"] = -1
    rows["lon"] = [incident.lon or 0.0 for incident in incidents]
    rows["lat"] = [incident.lat or 0.0 for incident in incidents]
    offsets = [time.utcoffset() if time else None for time in times]
    seconds = {offset: (offset or timedelta()).total_seconds() for offset in set(offsets)}
    rows["offset"] = list(map(seconds.__getitem__, offsets))
    rows["category"] = table.categories.codes([None if i.retracted else i.category for i in incidents])
    rows["area"] = table.areas.codes([incident.area for incident in incidents])


def _micros(moments: list[datetime | None]) -> NDArray[np.int64] | int:
    if not any(moments):
        return NEVER
    # A float holds these to the microsecond until 2242, past the latest time that is accepted.
    micros = np.array([moment.timestamp() if moment else math.nan for moment in moments]) * SECOND
    return np.where(np.isnan(micros), NEVER, np.rint(micros)).astype(np.int64)


def pack_details(incidents: Sequence[Incident]) -> dict[int, bytes]:
    """The packed `Details` of the incidents that have any, by position."""
    return {
        index: _encode(Details(incident.offenders or [], incident.attributes or {}))
        for index, incident in enumerate(incidents)
        if incident.offenders or incident.attributes
    }


def seal(details: bytes) -> bytes:
    """Details reduced to a digest: enough to recognise them again, and nothing about anyone."""
    if not details or details.startswith(_SEALED):
        return details
    return _SEALED + hashlib.blake2b(details, digest_size=12).hexdigest().encode() + b'"}'


def content(row: np.void, details: bytes) -> Content:
    """What is equal between versions that say the same. How a time was spelled is not content."""
    time, time_end, reported, revision, lon, lat, _offset, category, area, _previous = row.item()
    if category < 0:
        return (max(revision, -1),)
    return revision, time, time_end, reported, lon, lat, category, area, seal(details)
