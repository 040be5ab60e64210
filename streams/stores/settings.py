"""Where the data are kept."""

from models.scale import Section


class RedisSettings(Section):
    url: str | None = None  # redis:// or, for TLS, rediss://
    password: str | None = None
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    prefix: str = "nearwatch"
