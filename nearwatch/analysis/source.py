"""One jurisdiction's incidents for an analysis, wherever they come from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.homogeneity.observations import Observations
from models.hotspots.labels import Labels
from models.incidents import IncidentTable, Rows, fold
from models.units import DAY, EPOCH
from nearwatch.inputs import Inputs, as_inputs, read_inputs
from nearwatch.settings import Settings
from streams.events import DEFAULT_JURISDICTION


@dataclass
class Source:
    """`table` holds current incidents only, in order of time and id, and is never empty."""

    table: IncidentTable
    settings: Settings
    jurisdiction: str = DEFAULT_JURISDICTION
    seed: int = 0
    counts: dict[str, int] = field(default_factory=dict)  # what became of the rows or events
    rejected: Counter[str] = field(default_factory=Counter)  # by reason
    as_written: bool = False  # some times had no offset, and no timezone was given
    live: bool = False

    @classmethod
    def of(cls, inputs: Inputs) -> "Source":
        reasons: Counter[str] = Counter(rejection.reason for rejection in inputs.rejections)
        origin = inputs.jurisdiction, inputs.seed, inputs.counts, reasons, inputs.reading.as_written
        return cls(inputs.table, inputs.settings, *origin)

    @property
    def zone(self) -> ZoneInfo | None:
        return self.settings.zone(self.jurisdiction)

    @cached_property
    def rows(self) -> Rows:
        return np.arange(len(self.table))

    @cached_property
    def local_time(self) -> NDArray[np.int64]:
        return self.table.local_time(self.rows, self.zone)

    @cached_property
    def observations(self) -> Observations:
        return Observations(self.table, self.settings.hotspots.attributes)

    @cached_property
    def labels(self) -> Labels:
        """Hotspots of all the incidents as one window."""
        from models.hotspots.batch import cluster

        return cluster(self.table, self.settings.hotspots)


def as_source(data: Any, attributes: Sequence[str] | None = None, **options: Any) -> Source:
    """Paths, a data frame, a dict of arrays or a table; or None, with `data_dir` or `redis`."""
    if isinstance(data, Source):
        return data
    overrides = {"hotspots.attributes": [attributes] if isinstance(attributes, str) else attributes or None}
    store = {"data_dir": options.pop("data_dir", None), "redis.url": options.pop("redis", None)}
    if (data is not None) + sum(map(bool, store.values())) != 1:
        raise InputError("give exactly one of: files or data, a data directory, or a Redis URL")
    if data is not None and not isinstance(data, IncidentTable):
        return Source.of(as_inputs(data, overrides, **options))
    # Reading no files checks the options, and gives the settings that they make.
    settings = read_inputs([], overrides | {k: str(v) for k, v in store.items() if v}, **options).settings
    if data is None:
        return _from_store(settings, bool(store["redis.url"]), options)
    return _selected(Source(data, settings), options)


def _from_store(settings: Settings, in_redis: bool, options: Mapping[str, Any]) -> Source:
    from streams.stores.connect import open_store
    from streams.views import Views

    if not in_redis and not any(Path(settings.data_dir).glob("*.db")):
        raise InputError(f"there is no store in {settings.data_dir}")
    redis = settings.redis if in_redis else type(settings.redis)()
    with closing(open_store(redis, settings.data_dir)) as store:
        views = Views(store, settings)
        names = views.jurisdictions()
        name = options.get("jurisdiction") or (names[0] if len(names) == 1 else None)
        if name not in names:
            listed = f"choose one with --jurisdiction: {', '.join(names[:30])}"
            raise InputError(f"jurisdictions never mix; {listed}" if names else "the store has no incidents")
        reasons: Counter[str] = Counter(r.reason for r in views.rejections(name) if r.stream == "incidents")
        with views.open(name) as view:
            counts = views.status(name)["incidents"]
            return _selected(Source(view.table, settings, name, 0, counts, reasons, live=True), options)


def _selected(source: Source, options: Mapping[str, Any]) -> Source:
    """The source cut down to its current incidents of the categories and dates that the options ask for."""
    table = source.table
    rows = np.flatnonzero(table.alive)
    if wanted := options.get("category"):
        wanted = set(map(fold, [wanted] if isinstance(wanted, str) else wanted))
        keep = np.zeros(len(rows), bool)
        for names, codes in ((table.categories, table.rows["category"]), (table.groups, table.group)):
            keep |= np.isin(codes[rows], [i for i, name in enumerate(names.names) if fold(name) in wanted])
        rows = rows[keep]
    day = table.local_time(rows, source.zone) // DAY
    first, last = options.get("start") or date.min, options.get("end") or date.max
    rows = rows[(day >= day_number(first)) & (day <= day_number(last))]
    if not len(rows):
        raise InputError("there are no incidents of those categories and dates")
    times = table.time.tolist()
    source.table = table.take(np.array(sorted(rows.tolist(), key=lambda row: (times[row], table.ids[row]))))
    source.seed = options.get("seed", 0)
    return source


def day_number(day: date | str) -> int:
    """Days since 1970."""
    try:
        return (date.fromisoformat(str(day)[:10]) - EPOCH.date()).days
    except ValueError:
        raise InputError(f"{day!r} is not a date; write it as YYYY-MM-DD") from None
