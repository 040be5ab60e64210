"""From a jurisdiction's false alerts a month to the odds that a flare-up must reach."""

from models.compiled import step
from models.emerging.city import level
from models.emerging.lattice import HOURS_A_DAY, city_key
from models.emerging.shelves import Pool, Slots, stretch

MONTH = 30.4375 * HOURS_A_DAY
RAREST = 30  # incidents a month. A rarer category is held to the threshold of one this common.

# The budget is cut into shares, and a category of 1,000 incidents a month has one. There are at least this
# many, so that in a feed of few categories each has the threshold that it would have alone.
SHARES = 5

# Odds that average 1 reach x in at most 1 of x marks. They overshoot, and several marks make one alert,
# so alerts come at least this many times more rarely still. Measured on simulated cities without flare-ups.
THINNING = 68.0


@step
def _shares(usual: float) -> float:
    """Eight times the incidents earn twice the share, so rare crimes are not drowned by common ones."""
    return (usual * MONTH / 1000) ** (1 / 3)


@step
def lowest_threshold(usual: float, false_alerts: float) -> float:
    """The odds that a category with this many marks an hour must reach, before `crowding`."""
    usual = max(usual, RAREST / MONTH)
    return usual * MONTH * SHARES / (THINNING * false_alerts * _shares(usual))


@step
def crowding(pool: Pool, slots: Slots, groups: int, hour: int, lookback: int) -> float:
    """By how much every threshold rises because many categories share the budget."""
    shares = 0  # in thousandths, as a sum of fractions would depend on the order of the categories
    for group in range(groups):
        shares += int(1000 * _shares(level(pool, stretch(slots, city_key(group)), hour, lookback)[2]))
    return max(shares / (1000 * SHARES), 1.0)


def by_chance(usual: float, odds: float) -> float:
    """How many times a month chance gives odds this high in a category with this many marks an hour."""
    return usual * MONTH / (THINNING * odds)
