import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.emerging.hours import by_hour, usual_hours
from models.units import MINUTE


@given(st.lists(st.tuples(st.integers(-5000, 5000), st.integers(0, 4000)), min_size=1, max_size=8))
def test_each_incident_is_spread_over_its_minutes(spans):
    expected = np.zeros(24)
    for start, length in spans:
        minutes = np.arange(start, start + max(length, 1))
        expected += np.bincount(minutes // 60 % 24, minlength=24) / len(minutes)
    assert by_hour(*(np.array(spans).T * MINUTE)) == pytest.approx(expected)


def test_incidents_round_the_clock_or_too_few_have_no_usual_hours():
    assert usual_hours(np.ones(24))[2] == 0
    assert usual_hours(np.bincount([3, 3], minlength=24).astype(float))[2] == 0
