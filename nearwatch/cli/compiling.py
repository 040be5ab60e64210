"""Telling the user why a first run is slow."""

import time
from functools import cache

from numba.core import event

from nearwatch.cli.output import remark

REMIND_SECONDS = 15


class _Announcer(event.Listener):
    def __init__(self) -> None:
        self._told: float | None = None

    def on_start(self, _: event.Event) -> None:
        if self._told is None:
            remark("Compiling the numerical code, once for this installation. It takes up to a minute or so.")
        elif time.monotonic() - self._told < REMIND_SECONDS:
            return
        else:
            remark("Still compiling...")
        self._told = time.monotonic()

    def on_end(self, _: event.Event) -> None:
        pass


@cache
def announce_compiling() -> None:
    """From now on, say so whenever Numba has to compile. Code that comes from its cache says nothing."""
    event.register("numba:compile", _Announcer())
