"""`feed_silent`: a jurisdiction's incidents have stopped arriving for unusually long."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from alerts.alert import Alert, alert_id
from alerts.emerging.settings import FeedSettings
from alerts.scene import Memory, Scene
from models.units import DAY, HOUR, MINUTE, NEVER, to_datetime
from models.window import Changes

KEY = "feed"
DAYS_KEPT = 28  # of those with arrivals
FEWEST_GAPS = 5
MARGIN = 2  # a silence is unusual at this many times the usual longest gap
DAYS_PER_OUTAGE = 10  # one day in this many may have been an outage, which is not learnt as usual


class Arrivals(msgspec.Struct):
    first: int = NEVER
    last: int = NEVER
    gaps: int = 0
    longest: list[
        tuple[int, int]
    ] = []  # for each day with arrivals: the day, and the longest gap to end on it
    reported: int = 0  # the length of the last silence that was reported
    silence: Alert | None = None


class FeedWatch:
    """Learns from when batches arrive, not when incidents happened. Backfills and replays do not count."""

    def __init__(self, scene: Scene, settings: FeedSettings, memory: Memory) -> None:
        self._scene, self._settings, self._memory = scene, settings, memory
        stored = memory.records.get(KEY)
        self._seen = msgspec.json.decode(stored, type=Arrivals) if stored else Arrivals()
        self._limit = self._find_limit()

    def run(self, changes: Changes) -> Iterator[int]:
        wall, seen = self._scene.wall, self._seen
        if wall is None or wall <= seen.last or self._scene.backfill or not len(changes.added):
            return
        if changes.added[-1] < 0 and max(changes.added.max(), changes.removed.max()) < 0:
            return  # the clock ran on, and nothing arrived
        if seen.silence:
            yield 0
            evidence = seen.silence.evidence | {"resumed": to_datetime(wall).isoformat()}
            self._scene.emit(replace(seen.silence, ended=True, evidence=evidence))
            seen.silence, seen.reported = None, wall - seen.last
        self._arrive(wall)

    def tick(self, wall: int) -> None:
        seen, limit = self._seen, self._limit
        if seen.silence or limit is None or wall - seen.last <= limit:
            return
        jurisdiction, last = self._scene.jurisdiction, to_datetime(seen.last)
        reason = f"No incident has arrived for more than {_spoken(limit)}, since {last:%Y-%m-%d %H:%M} UTC."
        evidence = {"last_arrival": last.isoformat(), "limit_minutes": round(limit / MINUTE, 1)}
        if self._settings.minutes is None:
            reason += f" The feed's longest gaps are usually up to {_spoken(self._usual())}."
            evidence["usual_minutes"] = round(self._usual() / MINUTE, 1)
        seen.silence = Alert(
            id=alert_id("feed_silent", jurisdiction, seen.last),
            kind="feed_silent",
            severity="warning",
            time=to_datetime(seen.last + limit),
            jurisdiction=jurisdiction,
            title=f"Incident feed silent: {jurisdiction}",
            reason=reason,
            evidence=evidence,
        )
        self._scene.emit(seen.silence)

    def save(self) -> None:
        if self._seen.last != NEVER:
            self._memory.put(KEY, msgspec.json.encode(self._seen))

    def status(self) -> dict[str, Any]:
        seen = self._seen
        return {
            "silent": seen.silence is not None,
            "last_arrival": None if seen.last == NEVER else to_datetime(seen.last).isoformat(),
            "limit_minutes": None if self._limit is None else round(self._limit / MINUTE, 1),
        }

    def _arrive(self, wall: int) -> None:
        seen, day = self._seen, wall // DAY
        changed = self._limit is None or wall - seen.last == seen.reported
        if seen.last == NEVER:
            seen.first = wall
        else:
            gap = wall - seen.last
            seen.gaps += 1
            if not seen.longest or seen.longest[-1][0] != day:
                seen.longest, changed = [*seen.longest[1 - DAYS_KEPT :], (day, gap)], True
            elif gap > seen.longest[-1][1]:
                seen.longest[-1], changed = (day, gap), True
        seen.last = wall
        if changed:
            self._limit = self._find_limit()

    def _usual(self) -> int:
        longest = sorted((gap for _, gap in self._seen.longest), reverse=True)
        outage = len(longest) > 1 and longest[0] == self._seen.reported  # usual only once it has recurred
        return longest[max(len(longest) // DAYS_PER_OUTAGE, outage)]

    def _find_limit(self) -> int | None:
        """The longest silence that is not reported, or None until a whole day and night have been seen."""
        seen = self._seen
        if seen.last != NEVER and self._settings.minutes is not None:
            return round(self._settings.minutes * MINUTE)
        if seen.gaps < FEWEST_GAPS or seen.last - seen.first < DAY:
            return None
        return max(MARGIN * self._usual(), round(self._settings.shortest * MINUTE))


def _spoken(length: int) -> str:
    """
    >>> _spoken(90 * MINUTE), _spoken(3 * DAY)
    ('90 minutes', '3 days')
    """
    unit, name = (
        (DAY, "day") if length >= 2 * DAY else (HOUR, "hour") if length >= 2 * HOUR else (MINUTE, "minute")
    )
    number = f"{max(round(length / unit, 1), 0.1):g}"
    return f"{number} {name}{'s' * (number != '1')}"
