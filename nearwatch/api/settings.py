"""Settings of the HTTP service and of the console's map."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta

from models.scale import Days, Section

DEFAULT_PORT = 8000
_ORIGIN = r"https?://([A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?"


class OidcSettings(Section):
    """Single sign-on. The provider says who someone is; their role here comes from `nearwatch user add`."""

    issuer: str
    client_id: str
    client_secret: str | None = None
    claim: str = "email"  # the claim that holds the user's name here
    scope: str = "openid email profile"

    def __post_init__(self) -> None:
        address = urlsplit(self.issuer)
        if address.scheme != "https" and address.hostname not in ("127.0.0.1", "::1", "localhost"):
            raise ValueError("`issuer` must start with https://")
        if "openid" not in self.scope.split():
            raise ValueError("`scope` must include openid")


class ServerSettings(Section):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65_535)] = DEFAULT_PORT
    public_url: str | None = None  # where people reach the console, if not at `host` and `port`
    cert_file: str | None = None
    key_file: str | None = None
    proxies: tuple[str, ...] = ("127.0.0.1", "::1")  # whose X-Forwarded-For and -Proto are believed
    session_hours: Annotated[float, Meta(gt=0, le=24 * 31)] = 13  # a twelve-hour shift and its handover
    link_minutes: Annotated[float, Meta(gt=0, le=60 * 24 * 7)] = 60
    audit_days: Days = 730
    request_megabytes: Annotated[int, Meta(ge=1, le=1024)] = 128  # of one POST of events
    requests_per_second: Annotated[float, Meta(gt=0)] = 1000  # for each user
    oidc: OidcSettings | None = None

    def __post_init__(self) -> None:
        if self.public_url and not re.fullmatch(f"{_ORIGIN}/?", self.public_url):
            raise ValueError("`public_url` must look like https://watch.example.org, with no path")
        if self.key_file and not self.cert_file:
            raise ValueError("`key_file` needs `cert_file`")

    def url(self) -> str:
        """The console's address.

        >>> ServerSettings(host="::1").url()
        'http://[::1]:8000'
        """
        if self.public_url:
            return self.public_url.rstrip("/")
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        return f"http{'s' if self.cert_file else ''}://{f'[{host}]' if ':' in host else host}:{self.port}"


class ConsoleSettings(Section):
    """With no base map, the console draws past incidents faintly and calls no other host."""

    tile_url: str | None = None  # raster tiles, as in https://tiles.example.org/{z}/{x}/{y}.png
    pmtiles: str | None = None  # a file
    geojson: str | None = None  # a file of streets, water or boundaries
    attribution: str = ""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.tile_url, self.pmtiles, self.geojson))) > 1:
            raise ValueError("set only one of `tile_url`, `pmtiles` and `geojson`")
        if self.tile_url and not (self.tile_origin() and all(f"{{{c}}}" in self.tile_url for c in "zxy")):
            raise ValueError("`tile_url` must look like https://tiles.example.org/{z}/{x}/{y}.png")

    def tile_origin(self) -> str | None:
        """The one other host that the console may call."""
        found = re.match(f"{_ORIGIN}(?=/)", self.tile_url or "")
        return found[0] if found else None
