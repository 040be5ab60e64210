"""Posting to a receiver's address without ever repeating the address."""

import logging
import ssl
from itertools import islice

import httpx

from alerts.delivery.channels.channel import Channel, Refused, Undelivered
from alerts.delivery.settings import Receiver
from models.errors import InputError

# httpx logs every address at INFO, and a webhook's address is often its password.
logging.getLogger("httpx").setLevel(logging.WARNING)


class HttpChannel(Channel):
    def __init__(self, receiver: Receiver) -> None:
        try:
            self.url = httpx.URL(receiver.url or "")
        except httpx.InvalidURL:
            self.url = httpx.URL()
        if self.url.scheme not in ("http", "https") or not self.url.host:
            raise InputError("`url` must be an http:// or https:// address")
        if receiver.token and not (receiver.token.isascii() and receiver.token.isprintable()):
            raise InputError("`token` must be one line of ASCII")
        try:
            # Loading the system's certificates takes a while, and plain HTTP has no use for them.
            trust = self.url.scheme == "https" and ssl.create_default_context(cafile=receiver.ca_file)
        except OSError as error:
            raise InputError(f"cannot read `ca_file`: {error}") from None
        headers = {"User-Agent": "nearwatch"}
        if receiver.token:
            headers["Authorization"] = f"Bearer {receiver.token.strip()}"
        self._client = httpx.Client(verify=trust, timeout=receiver.timeout, headers=headers)

    def post(self, body: bytes, headers: dict[str, str]) -> None:
        """Redirects are not followed: alerts go only where the settings say."""
        try:
            with self._client.stream("POST", self.url, content=body, headers=headers) as response:
                # Reading a short reply keeps the connection open; an endless one is cut off.
                for _ in islice(response.iter_raw(), 16):
                    pass
        except httpx.HTTPError as error:
            certificate = "CERTIFICATE_VERIFY_FAILED" in str(error)
            raise Undelivered(
                "its certificate is not trusted" if certificate else type(error).__name__
            ) from None
        if not response.is_success:
            failure = Refused if response.status_code in (400, 409, 413, 415, 422) else Undelivered
            raise failure(f"HTTP {response.status_code}")

    def close(self) -> None:
        self._client.close()
