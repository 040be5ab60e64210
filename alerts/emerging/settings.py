"""Settings of the `hotspot_emerging` and `feed_silent` rules."""

from typing import Annotated

from msgspec import Meta

from models.scale import Section


class EmergingSettings(Section):
    enabled: bool = True
    history: Annotated[int, Meta(ge=60, le=3650)] = 365  # days of incidents kept as each place's baseline


class FeedSettings(Section):
    enabled: bool = True
