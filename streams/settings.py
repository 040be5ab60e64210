"""The settings that decide what the processor computes."""

from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from alerts.emerging.settings import EmergingSettings, FeedSettings
from alerts.flows.settings import FlowSettings
from alerts.settings import SeriesSettings, ThresholdSettings
from models.incidents import fold
from models.scale import HotspotSettings, Section
from streams.supervision.settings import RiskSettings


class Zones(Section):
    """Where local time is. Times written without an offset are read in these zones."""

    timezone: str | None = None
    timezones: dict[str, str] = {}  # by jurisdiction

    def __post_init__(self) -> None:
        for name in filter(None, (self.timezone, *self.timezones.values())):
            try:
                ZoneInfo(name)
            except (ZoneInfoNotFoundError, ValueError, OSError):
                raise ValueError(f"unknown timezone {name!r}; use a name such as America/New_York") from None

    def zone(self, jurisdiction: str) -> ZoneInfo | None:
        name = self.timezones.get(jurisdiction, self.timezone)
        return ZoneInfo(name) if name else None


class CategorySettings(Section):
    exclude: tuple[str, ...] = ()  # categories that are left out of hotspots, flows and alerts
    groups: dict[str, tuple[str, ...]] = {}  # categories that are analysed together, under the group's name

    def __post_init__(self) -> None:
        members = [fold(name) for names in self.groups.values() for name in names]
        if twice := sorted({name for name in members if members.count(name) > 1}):
            raise ValueError(f"category {twice[0]!r} is in more than one group")

    def grouping(self) -> dict[str, str | None]:
        """The group of each category that is not analysed as itself; None if it is excluded."""
        grouped = {fold(name): group for group, names in self.groups.items() for name in names}
        return grouped | dict.fromkeys(map(fold, self.exclude))


class MonitorSettings(Zones):
    categories: CategorySettings = CategorySettings()
    hotspots: HotspotSettings = HotspotSettings()
    threshold: ThresholdSettings = ThresholdSettings()
    series: SeriesSettings = SeriesSettings()
    emerging: EmergingSettings = EmergingSettings()
    feed: FeedSettings = FeedSettings()
    flows: FlowSettings = FlowSettings()
    risk: RiskSettings = RiskSettings()
