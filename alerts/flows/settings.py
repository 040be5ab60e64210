"""Settings of near-repeat flows and of watch zones."""

from typing import Annotated

from msgspec import Meta

from models.scale import Section

Side = Annotated[float, Meta(ge=10, le=100_000)]  # metres


class ZoneSettings(Section):
    share: Annotated[float, Meta(gt=0, le=1)] = 0.02  # of the area: the patrol budget
    cell: Side = 200.0
    area: Annotated[float, Meta(gt=0, le=1e8)] | None = None  # km2; None estimates it from the incidents


class FlowSettings(Section):
    enabled: bool = True
    cells: Annotated[tuple[Side, ...], Meta(max_length=8)] = ()  # none: each category's radius
    alpha: Annotated[float, Meta(ge=0.001, le=0.5)] = 0.05  # the false discovery rate
    refresh: Annotated[float, Meta(ge=1, le=365)] = 7.0  # days of event time between snapshots
    delay: Annotated[float, Meta(ge=0, le=365)] = 0.25  # days of event time until a snapshot takes effect
    ratio: Annotated[float, Meta(ge=1)] = 2.0  # an alert needs this many times the pairs expected by chance
    days: Annotated[int, Meta(ge=1, le=30)] = 4  # and pairs on this many separate days
    seed: Annotated[int, Meta(ge=0)] = 0
    zones: ZoneSettings = ZoneSettings()

    def __post_init__(self) -> None:
        if self.delay >= self.refresh:
            raise ValueError("`delay` must be shorter than `refresh`")

    def sides(self, radius: float) -> tuple[float, ...]:
        """The grids on which a category with this radius is watched."""
        return tuple(dict.fromkeys(self.cells)) or (radius,)
