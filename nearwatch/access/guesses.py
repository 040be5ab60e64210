"""How fast passwords may be guessed."""

import time
from collections.abc import Callable, Hashable

from nearwatch.access.accounts import fold_name
from nearwatch.access.throttle import Throttle


class Guesses:
    """Counts wrong passwords. For one event loop: it is not shared between threads.

    The tightest limit is on one name from one address, so a stranger's guesses do not lock an operator out.
    The wider ones stop a guesser who changes names, and one who changes addresses.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._pairs = Throttle(rate=1 / 60, burst=5, clock=clock)
        self._addresses = Throttle(rate=1 / 6, burst=100, clock=clock)
        self._names = Throttle(rate=1 / 20, burst=50, clock=clock)

    def begin(self, name: str, address: str) -> float:
        """Count a guess before it is checked and give 0, or give the seconds until one is allowed."""
        buckets = self._buckets(name, address)
        wait = max(throttle.wait(key) for throttle, key in buckets)
        if not wait:
            for throttle, key in buckets:
                throttle.charge(key)
        return wait

    def forgive(self, name: str, address: str) -> None:
        """The guess was right."""
        for throttle, key in self._buckets(name, address):
            throttle.charge(key, -1)

    def _buckets(self, name: str, address: str) -> list[tuple[Throttle, Hashable]]:
        name = fold_name(name)
        return [(self._pairs, (name, address)), (self._addresses, address), (self._names, name)]
