"""Settings of the `hotspot_emerging` and `feed_silent` rules."""

from typing import Annotated

from msgspec import Meta

from models.scale import Section

Minutes = Annotated[float, Meta(gt=0, le=1_000_000)]


class EmergingSettings(Section):
    enabled: bool = True
    history: Annotated[int, Meta(ge=90, le=3650)] = 365  # days of incidents kept as each place's baseline
    # The most alerts a month that chance may give in one jurisdiction, over all its categories.
    false_alerts: Annotated[float, Meta(ge=0.001, le=100)] = 3.0


class FeedSettings(Section):
    enabled: bool = True
    minutes: Minutes | None = None  # the silence that raises an alert; None learns it from the feed
    shortest: Minutes = 30  # a learnt limit is never below this many minutes
