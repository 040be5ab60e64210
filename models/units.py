"""Units shared by every model: time is whole microseconds since 1970 UTC, distance is metres."""

from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

# Stands for "no such time". Far below any real time, with room to subtract spans from it.
NEVER = -(2**62)

# Rounding moves a computed distance by nanometres. This slack keeps a pair at exactly a limit on its side.
DISTANCE_SLACK = 1e-6

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


def to_micros(moment: datetime) -> int:
    """Microseconds since 1970 UTC for a time that has an offset."""
    return (moment - EPOCH) // MICROSECOND


def to_datetime(micros: int, zone: tzinfo | int = 0) -> datetime:
    """The inverse of `to_micros`, shown in a zone, or at so many seconds east of UTC.

    >>> to_datetime(DAY, -5 * 3600).isoformat()
    '1970-01-01T19:00:00-05:00'
    """
    moment = EPOCH + MICROSECOND * int(micros)
    return moment.astimezone(zone if isinstance(zone, tzinfo) else _fixed(int(zone))) if zone else moment


@cache
def _fixed(seconds: int) -> tzinfo:
    return timezone(timedelta(seconds=seconds))


def from_days(days: float) -> int:
    """A number of days as microseconds."""
    return round(days * DAY)
