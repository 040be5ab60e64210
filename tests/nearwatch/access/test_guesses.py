from hypothesis import given
from hypothesis import strategies as st

from nearwatch.access.guesses import Guesses
from nearwatch.access.throttle import Throttle


@given(st.lists(st.integers(0, 12), max_size=60), st.integers(1, 5))
def test_a_throttle_equals_a_bucket_that_counts_its_tokens(gaps, burst):
    now, tokens = 0, burst
    throttle = Throttle(rate=0.25, burst=burst, clock=lambda: now)
    for gap in gaps:
        now += gap
        tokens = min(burst, tokens + gap / 4)
        assert throttle.take("key") == max(0, 1 - tokens) * 4
        tokens -= tokens >= 1


def test_guessing_from_one_address_does_not_lock_the_user_out_at_another():
    guesses = Guesses(lambda: 0)
    assert [guesses.begin("Ann" if n % 2 else "ann ", "far") for n in range(200)].count(0) == 5
    assert guesses.begin("ann", "desk") == 0


def test_changing_names_or_addresses_does_not_give_endless_guesses():
    guesses = Guesses(lambda: 0)
    assert [guesses.begin(f"user{n}", "far") for n in range(500)].count(0) == 100
    assert [guesses.begin("ann", f"address{n}") for n in range(500)].count(0) == 50


def test_a_whole_shift_signs_in_from_one_address():
    guesses = Guesses(lambda: 0)
    for n in range(500):
        assert guesses.begin(f"user{n % 7}", "room") == 0
        guesses.forgive(f"user{n % 7}", "room")
