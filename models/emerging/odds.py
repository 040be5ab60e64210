"""The evidence that a mark is part of a flare-up: a likelihood ratio, averaged over many possible flare-ups.

A flare-up adds some incidents, over a circle and a period and more of them towards its end, to what the
place's history and the city-wide level would give. That makes the other marks inside it likelier by

    exp(-extra) * product over marks of (1 + extra / (area * usual density at the mark * city-wide count))

so a mark where history is thin says much, and one at a busy address says little. By chance the ratio
averages 1 or less, for each flare-up and therefore for their mean.
"""

import math
from typing import Any

import numpy as np

from models.compiled import step
from models.emerging.baseline import HIDDEN, ONE, PRIOR, REACH, UNKNOWN, measure, squared_steps
from models.emerging.city import FEWEST, before
from models.emerging.lattice import METRES, Mark, cell_near, unpacked, whole
from models.emerging.shelves import HOUR, PLACE, SHADOW, WEIGHT, Pool, Slots, first_from, stretch
from models.geometry import Floats

RADII = (10.0, 20.0, 40.0)  # steps
PERIODS = (12, 72, 168, 336, 672)  # hours
EXTRAS = (1.5, 4.0, 10.0)  # incidents
DRIFT = 1.25  # a place may run at this multiple of its history before that is evidence of anything
FRONT = 0.4  # this share of the extra is split equally between the nested periods, and the rest is even
OFF_CENTRE = 0.6  # each circle is tried on the mark, and at six centres this many radii away
FEWEST_MARKS = 3
PROMISING = 0.5  # the off-centre circles are tried only if those on the mark average this ratio
AS_GOOD = 10  # a flare-up whose ratio is within this factor of the best fits about as well
WEEK, SURGE = 168, 1.5  # a week at more than this multiple of the usual level is a surge

SEARCH = 64  # steps: as far as any circle reaches
LONGEST = PERIODS[-1]
CROWD = 512  # of a cell's marks only this many, the newest, are looked at
LANES = 16  # periods times extras, rounded up so that they multiply as vectors

# What was found: the ratio, and the flare-up that gave most of it.
FINDING = np.dtype(
    [
        ("odds", "f8"),
        ("threshold", "f8"),
        ("usual", "f8"),  # the category's marks an hour
        ("row", "i8"),
        ("hour", "i8"),  # the last of its period
        ("hours", "i8"),
        ("radius", "f8"),  # metres
        ("x", "f8"),  # the centre
        ("y", "f8"),
        ("z", "f8"),
    ]
)

# Scratch space has a row for each of these, by neighbour. The last three hold the tables of one judgement.
X, Y, Z, AGE, RARITY, PERIOD, INSIDE, GAINS, RATIOS, MARKS = range(10)
SCRATCH = (10, 8 * CROWD + 8)
_EASTS = (0.0, *(OFF_CENTRE * math.cos(turn * math.pi / 3) for turn in range(6)))
_NORTHS = (0.0, *(OFF_CENTRE * math.sin(turn * math.pi / 3) for turn in range(6)))
CENTRES = len(_EASTS)
_PRIORS = tuple(math.exp(-extra) for extra in EXTRAS)


@step
def gather(pool: Pool, slots: Slots, mark: Mark, hour: int, lookback: int, near: Floats) -> int:
    """Put in `near` the other marks that count, up to an hour, and return their number."""
    count = 0
    for corner in range(8):
        key, x, y, z = cell_near(mark, whole(SEARCH), corner)
        if key == 0:
            continue
        start, stop = stretch(slots, key)
        stop = first_from(pool, start, stop, hour + 1)
        for position in range(stop - 1, max(start, stop - CROWD) - 1, -1):
            at = np.uint64(position)
            age, squared = hour - pool[HOUR, at], squared_steps(pool[PLACE, at], x, y, z)
            if age >= LONGEST:
                break
            # One that does not count is written and then written over: a branch would often be mistaken.
            counts = (squared <= SEARCH * SEARCH) & ((squared != 0) | (pool[HOUR, at] != mark.hour))
            east, north, up = unpacked(pool[PLACE, at])
            if pool[WEIGHT, at] == UNKNOWN and counts:
                other = Mark(mark.group, hour - age, mark.x + x + east, mark.y + y + north, mark.z + z + up)
                measure(pool, slots, other, position, lookback)
            i = np.uint64(count)
            near[X, i], near[Y, i], near[Z, i], near[AGE, i] = x + east, y + north, z + up, age
            near[RARITY, i] = ONE / (PRIOR + pool[WEIGHT, at])
            period = 0
            for hours in PERIODS:
                period += age >= hours
            near[PERIOD, i] = period
            count += counts & (pool[SHADOW, at] < HIDDEN)
    return count


