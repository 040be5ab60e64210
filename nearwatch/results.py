"""What `hotspots` and `replay` find, as Python values and as files."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import polars as pl

from alerts.alert import Alert
from alerts.scene import hotspot_id
from models.homogeneity.observations import Observations
from models.hotspots.labels import Labels
from models.incidents import IncidentTable
from models.scale import HotspotSettings
from models.units import SECOND
from nearwatch.features import Lineage, hotspot_features, window_summary
from nearwatch.outputs import write_csv, write_json, write_json_lines
from streams.events import Rejection


class Window(NamedTuple):
    """One jurisdiction's incidents, as they were clustered at the time `now`."""

    jurisdiction: str
    table: IncidentTable
    labels: Labels
    settings: HotspotSettings
    now: int
    lineage: Lineage = ()


@dataclass
class Results:
    counts: dict[str, int]  # read = accepted + rejected + duplicates + filtered
    rejections: list[Rejection] = field(repr=False)
    windows: list[Window] = field(repr=False)
    alerts: list[Alert] | None = field(default=None, repr=False)  # of a replay, as first raised
    offender_ids: bool = False
    seed: int = 0

    @cached_property
    def incidents(self) -> pl.DataFrame:
        """The incidents in the window, by jurisdiction, time and id, each with its hotspot and role."""
        none = Window(
            "", IncidentTable(), Labels(np.zeros(0, np.int64), np.zeros(0, bool)), HotspotSettings(), 0
        )
        return pl.concat([_incidents(window) for window in self.windows or [none]])

    @cached_property
    def _observed(self) -> list[tuple[Window, Observations]]:
        """Decoding offenders is most of the work of describing hotspots, so it is done once."""
        return [(window, Observations(window.table, window.settings.attributes)) for window in self.windows]

    @cached_property
    def hotspots(self) -> dict[str, Any]:
        """A GeoJSON FeatureCollection."""
        features = [
            feature
            for w, observations in self._observed
            for feature in hotspot_features(
                w.table,
                w.labels,
                w.settings,
                w.now,
                w.jurisdiction,
                w.lineage,
                self.offender_ids,
                observations=observations,
                seed=self.seed,
            )
        ]
        return {"type": "FeatureCollection", "features": features}

    @cached_property
    def summary(self) -> dict[str, Any]:
        categories = [
            {
                "jurisdiction": w.jurisdiction,
                "category": category,
                **figures,
                **w.settings.scale(category)._asdict(),
            }
            for w, observations in self._observed
            for category, figures in window_summary(
                w.table, w.labels, w.settings, w.now, observations
            ).items()
        ]
        return {
            **self.counts,
            "incidents_in_window": sum(row["incidents"] for row in categories),
            "hotspots": sum(row["hotspots"] for row in categories),
            **({} if self.alerts is None else {"alerts": len(self.alerts)}),
            "categories": categories,
        }

    def write(self, folder: str | Path) -> None:
        """Write summary.json, incidents.csv, hotspots.geojson, rejected.jsonl and a replay's alerts.jsonl."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        write_csv(self.incidents, folder / "incidents.csv")
        write_json(self.hotspots, folder / "hotspots.geojson")
        write_json_lines(self.rejections, folder / "rejected.jsonl")
        if self.alerts is not None:
            write_json_lines(self.alerts, folder / "alerts.jsonl")
        summary = msgspec.json.format(msgspec.json.encode(self.summary))
        (folder / "summary.json").write_bytes(summary + b"\n")


def _incidents(window: Window) -> pl.DataFrame:
    table, labels = window.table, window.labels
    rows = np.flatnonzero(labels.hotspot >= 0)
    numbers = pl.Series(labels.hotspot[rows])
    names = {number: hotspot_id(window.jurisdiction, number) for number in numbers.unique() if number}
    offsets = pl.Series(table.rows["offset"][rows]).cast(pl.Int64)
    suffixes = {
        east: f"{'-' if east < 0 else '+'}{abs(east) // 3600:02}:{abs(east) // 60 % 60:02}"
        for east in offsets.unique()
    }
    # ISO 8601 has no offsets finer than a minute, which some zones had until the 1970s.
    local = (pl.Series(table.time[rows]) + offsets.sign() * (offsets.abs() // 60 * 60) * SECOND).cast(
        pl.Datetime("us")
    )
    frame = pl.DataFrame(
        {
            "id": pl.Series(table.ids, dtype=pl.String).gather(rows),
            "time": local.dt.to_string("%FT%T%.f") + _named(offsets, suffixes),
            "lon": table.lon[rows],
            "lat": table.lat[rows],
            "category": pl.Series(table.categories.names, dtype=pl.String).gather(
                table.rows["category"][rows]
            ),
            "hotspot": _named(numbers, names),
            "role": pl.Series(["noise", "border", "core"]).gather(
                (labels.hotspot[rows] > 0) * (1 + labels.core[rows])
            ),
            "jurisdiction": pl.repeat(window.jurisdiction, len(rows), dtype=pl.String, eager=True),
            "order": table.time[rows],
        }
    )
    return frame.sort("order", "id").drop("order")


def _named(numbers: pl.Series, names: dict[int, str]) -> pl.Series:
    return numbers.replace_strict(names, default=None, return_dtype=pl.String).cast(pl.String)
