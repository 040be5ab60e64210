"""Alerts depend on the order of events, never on batches, restarts, rebuilds or the wall clock."""

import random
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from streams.events import Incident
from streams.stores.sqlite import SqliteStore
from tests.alerts.emerging.town import Town, background, series


def feed(seed, lateness, churn):
    """330 days, so that old rows are dropped on the way, with series, late reports and corrections."""
    chance = random.Random(seed)
    incidents = background(last=330, per_day=1.5, side=3000, seed=seed)
    incidents += background(last=330, per_day=0.5, side=3000, seed=seed + 1, name="r", category="robbery")
    for n in range(14):
        start, east = chance.uniform(30, 320), chance.choice([0, 300, 1200])
        days = [start + chance.uniform(0, 6) for _ in range(chance.randint(4, 12))]
        incidents += series(
            days, east, f"s{n}-", category=chance.choice(["theft", "robbery"]), area=f"a{n % 3}"
        )
    arrivals = []
    for one in incidents:
        at = one.time.timestamp() + chance.expovariate(1) * lateness * 86400
        arrivals.append((at, one))
        if chance.random() < churn:
            who = [
                {
                    "id": f"o{chance.randrange(9)}",
                    "age": chance.randint(15, 70),
                    "hometown": chance.choice("abc"),
                }
            ]
            later = [
                Incident(one.id, retracted=True),
                replace(one, offenders=who),
                replace(one, offenders=who),
                replace(one, lon=one.lon + chance.choice([0.0005, 0.01])),
                replace(one, category="robbery"),
                replace(one, id=f"{one.id}-again"),
            ]
            arrivals.append((at + chance.uniform(0, 5 * 86400), chance.choice(later)))
    return [event for _, event in sorted(arrivals, key=lambda arrival: arrival[0])]


def alerts_of(events, cuts=(), restart_every=0, received=None):
    with TemporaryDirectory() as folder:
        store = SqliteStore(Path(folder) / "town.db")
        town, alerts = Town(store, false_alerts=10, history=90), []
        for n, (first, last) in enumerate(pairwise([0, *cuts, len(events)])):
            if restart_every and n % restart_every == 0:
                town.restart()
            alerts += town.send(events[first:last], received=received and received + n)
        store.close()
    return list(map(msgspec.json.encode, alerts))


@settings(max_examples=10)
@given(st.integers(0, 2**31), st.sampled_from([0, 0.5, 4]), st.sampled_from([0, 0.2, 0.6]), st.integers(1, 3))
def test_batches_restarts_and_the_wall_clock_change_no_alert(seed, lateness, churn, restart_every):
    events = feed(seed, lateness, churn)
    cuts = sorted(random.Random(seed).sample(range(len(events)), 40))
    replayed = alerts_of(events)
    assert len(replayed) > 15
    assert alerts_of(events, cuts, restart_every, received=2 * 10**15) == replayed


def test_no_alert_depends_on_what_came_later():
    events = feed(1, 0.5, 0.3)
    whole, part = alerts_of(events), alerts_of(events[:500])
    assert 0 < len(part) < len(whole) and whole[: len(part)] == part
