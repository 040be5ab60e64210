"""Settings of the `hotspot_threshold` and `offender_series` rules."""

from typing import Annotated

from msgspec import Meta

from models.scale import Days, Metres, Section

Threshold = Annotated[int, Meta(ge=0, le=1_000_000)]


class ThresholdSettings(Section):
    """A size or growth of 0 turns that test off."""

    enabled: bool = True
    size: Threshold = 100  # incidents in one hotspot
    growth: Threshold = 25  # incidents in one hotspot within the last span
    eoc: Annotated[float, Meta(ge=0)] | None = None  # bits; fires at or below


class SeriesSettings(Section):
    enabled: bool = True
    incidents: Annotated[int, Meta(ge=2, le=1000)] = 3
    days: Days = 28
    radius: Metres = 2000
