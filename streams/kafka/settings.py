"""How to reach Kafka."""

from typing import Annotated, Literal

from msgspec import Meta

from models.scale import Section


class Topics(Section):
    incidents: str = "incidents"
    supervision: str = "supervision"
    alerts: str = "alerts"
    dead_letter: str = "dead-letter"
    batches: str = "nearwatch-batches"  # the router's output: the order of record


class KafkaSettings(Section):
    servers: str | None = None  # HOST:PORT, or several with commas between
    group: str = "nearwatch"
    topics: Topics = Topics()
    partitions: Annotated[int, Meta(ge=1, le=4096)] = 8  # of the topics that nearwatch creates
    replication: Annotated[int, Meta(ge=1, le=16)] | None = (
        None  # default: 3, or as many as there are brokers
    )
    session_timeout: Annotated[float, Meta(ge=1, le=300)] = 10  # seconds until a dead worker is replaced
    linger: Annotated[float, Meta(ge=0, le=10)] = 0.02  # seconds over which a busy feed is batched
    tls: bool = False
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    username: str | None = None
    password: str | None = None

    def __post_init__(self) -> None:
        if (self.ca_file or self.cert_file or self.key_file) and not self.tls:
            raise ValueError("`ca_file`, `cert_file` and `key_file` need `tls = true`")
        if len({bool(self.sasl_mechanism), bool(self.username), bool(self.password)}) > 1:
            raise ValueError("`sasl_mechanism`, `username` and `password` go together")
