"""The `[risk]` table of the settings. The thresholds are those of `alerts.recidivism.Limits`."""

from typing import Annotated

from msgspec import Meta

from alerts.recidivism import Limits


class RiskSettings(Limits):
    model: str | None = None  # a file or a built-in name; a model activated while running comes first
    retention: Annotated[int, Meta(ge=365, le=36_500)] = 730  # days; no less than a feature may look back
    small_count: Annotated[int, Meta(ge=3, le=1000)] = 5  # community figures below this are withheld
