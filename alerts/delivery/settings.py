"""The `[alerting]` settings."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from alerts.delivery.routes import Route, check_routes
from alerts.lifecycle.settings import LifecycleSettings
from models.scale import Days, Section

FEED = "kafka"  # the built-in receiver that puts every alert on Kafka's alerts topic


class Receiver(Section):
    """Where notices go. Secrets may come from the environment, so a file that lacks them is valid."""

    type: Literal["webhook", "apprise", "alertmanager", "kafka"]
    url: str | None = None
    secret: str | None = None  # signs a webhook
    token: str | None = None  # sent as a bearer token
    ca_file: str | None = None
    topic: str | None = None
    resolved: bool = False  # also say when an alert is resolved
    timeout: Annotated[float, Meta(gt=0, le=300)] = 10  # seconds
    per_hour: Annotated[float, Meta(ge=0)] | None = None  # messages; 0 is no limit
    burst: Annotated[int, Meta(ge=1, le=1000)] = 5  # messages that may go at once after a quiet spell
    group_wait: Annotated[float, Meta(ge=0, le=86_400)] = 0  # seconds to gather notices into one message

    def __repr__(self) -> str:
        return f"Receiver(type={self.type!r})"  # the address is often a secret too

    @property
    def rate(self) -> float:
        """Messages an hour. People are spared a storm unless the settings say otherwise; programs are not."""
        if self.per_hour is None:
            return 30 if self.type == "apprise" else 0
        return self.per_hour


class AlertingSettings(LifecycleSettings):
    receivers: dict[str, Receiver] = {}
    routes: tuple[Route, ...] = ()
    beats: str | None = None  # a GeoJSON file of named polygons
    beat_name: str = "name"  # the property that names a beat
    kafka_feed: bool = True
    give_up_days: Days = 7  # a notice that no attempt has delivered by this age is dropped

    def __post_init__(self) -> None:
        for name in self.receivers:
            # These are the names that an environment variable can reach.
            if name == FEED or not re.fullmatch(r"[a-z0-9]+([_-][a-z0-9]+)*", name):
                raise ValueError(
                    f"bad receiver name {name!r}: use small letters, digits, - and _, and not {FEED!r}"
                )
        check_routes(self.routes, self.receivers)
