"""When a receiver may be sent to: grouping, the rate limit and back-off.

The rate limit is a token bucket kept as one time, `rested`: when the bucket will be full again.
"""

from typing import NamedTuple

from alerts.delivery.settings import Receiver
from models.units import HOUR, MINUTE, SECOND

LONGEST_BACKOFF = MINUTE


class Plan(NamedTuple):
    at: int  # the earliest time to send
    digest: bool  # all that is waiting goes as one message


def plan(receiver: Receiver, waiting: int, oldest: int, rested: int, now: int) -> Plan:
    """Notices go one by one while the limit allows it for all of them; otherwise they go together."""
    at = oldest + round(receiver.group_wait * SECOND) if receiver.group_wait else now
    together = receiver.group_wait > 0
    if receiver.rate:
        interval = _interval(receiver)
        at = max(at, rested - (receiver.burst - 1) * interval)
        together |= max(rested, now) + waiting * interval > now + receiver.burst * interval
    return Plan(at, together and waiting > 1)


def after_message(receiver: Receiver, rested: int, now: int) -> int:
    return max(rested, now) + _interval(receiver) if receiver.rate else 0


def backoff(failures: int) -> int:
    """The wait after this many failures in a row.

    >>> [backoff(n) / SECOND for n in (1, 2, 3, 8, 1000)]
    [0.5, 1.0, 2.0, 60.0, 60.0]
    """
    return min(SECOND << min(failures, 16) >> 2, LONGEST_BACKOFF)


def _interval(receiver: Receiver) -> int:
    return round(HOUR / receiver.rate)
