import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from models.emerging.census import tail
from models.emerging.scan import Finding, FlareScan
from models.geometry import LocalPlane
from models.incidents import IncidentTable
from models.rolling import RollingWindow
from models.units import DAY, HOUR
from tests.models.emerging.plain import Plain
from tests.strategies import ORIGINS

EVERYTHING = 1e12  # a budget so large that any odds make a finding
NO_ROWS = np.zeros(0, int)


def history(seed, origin, lateness, churn, size=220):
    """A table of two categories around a few busy places, and its steps with late and withdrawn rows."""
    random = np.random.default_rng(seed)
    busy, spells = random.uniform(-900, 900, (5, 2)), np.sort(random.uniform(0, 100 * DAY, size // 4))
    spell = np.sort(random.integers(len(spells), size=size))
    middles = busy[spell % 5] + random.normal(0, 200, (len(spells), 2))[spell] * (spell[:, None] % 3 > 0)
    xy = middles + random.normal(size=(size, 2)) * random.choice([0, 12, 150], (size, 1))
    time = spells[spell] + random.uniform(0, 1, size) * random.choice([2 * HOUR, DAY], size)
    time = (time - random.exponential(lateness * DAY, size) - 50 * DAY).astype(int)  # on both sides of 1970
    table = IncidentTable.of(
        *LocalPlane(*origin).to_lon_lat(*xy.T), time, random.choice([*"aaab"], size).tolist()
    )
    current, removed = [], np.full(size, -1, np.int32)
    for row in range(size):
        if row > 30 and random.random() < churn:
            removed[row] = current.pop(-int(random.integers(1, 12)))
        current.append(row)
    return table, RollingWindow(90).advance(table.time, np.arange(size, dtype=np.int32), removed)


def current_after(changes, step):
    return np.setdiff1d(changes.added[: step + 1], changes.removed[: step + 1])


def plain_of(table, rows, row, days):
    own = rows[table.group[rows] == table.group[row]]
    return Plain(table.xyz[own], table.time[own], days)


histories = st.builds(
    history,
    st.integers(0, 2**32),
    st.sampled_from(ORIGINS),
    st.sampled_from([0, 1, 8]),
    st.sampled_from([0, 0.3]),
)


@settings(max_examples=12)
@given(histories, st.sampled_from([90, 365]))
def test_odds_equal_a_plain_computation_on_what_was_current(made, days):
    table, changes = made
    found = {step: finding.odds for step, finding in FlareScan(table, NO_ROWS, days, EVERYTHING).run(changes)}
    assert found
    for row in range(len(table)):
        rows = current_after(changes, row)
        # A row is judged unless its mark was there already, even if only through the row that it replaces.
        twins = np.union1d(rows, current_after(changes, row - 1)).astype(int)
        twins = twins[table.group[twins] == table.group[row]]
        own = Plain.mark(table.xyz[[row]], table.time[[row]])
        is_new = (Plain.mark(table.xyz[twins], table.time[twins]) == own).all(axis=1).sum() == 1
        if is_new:
            odds = plain_of(table, rows, row, days).odds(table.xyz[row], table.time[row], changes.now[row])
            assert found.get(row, 0.0) == pytest.approx(odds, rel=1e-9)
        else:
            assert row not in found


@settings(max_examples=40)
@given(histories, st.integers(40, 200))
def test_a_scan_built_from_the_table_goes_on_exactly_as_the_old_one(made, cut):
    table, changes = made

    def findings(scan, changes):
        for _, finding in scan.run(changes):
            yield finding, scan.census(int(table.group[finding.row]), finding)

    whole = list(findings(FlareScan(table, NO_ROWS, 90, EVERYTHING), changes))
    # Rows older than the history may be gone by then.
    rows = current_after(changes, cut - 1)
    rows = rows[table.time[rows] >= changes.now[cut - 1 :].min() - 90 * DAY]
    rest = changes._make(column[cut:] for column in changes)
    if set(rest.removed.tolist()) & set(current_after(changes, cut - 1).tolist()) <= set(rows.tolist()):
        rebuilt = list(findings(FlareScan(table, rows, 90, EVERYTHING), rest))
        assert rebuilt == [one for one in whole if one[0][3] >= cut]


def test_a_census_counts_the_circle_and_expects_its_share_of_the_city():
    random = np.random.default_rng(1)
    days = np.r_[np.linspace(0.01, 99.99, 1000), np.linspace(5, 95, 10), [99.2, 99.4, 99.6, 99.8, 99.995]]
    east = np.r_[random.uniform(3000, 9000, 1000), np.zeros(10), [110, 80, -110, -80, 0]]
    order = np.argsort(days)
    table = IncidentTable.of(
        *LocalPlane(10, 50).to_lon_lat(east[order], 0 * east), (days[order] * DAY).astype(int)
    )
    scan = FlareScan(table, np.arange(len(table)), 365, 3.0)
    finding = Finding(0.0, 0.0, 0.0, 0, 100 * 24 - 1, 72, 125.0, *table.xyz[-1].tolist())
    census = scan.census(0, finding)
    recent = (days >= 97).sum()
    assert census.events == 5 and census.observed_series[:5] == [5, 0, 0, 0, 1]
    assert census.expected == pytest.approx(10.5 * recent / (len(days) - recent), rel=0.02)


@given(st.integers(0, 300), st.floats(0.001, 200), st.floats(1.001, 30))
def test_the_tail_is_that_of_a_negative_binomial(count, mean, spread):
    expected = stats.nbinom.sf(count - 1, mean / (spread - 1), 1 / spread)
    assert tail(count, mean, spread) == pytest.approx(expected, abs=1e-9)
