"""What an operator is told, as timelines."""

from datetime import timedelta, timezone

import msgspec
from msgspec.structs import replace

from models.units import DAY, to_micros
from streams.events import Incident, Tick
from streams.views import Views
from tests.alerts.emerging.town import background, in_order, series
from tests.oracle import GEOD, HOME, START, incident

WEEK = [150.9, 151.95, 152.85, 153.9, 154.92, 155.88]


def listed(alert):
    return [one["id"] for one in alert.evidence["incidents"]]


def status(town):
    return Views(town.store, town.settings).status("default")["emerging"]


def test_a_series_is_one_alert_that_grows_and_then_cools(town):
    alerts = town.send(in_order(background(last=170), series(WEEK, area="ward 3")))
    first, last, ended = alerts[0], alerts[-2], alerts[-1]
    assert len({alert.id for alert in alerts}) == 1
    assert [alert.ended for alert in alerts] == [False] * (len(alerts) - 1) + [True]
    assert first.time <= START + timedelta(WEEK[4]) and first.evidence["observed"] < last.evidence["observed"]
    assert {f"s{n}" for n in range(6)} <= set(listed(last))
    assert ended.evidence["ended"] == "cooled" and status(town)["open_episodes"] == 0
    assert GEOD.inv(*HOME, last.lon, last.lat)[2] < 150 and last.hotspot
    assert (last.area, last.title) == ("ward 3", "Emerging hotspot: theft in ward 3")
    evidence = last.evidence
    assert evidence["expected"] < 0.5 and evidence["by_chance_per_month"] < 0.01
    assert last.reason.startswith(
        f"{evidence['observed']} incidents of theft within {evidence['radius']:g} m"
    )
    assert (evidence["usual_hours"]["from"], evidence["usual_hours"]["to"]) == (20, 23)
    assert sum(point["observed"] for point in evidence["series"]) >= 6


def test_an_area_that_is_only_a_number_is_called_an_area(town):
    alerts = town.send(in_order(background(last=156), series(WEEK, area="17")))
    assert alerts[-1].title == "Emerging hotspot: theft in area 17"


def test_a_flare_up_is_seen_inside_a_large_chronic_hotspot(town):
    chronic = background(last=160, per_day=8, side=1500, seed=1, name="c")
    flare = series([150 + n / 7 for n in range(12)], east=300)
    alerts = town.send(in_order(background(last=160, per_day=20), chronic, flare))
    assert len({alert.id for alert in alerts}) == 1
    assert START + timedelta(150) < alerts[0].time < START + timedelta(151.5)
    assert abs(GEOD.inv(*HOME, alerts[0].lon, alerts[0].lat)[2] - 300) < 200


def test_severity_rises_with_a_large_flare_up_and_never_falls(town):
    alerts = town.send(in_order(background(last=175), series([150 + n / 2 for n in range(14)] + [162.0])))
    severities = [alert.severity for alert in alerts]
    turn = severities.index("critical")
    assert set(severities[:turn]) == {"warning"} and set(severities[turn:]) == {"critical"}


def test_a_cooled_place_is_raised_again_only_by_new_incidents(town):
    assert town.send(in_order(background(last=165), series(WEEK)))[-1].ended
    assert town.send(series([165.2], east=40, name="t")) == []
    (again,) = town.send(series([165.9], east=-50, name="u"))
    assert not again.ended and again.time == START + timedelta(165.9)


def test_a_quiet_feed_cools_by_the_wall_clock(town):
    wall = to_micros(START) + 156 * DAY
    raised = town.send(in_order(background(last=155), series(WEEK)), received=wall)[-1]
    assert town.process(Tick(wall + 6 * DAY)) == []
    town.restart()
    assert [(alert.id, alert.ended) for alert in town.process(Tick(wall + 8 * DAY))] == [(raised.id, True)]


def test_retractions_shrink_an_alert_and_then_withdraw_it(town):
    raised = town.send(in_order(background(last=156), series(WEEK)))[-1]
    town.restart()
    (smaller,) = town.send([Incident("s5", retracted=True)])
    assert smaller.id == raised.id and listed(smaller) == [name for name in listed(raised) if name != "s5"]
    ended = town.send([Incident(f"s{n}", retracted=True) for n in range(3)])[-1]
    assert (ended.id, ended.ended, ended.evidence["ended"]) == (raised.id, True, "withdrawn")


def test_reports_that_come_late_and_out_of_order_still_raise_it(town):
    town.send(background(last=158))
    assert {f"s{n}" for n in range(6)} <= set(listed(town.send(series(WEEK)[::-1])[-1]))


def test_a_flare_up_that_is_long_over_is_not_news(town):
    town.send(background(last=170))
    assert town.send(series(WEEK)) == []


def test_identified_offenders_give_a_reading_and_stay_out_of_the_alert(town):
    strangers = [
        replace(one, offenders=[{"id": f"x{n}", "age": 15 + n % 60, "hometown": f"town {n % 9}"}])
        for n, one in enumerate(background(last=156))
    ]
    before = town.send(in_order(strangers, series(WEEK)))[-1]
    after = town.send(series(WEEK, offenders=[{"id": "o-17", "age": 23, "hometown": "Camden"}]))[-1]
    assert before.evidence["homogeneity"]["eoc"] is None
    assert after.id == before.id and not after.ended and "(boost)" in after.reason
    assert after.evidence["homogeneity"]["coverage"] == 1
    assert not any(word in msgspec.json.encode(after) for word in (b"o-17", b"Camden"))


def test_usual_hours_are_local_and_spread_to_the_latest_time(town):
    east = timezone(timedelta(hours=2))
    nights = [
        replace(one, time=one.time.astimezone(east), time_end=one.time + timedelta(hours=4))
        for one in series([day + 21 / 24 for day in range(150, 156)])
    ]
    hours = town.send(in_order(background(last=156), nights))[-1].evidence["hours"]
    assert {hour: count for hour, count in enumerate(hours) if count} == dict.fromkeys([23, 0, 1, 2], 1.5)


def test_nothing_is_raised_until_the_baseline_is_long_enough_and_the_status_says_so(town):
    assert town.send(in_order(background(last=20), series([day - 137 for day in WEEK]))) == []
    assert not status(town)["baseline_ready"] and "--backfill" in status(town)["note"]
    assert (status(town)["baseline_days"], status(town)["categories_learning"]) == (19, 1)
    assert (
        town.send(
            [*background(first=-100, last=0, name="old"), incident("x", category="arson")], backfill=True
        )
        == []
    )
    assert status(town)["baseline_ready"] and status(town)["note"] is None
    assert (status(town)["categories_ready"], status(town)["categories_learning"]) == (1, 1)