@step
def _fill_gains(
    pool: Pool, city: tuple[int, int], mark: Mark, hour: int, lookback: int, usual: float, gains: Floats
) -> None:
    """For a mark of each period and each lane: its factor less 1, at a rarity of 1 in the widest circle."""
    for i in range((len(PERIODS) + 1) * LANES):
        gains[i] = 0.0
    total, oldest = before(pool, city, hour + 1), before(pool, city, hour - lookback)
    histories = gains[(len(PERIODS) + 1) * LANES :]  # the city's marks that each period's weights rest on
    later = total
    for period in range(len(PERIODS)):
        earlier = before(pool, city, hour + 1 - PERIODS[period])
        histories[period], later = (earlier + later) / 2 - oldest, earlier
        recent = total - earlier
        if hour - mark.hour >= PERIODS[period] or earlier - oldest < max(recent, FEWEST):
            continue
        # After an outage the recent count is short of the truth, so the usual level is a floor to it.
        expected = DRIFT * max(recent, usual * PERIODS[period])
        for extra in range(len(EXTRAS)):
            lane = period * len(EXTRAS) + extra
            gains[len(PERIODS) * LANES + lane] = _PRIORS[extra]
            for younger in range(period + 1):
                width = PERIODS[younger] - (PERIODS[younger - 1] if younger else 0)
                share = 1 - FRONT + FRONT * PERIODS[period] / ((period + 1) * width)  # averages 1 over time
                gains[younger * LANES + lane] = EXTRAS[extra] * share * histories[younger] / expected


@step
def _circle(near: Floats, count: int, circle: int, x: float, y: float, z: float, radius: float) -> float:
    """Fill in a circle's ratio and other marks for each lane, and return the sum of the ratios."""
    first, inside = np.uint64(circle * LANES), 0
    for index in range(count):
        i = np.uint64(index)
        near[INSIDE, np.uint64(inside)] = index
        inside += (near[X, i] - x) ** 2 + (near[Y, i] - y) ** 2 + (near[Z, i] - z) ** 2 <= radius * radius
    if inside + 1 < FEWEST_MARKS:
        for lane in range(LANES):
            near[RATIOS, first + np.uint64(lane)] = 0.0
        return 0.0
    gains, ratios, marks = near[GAINS], near[RATIOS, circle * LANES :], near[MARKS, circle * LANES :]
    for lane in range(LANES):
        ratios[lane], marks[lane] = gains[len(PERIODS) * LANES + lane], 0.0
    narrowing = (REACH / radius) ** 2
    for index in range(inside):
        i = np.uint64(near[INSIDE, np.uint64(index)])
        rarity, row = near[RARITY, i] * narrowing, np.uint64(near[PERIOD, i] * LANES)
        for lane in range(LANES):
            gain = gains[row + np.uint64(lane)]
            ratios[np.uint64(lane)] *= 1.0 + rarity * gain
            marks[np.uint64(lane)] += gain > 0
    total = 0.0
    for lane in range(LANES):
        ratios[lane] = min(ratios[lane], 1e100) if marks[lane] + 1 >= FEWEST_MARKS else 0.0
        total += ratios[lane]
    return total


@step
def _fullest(near: Floats) -> int:
    """Of the flare-ups that fit about as well as the best, the fullest, so that no mark is left untold."""
    ratios, marks, flares = near[RATIOS], near[MARKS], CENTRES * len(RADII) * LANES
    best = 0
    for flare in range(flares):
        if ratios[flare] > ratios[best]:
            best = flare
    # A longer period would gather the place's ordinary incidents, so it is not stretched past a week.
    enough, longest = ratios[best] / AS_GOOD, max(PERIODS[best % LANES // len(EXTRAS)], WEEK)
    for flare in range(flares):
        fits = ratios[flare] >= enough and PERIODS[flare % LANES // len(EXTRAS)] <= longest
        if fits and (marks[flare], ratios[flare]) > (marks[best], ratios[best]):
            best = flare
    return best


@step
def _towards(mark: Mark, flat: bool, centre: int) -> tuple[float, float, float]:
    """From a mark along the ground to one of the centres, in radii."""
    east, north = _EASTS[centre], _NORTHS[centre]
    ring = math.hypot(mark.x, mark.y)
    if flat or ring == 0:
        return east, north, 0.0
    x, y, out = mark.x / ring, mark.y / ring, math.hypot(ring, mark.z)
    rise = north * mark.z / out
    return -east * y - rise * x, east * x - rise * y, north * ring / out


@step
def weigh(
    pool: Pool,
    city: tuple[int, int],
    mark: Mark,
    hour: int,
    lookback: int,
    usual: float,
    flat: bool,
    near: Floats,
    count: int,
    finding: Any,
) -> None:
    """Weigh a mark and its gathered neighbours as of an hour. Keeps the result if it beats `finding`."""
    _fill_gains(pool, city, mark, hour, lookback, usual, near[GAINS])
    models = len(RADII) * len(PERIODS) * len(EXTRAS)
    total = 0.0
    for centre in range(CENTRES):
        if centre == 1 and total < PROMISING * models:
            return
        x, y, z = _towards(mark, flat, centre)
        for size, radius in enumerate(RADII):
            total += _circle(
                near, count, centre * len(RADII) + size, x * radius, y * radius, z * radius, radius
            )
    if total / (CENTRES * models) <= finding["odds"]:
        return
    circle, lane = divmod(_fullest(near), LANES)
    x, y, z = _towards(mark, flat, circle // len(RADII))
    radius = RADII[circle % len(RADII)] * METRES
    finding["x"], finding["y"] = mark.x * METRES + x * radius, mark.y * METRES + y * radius
    finding["z"] = mark.z * METRES + z * radius
    finding["odds"], finding["radius"] = total / (CENTRES * models), radius
    finding["hour"], finding["hours"] = hour, PERIODS[lane // len(EXTRAS)]
    # A city-wide surge gives chance more tries, so the budget counts them.
    week = before(pool, city, hour + 1) - before(pool, city, hour + 1 - WEEK)
    finding["usual"] = max(usual, week / (SURGE * WEEK))
