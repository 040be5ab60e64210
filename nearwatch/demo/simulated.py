"""The simulated demo: a city and a caseload up to this moment, and things about to happen in both."""

from datetime import datetime, timedelta

import msgspec
import numpy as np

from nearwatch.demo.show import Cue, Show
from nearwatch.simulator.city import City, Planted
from nearwatch.simulator.city_streets import DISTRICTS
from nearwatch.simulator.cohort import Cohort, simulated_model
from streams.events import Event, Incident

TIMEZONE = "America/Chicago"
HISTORY_DAYS = 400  # a year for the baseline, and then some
FUTURE_DAYS = 14  # the city goes on at its own pace, for a demo that is left running
RECENT = timedelta(days=1)  # enough for a few alerts to be waiting, and not to bury the series
LATE = timedelta(hours=18)  # what came in this long before the start comes now instead, so the map moves
LATE_SECONDS = 600
SERIES = 6
FIRST_SERIES_SECOND, SECONDS_BETWEEN_SERIES = 4, 180
SECONDS_BETWEEN_CRIMES, HOURS_BETWEEN_CRIMES = 2, 9


def simulated_show(now: datetime, seed: int = 0) -> Show:
    now = now.replace(microsecond=0)
    city = City(
        HISTORY_DAYS + FUTURE_DAYS,
        seed=seed,
        end=(now + timedelta(FUTURE_DAYS)).date(),
        planted=[Planted(day=-1, days=1)] * SERIES,
        timezone=TIMEZONE,
    )
    ids, first_planted = np.array(city.ids), len(city.bases) - SERIES
    planted = {name: n for n in range(SERIES) for name in ids[city.group == first_planted + n].tolist()}
    series: list[list[Incident]] = [[] for _ in range(SERIES)]
    history: list[Event] = []
    recent: list[Event] = []
    cues = []
    for arrival, incident in city.feed():
        ahead = timedelta(seconds=arrival / 1e6 - now.timestamp())
        if incident.id in planted:
            series[planted[incident.id]].append(incident)
        elif ahead <= -LATE:
            (history if ahead <= -RECENT else recent).append(incident)
        else:
            second = max(ahead.total_seconds(), LATE_SECONDS * min(1, 1 + ahead / LATE))
            cues.append(Cue(second, [incident]))
    for n, incidents in enumerate(series):
        cues += _brought_forward(
            incidents, now.astimezone(city.zone), FIRST_SERIES_SECOND + n * SECONDS_BETWEEN_SERIES
        )

    cohort = Cohort(seed=seed, end=now, communities=DISTRICTS)
    for event in cohort.decline(start=now + timedelta(seconds=5), step=timedelta(seconds=5)):
        cues.append(Cue(((event.time or now) - now).total_seconds(), [event]))
    cues.sort(key=lambda cue: cue.second)
    return Show([*history, *cohort.events], recent, cues, cohort.officers[0], simulated_model(seed))


def _brought_forward(incidents: list[Incident], now: datetime, start: float) -> list[Cue]:
    """A series of the last few days, whose reports come in within seconds of one another."""
    cues = []
    for n, incident in enumerate(incidents):
        second = start + n * SECONDS_BETWEEN_CRIMES
        reported = now + timedelta(seconds=second)
        time = reported - timedelta(hours=HOURS_BETWEEN_CRIMES * (len(incidents) - 1 - n), minutes=20)
        cues.append(Cue(second, [msgspec.structs.replace(incident, time=time, reported=reported)]))
    return cues
