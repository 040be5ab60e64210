"""How commands reach a running `nearwatch serve`."""

import ssl
from time import sleep
from typing import Any

import httpx
import msgspec

from models.errors import InputError
from nearwatch.api.settings import DEFAULT_PORT

_TRIES = 6
_LONGEST_PAUSE = 60


class Client:
    """Calls the API and gives decoded JSON. Any failure is an `InputError` that names its cause.

    Use it as `with Client(url, token) as api: api.get("/api/status")`.
    """

    def __init__(self, url: str | None, token: str | None) -> None:
        token = (token or "").strip()
        if not token:
            raise InputError("give --token or set NEARWATCH_TOKEN; `nearwatch user add` prints one")
        if not (token.isascii() and token.isprintable()):
            raise InputError("that is not a token; `nearwatch user add` prints one as its last line")
        url = url or f"http://127.0.0.1:{DEFAULT_PORT}"
        if not url.startswith(("http://", "https://")):
            raise InputError(
                f"--url must start with http:// or https://, as in http://127.0.0.1:{DEFAULT_PORT}"
            )
        try:
            self._http = httpx.Client(
                base_url=url,
                headers={"Authorization": f"Bearer {token}"},
                timeout=httpx.Timeout(600, connect=10),
                verify=ssl.create_default_context(),  # the system's authorities, so an agency's own counts
            )
        except httpx.InvalidURL as error:
            raise InputError(f"--url is not an address: {error}") from None

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def get(self, path: str, **query: Any) -> Any:
        return self.request("GET", path, **query)

    def post(self, path: str, body: Any = None, **query: Any) -> Any:
        return self.request("POST", path, body, **query)

    def request(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """Bytes are sent as JSON Lines, and any other body as JSON. Query values of None are left out."""
        lines = isinstance(body, bytes)
        request = self._http.build_request(
            method,
            path,
            params={name: value for name, value in query.items() if value is not None},
            content=body if lines or body is None else msgspec.json.encode(body),
            headers={"Content-Type": "application/x-ndjson" if lines else "application/json"},
        )
        # After a 503 the work may have been done. Events can be sent twice; a note or a silence cannot.
        response = self._send(request, (429, 503) if lines or method == "GET" else (429,))
        try:
            answer = msgspec.json.decode(response.content or b"null")
        except msgspec.DecodeError:
            raise InputError(
                f"{self._http.base_url} answered {response.status_code} {response.reason_phrase}, not in JSON"
            ) from None
        if not response.is_success:
            detail = answer.get("detail") if isinstance(answer, dict) else response.reason_phrase
            raise InputError(f"the server answered {response.status_code}: {detail}")
        return answer

    def _send(self, request: httpx.Request, retried: tuple[int, ...]) -> httpx.Response:
        for pause in [*(2**n / 2 for n in range(_TRIES - 1)), None]:
            try:
                response = self._http.send(request)
            except httpx.TransportError as error:
                raise InputError(f"cannot reach {self._http.base_url}: {error}") from None
            if pause is None or response.status_code not in retried:
                break
            asked = response.headers.get("Retry-After", "")
            sleep(max(pause, min(int(asked), _LONGEST_PAUSE)) if asked.isdecimal() else pause)
        return response
