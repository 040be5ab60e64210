"""`feed_silent`, as timelines of arrivals and ticks."""

import numpy as np

from alerts.emerging.settings import FeedSettings
from models.units import DAY, HOUR, MINUTE, to_datetime, to_micros
from streams.events import Batch, Tick
from tests.alerts.emerging.town import Town
from tests.oracle import START, incident

ZERO = to_micros(START)


def live(town, arrivals=(), ticks=(), **batch):
    """The feed alerts of some arrivals and ticks, in hours after START."""
    inputs = [(hour, Tick(ZERO + round(hour * HOUR))) for hour in ticks]
    for hour in arrivals:
        incidents = [incident(hour, 3000 * hour % 90_000, day=hour / 24)]
        inputs.append(
            (
                hour,
                Batch(
                    jurisdiction="default", received=ZERO + round(hour * HOUR), incidents=incidents, **batch
                ),
            )
        )
    alerts = town.processor.process(item for _, item in sorted(inputs, key=lambda pair: pair[0])).alerts
    return [alert for alert in alerts if alert.kind == "feed_silent"]


def test_one_alert_for_a_silence_which_ends_when_the_feed_resumes(town):
    assert live(town, range(48), [47.5, 48.9]) == []
    (raised,) = live(town, ticks=[49.1, 50, 60])
    assert raised.time == to_datetime(ZERO + 49 * HOUR) and "more than 2 hours" in raised.reason
    town.restart()
    assert live(town, ticks=[61, 70]) == []
    (ended,) = live(town, [71])
    assert (ended.id, ended.ended) == (raised.id, True)


def test_an_outage_is_not_learnt_as_usual(town):
    assert len(live(town, [*range(48), *range(80, 100)], [60])) == 2
    (again,) = live(town, ticks=[103])
    assert not again.ended


def test_nights_and_weekends_are_learnt(town):
    office = [24 * day + hour for day in range(56) if day % 7 < 5 for hour in range(8, 18)]
    alerts = live(town, office, np.arange(0.5, 56 * 24, 2).tolist())
    assert all(alert.time < to_datetime(ZERO + 14 * DAY) for alert in alerts)
    assert len(live(town, ticks=[60 * 24])) == 1


def test_a_feed_that_arrives_at_random_is_seldom_called_silent(town):
    arrivals = np.random.default_rng(0).exponential(1.0, 24 * 60).cumsum()
    assert len({alert.id for alert in live(town, arrivals.tolist(), (arrivals - 0.001).tolist())}) <= 1


def test_a_busy_feed_is_allowed_the_shortest_silence(town):
    assert live(town, np.arange(0, 25.01, 0.1).round(1).tolist(), [25.45]) == []
    assert live(town, ticks=[25.55])[0].evidence["limit_minutes"] == 30


def test_nothing_is_learnt_from_one_upload_or_from_backfill(town):
    assert live(town, np.arange(0, 0.1, 0.005).tolist(), [5, 100]) == []
    assert live(town, range(101, 200), [300], backfill=True) == []


def test_a_fixed_limit_needs_no_learning(town):
    town = Town(town.store, feed=FeedSettings(minutes=10))
    (raised,) = live(town, [1], [1.1, 1.2])
    assert raised.time == to_datetime(ZERO + 70 * MINUTE)
