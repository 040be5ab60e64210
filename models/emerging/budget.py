"""From false alerts a month to the odds that a flare-up must reach."""

from models.compiled import step
from models.emerging.city import level
from models.emerging.lattice import HOURS_A_DAY, city_key
from models.emerging.shelves import Pool, Slots, stretch

MONTH = 30.4375 * HOURS_A_DAY
SHARES = 6  # no category gets more than one part in this many
FULL_SHARE = 30  # incidents a month. A rarer category gets less of a share, in proportion.

# Odds that average 1 reach x in at most 1 of x marks. They overshoot, and several marks make one alert,
# so alerts come about this many times more rarely still. Measured on simulated cities without flare-ups.
THINNING = 200.0


@step
def lowest_threshold(usual: float, false_alerts: float) -> float:
    """The odds that a category with this many marks an hour must reach, if it has the largest share."""
    return max(usual * MONTH, FULL_SHARE) * SHARES / (THINNING * false_alerts)


@step
def crowding(pool: Pool, slots: Slots, groups: int, hour: int, lookback: int) -> float:
    """By how much every threshold rises because many categories share the budget."""
    shares = 0  # in thousandths, as a sum of fractions would depend on the order of the categories
    for group in range(groups):
        usual = level(pool, stretch(slots, city_key(group)), hour, lookback)[2]
        shares += int(1000 * min(usual * MONTH / FULL_SHARE, 1.0))
    return max(shares / (1000 * SHARES), 1.0)


def by_chance(usual: float, odds: float) -> float:
    """How many times a month chance gives odds this high in a category with this many marks an hour."""
    return max(usual * MONTH, FULL_SHARE) / (THINNING * odds)
