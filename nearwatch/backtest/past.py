"""History in the order in which it became known, and the live rule run over it."""

from collections.abc import Callable
from datetime import tzinfo
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from alerts.alert import Alert
from alerts.emerging.rule import EmergingRule
from alerts.emerging.settings import EmergingSettings
from alerts.scene import Memory, Scene
from models.homogeneity.observations import Observations
from models.incidents import IncidentTable, Rows
from models.scale import HotspotSettings
from models.units import NEVER
from models.window import Changes

Records = NDArray[np.void]  # of dtype ROW, with codes of `categories`


class Told(NamedTuple):
    alert: Alert  # without its evidence, which would cost a third more time to keep
    time: int  # when the incident behind it was released
    first: bool  # raised, and not merely updated
    listed: tuple[str, ...] = ()  # the ids of its incidents


def released(records: Records) -> NDArray[np.int64]:
    """When each incident became known: at `reported`, but never before it happened."""
    return np.maximum(records["reported"], records["time"])


class _NoHotspots:
    """The rule only names an alert's hotspot, which a backtest has no use for."""

    def number_of(self, row: int) -> int:
        return 0

    def members(self, row: int) -> NDArray[np.int32]:
        return np.zeros(0, np.int32)

    window_rows = members


class Past:
    """Incidents without their details. An incident's id is its position in the records that were given."""

    def __init__(self, records: Records, categories: list[str], zone: tzinfo | None) -> None:
        self.records, self.categories, self.zone = records, categories, zone

    @classmethod
    def of(cls, table: IncidentTable, zone: tzinfo | None) -> "Past":
        rows = np.flatnonzero(table.alive)
        records = table.rows[rows]
        records["category"], records["area"], records["previous"] = table.group[rows], -1, -1
        return cls(records, table.groups.names, zone)

    def with_records(self, records: Records) -> "Past":
        return Past(records, self.categories, self.zone)

    def shuffled(self, random: np.random.Generator) -> "Past":
        """The same places with each category's times dealt out again, so that any flare-up is chance."""
        category, records = self.records["category"], self.records.copy()
        dealt = np.lexsort((random.random(len(records)), category))
        kept = np.argsort(category, kind="stable")
        for column in ("lon", "lat"):
            records[column][kept] = self.records[column][dealt]
        return self.with_records(records)

    def runner(self) -> Callable[[list[EmergingSettings]], list[list[Told]]]:
        """A function that gives a live monitor's every alert and update under each of some budgets.

        The settings ascend by budget, and differ in nothing else.
        """
        order = np.argsort(released(self.records), kind="stable")
        records, table = self.records[order], IncidentTable()
        table.categories.codes(self.categories)
        table.append(map(str, order.tolist()), records)
        table.alive[:] = False  # nothing is known yet
        rows, clock = np.arange(len(order), dtype=np.int32), released(records)
        changes = Changes(rows, np.full_like(rows, -1), clock, rows[:0], np.zeros_like(rows))
        hotspots = HotspotSettings()
        observations = Observations(table, hotspots.attributes)

        def run(settings: EmergingSettings, cleared: Rows) -> tuple[list[Told], Rows]:
            told: list[Told] = []
            seen: set[str] = set()
            steps: list[int] = []

            def emit(alert: Alert) -> None:
                if not alert.ended:
                    listed = tuple([incident["id"] for incident in alert.evidence["incidents"]])
                    told.append(
                        Told(replace(alert, evidence={}), clock.item(steps[-1]), alert.id not in seen, listed)
                    )
                    seen.add(alert.id)

            scene = Scene(
                "backtest", table, observations, hotspots, _NoHotspots(), emit, self.zone, NEVER, NEVER
            )
            rule = EmergingRule(scene, settings, Memory())
            rule.scan.clear(cleared)
            for step in rule.run(changes):
                steps.append(step)
            return told, np.delete(rows, steps)

        def run_all(budgets: list[EmergingSettings]) -> list[list[Told]]:
            most, cleared = run(budgets[-1], rows[:0])
            return [*(run(settings, cleared)[0] for settings in budgets[:-1]), most]

        return run_all
