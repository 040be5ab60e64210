"""Things that look like flare-ups and are faults of the records."""

from datetime import timedelta

import numpy as np
import pytest
from msgspec.structs import replace

from tests.alerts.emerging.town import background, in_order, series
from tests.oracle import START, incident


def dated(incidents):
    return [
        replace(one, time=one.time.replace(hour=0, minute=0, second=0, microsecond=0)) for one in incidents
    ]


@pytest.fixture
def town(town):
    """At the default budget a few alerts are chance, so these tests look only for those of their artefact."""
    return type(town)(town.store, false_alerts=3)


def about(alerts, prefix):
    return [a for a in alerts if sum(one["id"].startswith(prefix) for one in a.evidence["incidents"]) > 1]


@pytest.mark.parametrize(("metres", "minutes"), [(0, 0), (0, 10), (8, 0), (8, 3), (15, 1), (0, 90)])
def test_one_event_entered_many_times(town, metres, minutes):
    places = np.random.default_rng(0).uniform(-metres, metres, (30, 2))
    copies = [incident(f"copy{n}", *places[n], 150.48 + n * minutes / 1440) for n in range(30)]
    assert about(town.send(in_order(background(last=160), copies)), "copy") == []


def test_copies_do_not_swell_a_real_alert(town):
    real = series([150.2, 151.3, 152.4, 153.5, 154.6])
    copies = [replace(real[1], id=f"copy{n}") for n in range(50)]
    evidence = town.send(in_order(background(last=155), real, copies))[-1].evidence
    assert evidence["observed"] == len({(one["lon"], one["lat"]) for one in evidence["incidents"]}) >= 5


@pytest.mark.parametrize(("first", "per_day"), [(0, 1), (0, 10), (140, 1), (140, 30)])
def test_a_default_address_whether_old_or_new(town, first, per_day):
    station = background(first, 170, per_day, side=0, seed=3, name="station")
    assert about(town.send(in_order(background(last=170), station)), "station") == []


def test_fifty_thousand_at_one_address_leave_the_rest_of_town_watched(town):
    station = [
        replace(incident(0, 2500, 2500), id=f"station{n}", time=START + timedelta(n / 320))
        for n in range(50_000)
    ]
    alerts = town.send(
        in_order(background(last=156), station, series([150.2, 151.3, 152.4, 153.5, 154.6, 155.7]))
    )
    assert about(alerts, "station") == [] and about(alerts, "s")


def test_dates_without_times_are_quiet_and_have_no_usual_hours(town):
    alerts = town.send(
        dated(in_order(background(last=160, per_day=10), series([150, 150, 151, 152, 152, 153, 154])))
    )
    assert len({alert.id for alert in alerts}) <= 3
    evidence = about(alerts, "s")[-1].evidence
    assert evidence["observed"] >= 7 and evidence["hours"] is None and evidence["usual_hours"] is None


def test_an_upload_after_an_outage_district_by_district(town):
    town.send(background(last=150, per_day=20))
    missed = sorted(
        background(150, 160, 20, seed=5, name="late"), key=lambda one: (round(one.lon, 2), one.lat)
    )
    assert len({alert.id for alert in about(town.send(missed), "late")}) <= 1


@pytest.mark.parametrize("side", [6000, 1200])
def test_an_upload_stamped_with_the_time_of_entry(town, side):
    town.send(background(last=150, per_day=20))
    backlog = background(0, 1, 100 if side == 6000 else 25, side, seed=5, name="late")
    stamped = [replace(one, time=START + timedelta(155.4, seconds=2 * n)) for n, one in enumerate(backlog)]
    after = background(155.5, 165, 20, seed=6, name="after")
    assert about(town.send(stamped + after), "late") == []


def test_a_surge_that_is_a_flare_up_in_one_district_is_none_across_the_city(town):
    before = background(last=150)
    town.send(before)
    town.send([replace(one, id=f"r{one.id}", category="robbery") for one in before])
    everywhere = background(150, 153, 16, seed=7, name="city")
    district = background(150, 153, 16, side=1200, seed=7, name="district", category="robbery")
    assert {alert.category for alert in town.send(in_order(everywhere, district))} == {"robbery"}


def test_a_place_that_always_comes_in_bursts(town):
    match_days = [series([day + n / 12 for n in range(6)], name=f"match{day}-") for day in range(3, 200, 14)]
    alerts = town.send(in_order(background(last=200, per_day=10), *match_days))
    assert [alert for alert in about(alerts, "match") if alert.time > START + timedelta(70)] == []
