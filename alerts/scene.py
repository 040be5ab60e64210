"""What a rule sees of a jurisdiction, and what the processor asks of a rule."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from alerts.alert import Alert
from models.homogeneity.observations import Observations
from models.incidents import IncidentTable, Rows
from models.scale import HotspotSettings
from models.units import to_datetime
from models.window import Changes


class Memory:
    """A rule's keyed records. They are committed with the events and come back after a restart.

    Row numbers do not survive a restart: name incidents by id.
    """

    def __init__(self, records: dict[str, bytes] | None = None) -> None:
        self.records = records or {}
        self.changed: set[str] = set()

    def put(self, key: str, value: bytes) -> None:
        if self.records.get(key) != value:
            self.records[key] = value
            self.changed.add(key)

    def delete(self, key: str) -> None:
        if self.records.pop(key, None) is not None:
            self.changed.add(key)


class Hotspots(Protocol):
    """The window's hotspots, as of the step that a rule last yielded."""

    def number_of(self, row: int) -> int:
        """The number of the row's hotspot, or 0 for noise and for rows outside the window."""

    def members(self, row: int) -> NDArray[np.int32]:
        """The rows of this row's hotspot, in row order."""

    def window_rows(self, group: int) -> NDArray[np.int32]:
        """The rows of one category that are in the window, in row order."""


@dataclass
class Scene:
    """One jurisdiction, shared by its rules.

    While rules run, `table` already holds the whole batch, so `table.alive` and `len(table)` are ahead
    of the step at hand. A rule that used them then would depend on how events were batched. They are
    safe when a rule is built, as are `now` and `window_start`.
    """

    jurisdiction: str
    table: IncidentTable
    observations: Observations  # the table's offenders, decoded once for all rules
    settings: HotspotSettings
    hotspots: Hotspots
    emit: Callable[[Alert], None]
    zone: tzinfo | None  # None: read local time from each incident's own offset
    now: int  # the clock between batches; NEVER before the first incident
    window_start: int
    wall: int | None = None  # when the batch at hand was received; None in a replay
    backfill: bool = False  # the batch at hand is history, and its alerts go nowhere

    def moment(self, row: int) -> datetime:
        """When an incident happened, in local time."""
        return to_datetime(self.table.time[row], self.zone or self.table.rows["offset"][row])

    def incidents(self, rows: Rows) -> list[dict[str, Any]]:
        """Incidents as evidence shows them, with nothing personal."""
        places = zip(rows.tolist(), self.table.lon[rows].tolist(), self.table.lat[rows].tolist(), strict=True)
        return [
            {"id": self.table.ids[row], "time": self.moment(row).isoformat(), "lon": lon, "lat": lat}
            for row, lon, lat in places
        ]

    def hotspot_id(self, row: int) -> str | None:
        number = self.hotspots.number_of(row)
        return hotspot_id(self.jurisdiction, number) if number else None


def hotspot_id(jurisdiction: str, number: int) -> str:
    return f"{jurisdiction}-{number}"


class Rule(Protocol):
    """Watches one jurisdiction's incidents. Built as `Rule(scene, settings, memory)`.

    A rule is rebuilt from the table and its memory on a restart, and whenever old rows are dropped.
    Its alerts may depend on the order of steps, never on where batches end or on a rebuild.
    """

    def run(self, changes: Changes) -> Iterator[int]:
        """Work through the steps. Yield a step's index before emitting for it or reading `scene.hotspots`.

        The processor brings the hotspots up to that step, and then resumes the rule.
        """

    def save(self) -> None:
        """Bring the rule's memory up to date. Called before every commit and rebuild, so keep it cheap."""

    def status(self) -> dict[str, Any]:
        """A few figures for the jurisdiction's status, with nothing personal. Called at every commit."""
