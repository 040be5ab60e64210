"""Token buckets, for request rates and for guesses at passwords."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable

_MAX_KEYS = 100_000


class Throttle:
    """Lets each key act `burst` times at once, and `rate` times a second in the long run.

    >>> throttle = Throttle(rate=0.5, burst=2, clock=lambda: 0.0)
    >>> [throttle.take("ann") for _ in range(3)], throttle.take("bob")
    ([0.0, 0.0, 2.0], 0.0)
    """

    def __init__(self, rate: float, burst: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.rate = rate
        self._burst = burst
        self._clock = clock
        self._lock = threading.Lock()
        self._full_at: OrderedDict[Hashable, float] = OrderedDict()  # least recently charged first

    def wait(self, key: Hashable, amount: float = 1) -> float:
        """The seconds until the key can afford `amount`."""
        owed = max(0.0, self._full_at.get(key, -float("inf")) - self._clock())
        return max(0.0, owed - (self._burst - amount) / self.rate)

    def charge(self, key: Hashable, amount: float = 1) -> None:
        """Spend, even into debt. A negative amount is a refund."""
        with self._lock:
            self._charge(key, amount)

    def take(self, key: Hashable) -> float:
        """Spend one and give 0, or else spend nothing and give the seconds to wait."""
        with self._lock:
            wait = self.wait(key)
            if not wait:
                self._charge(key, 1)
            return wait

    def _charge(self, key: Hashable, amount: float) -> None:
        now = self._clock()
        self._full_at[key] = max(now, self._full_at.get(key, now)) + amount / self.rate
        self._full_at.move_to_end(key)
        if len(self._full_at) > _MAX_KEYS:
            self._full_at.popitem(last=False)
