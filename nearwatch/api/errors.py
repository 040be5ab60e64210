"""Every failure is answered as JSON, with one sentence in `detail`."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect

from models.errors import InputError
from nearwatch.api.context import reply
from streams.stores.store import Conflict, StoreUnavailable

Handler = Callable[[Request, Any], Coroutine[Any, Any, Response]]


def _answer(status: int, describe: Callable[[Any], str]) -> Handler:
    async def handle(_: Request, error: Exception) -> Response:
        response = reply({"detail": describe(error)}, status)
        if status == 503:
            response.headers["Retry-After"] = "2"
        return response

    return handle


def _invalid(error: RequestValidationError) -> str:
    """Names each bad field. FastAPI's own reply would repeat the values, passwords among them."""
    return "; ".join(
        f"`{'.'.join(map(str, problem['loc'][1:] or problem['loc']))}`: {problem['msg']}"
        for problem in error.errors()[:5]
    )


HANDLERS: dict[Any, Handler] = {
    InputError: _answer(400, str),
    UnicodeEncodeError: _answer(400, lambda _: "the text holds half of a Unicode surrogate pair"),
    ClientDisconnect: _answer(400, lambda _: "the request was cut short"),
    Conflict: _answer(409, lambda _: "someone else changed this at the same moment; try again"),
    RequestValidationError: _answer(422, _invalid),
    # Its own message names hosts and paths, and this reply can reach someone who is not signed in.
    StoreUnavailable: _answer(503, lambda _: "the store or Kafka is unavailable; try again"),
    Exception: _answer(500, lambda _: "the server failed; its log says where"),
}
