from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from alerts.flows.settings import ZoneSettings
from models.units import DAY, to_micros
from nearwatch.backtest.zones import ZONE_COLUMNS, backtest_zones, zone_rows
from tests.models.nearrepeat.cases import flat_table, philadelphia

# The best PAI that plain counts, smoothed or not, were known to reach.
BASELINES = {
    "Thefts": 19.2,
    "Theft from Vehicle": 6.2,
    "Burglary Residential": 6.8,
    "Robbery No Firearm": 9.5,
}
TEN_SQUARES = ZoneSettings(share=0.1, area=4)


def test_philadelphia_zones_beat_every_baseline(shared_data):
    zone = ZoneInfo("America/New_York")
    start = to_micros(datetime(2016, 7, 1, tzinfo=zone))
    results = backtest_zones(philadelphia(shared_data, *BASELINES), ZoneSettings(area=367), start, zone)
    gains = [scores.methods[0].pai / BASELINES[scores.category] for scores in results]
    assert min(gains) >= 1 and np.mean(gains) >= 1.1
    for scores in results:
        assert scores.days == 184
        assert scores.methods[0].hits >= max(method.hits for method in scores.methods[1:4])


def test_figures_follow_their_definitions():
    # Every day one incident at a known corner, and from day 30 another where none has ever been.
    days = np.arange(60)
    x = np.append(np.full(60, 100), 5000 + 3000 * days[:30])
    (scores,) = backtest_zones(flat_table(x, np.full(90, 100), np.append(days, days[30:])), TEN_SQUARES)
    assert (scores.days, scores.incidents, scores.share) == (30, 60, 0.1)
    assert {(m.hits, m.hit_rate, m.pai, m.pei) for m in scores.methods} == {(30, 0.5, 5, 0.5)}


@pytest.mark.parametrize(("delay", "hits"), [(0, 29), (10, 19)])
def test_an_incident_counts_only_once_it_is_reported(delay, hits):
    table = flat_table(np.repeat([100, 9100], 30), np.full(60, 100), np.arange(60))
    table.rows["reported"][30:] = table.time[30:] + delay * DAY
    (scores,) = backtest_zones(table, TEN_SQUARES)
    assert max(method.hits for method in scores.methods) == scores.methods[0].hits == hits


def test_later_days_do_not_change_the_hits_of_earlier_ones():
    rng = np.random.default_rng(0)
    x, y, days = *rng.normal(0, 500, (2, 900)), np.sort(rng.uniform(0, 90, 900))

    def hits(first, stop):
        kept = days < stop
        (scores,) = backtest_zones(flat_table(x[kept], y[kept], days[kept]), TEN_SQUARES, first * DAY)
        return np.array([method.hits for method in scores.methods])

    assert (hits(30, 58) + hits(58, 90)).tolist() == hits(30, 90).tolist()


def test_too_little_data_gives_a_note_in_place_of_scores():
    results = backtest_zones(flat_table([0, 0], [0, 0], [0, 1]))
    (row,) = zone_rows(results)
    assert "too little history" in row[ZONE_COLUMNS.index("Method")]
