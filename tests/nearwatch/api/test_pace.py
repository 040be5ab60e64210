from hypothesis import given
from hypothesis import strategies as st

from nearwatch.api.pace import Pace


@given(st.lists(st.tuples(st.floats(0, 5), st.floats(0, 1)), min_size=1, max_size=80))
def test_work_that_waits_its_turn_keeps_to_its_share(jobs):
    now = busy = 0.0
    pace = Pace(share=0.1, burst=1, patience=20, clock=lambda: now)
    for idle, cost in jobs:
        now += idle
        now += pace.wait()
        assert busy <= 1 + 0.1 * now + 1e-9
        pace.resume()
        now += cost
        busy += cost
        pace.spend(cost)


def test_endless_demand_cannot_put_the_work_off_for_ever():
    now = 0
    pace = Pace(share=0.1, burst=1, patience=20, clock=lambda: now)
    pace.spend(5)
    while pace.wait() and now < 100:
        now += 1
        pace.spend(5)
    assert now == 20
