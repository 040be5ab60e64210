import numpy as np
import pytest
import shapely

from models.errors import InputError
from models.incidents import IncidentTable
from models.nearrepeat.forecast import Forecaster
from models.nearrepeat.surfaces import LIFETIMES, RADII
from models.nearrepeat.zones import Territory
from models.units import DAY
from tests.models.nearrepeat.cases import GEOD, flat_table


def town(seed, boost):
    """Even risk over 6 km, but for one chronic corner. With `boost`, an incident sets off others nearby."""
    rng = np.random.default_rng(seed)
    points = np.column_stack([rng.uniform(0, 6000, (900, 2)), rng.uniform(0, 300, 900)])
    points[:100, :2] = 1010, 2020
    parents = points[100:][rng.integers(800, size=800 * boost)]
    followers = parents + np.column_stack(
        [rng.normal(0, 60, (len(parents), 2)), rng.uniform(1, 5, len(parents))]
    )
    return np.vstack([points, followers]).T


@pytest.mark.parametrize("days", [100, 6000])
def test_surfaces_equal_their_definition(days):
    rng = np.random.default_rng(0)
    xy, day = rng.uniform(-5, 5, (300, 2)), rng.integers(days, size=300)
    forecaster = Forecaster(xy, day, day, 100)
    forecaster.advance(days)
    squared = ((np.floor(xy)[:, None] + 0.5 - xy) ** 2).sum(axis=2)
    for size, radius in enumerate(RADII):
        for life, lifetime in enumerate(LIFETIMES):
            weights = np.exp((day - days) / lifetime)
            expected = (
                (1 - squared / radius**2).clip(0) ** 2 @ weights / weights.sum() * 3 / np.pi / radius**2
            )
            actual = forecaster.smooth[size, life, forecaster.cell] / forecaster.counts[life].sum()
            assert actual == pytest.approx(expected)


def test_each_square_is_the_best_that_is_left():
    rng = np.random.default_rng(0)
    xy, day = rng.uniform(0, 8, (400, 2)), np.zeros(400, int)
    forecaster = Forecaster(xy, day, day, 64)
    forecaster.advance(1)
    counts_alone = np.zeros_like(forecaster.mixture)
    counts_alone[0, 0] = 1
    squares = forecaster.squares(20, counts_alone)
    corners = np.stack(np.meshgrid(*[np.arange(-1, 8, 0.25)] * 2), axis=-1).reshape(-1, 2)
    held = ((xy >= corners[:, None]) & (xy < corners[:, None] + 1)).all(axis=2).mean(axis=1)
    for corner, share in zip(squares.corners, squares.shares, strict=True):
        assert held[(corners == corner).all(axis=1)] == pytest.approx(held.max()) == share
        held[(abs(corners - corner) < 1).all(axis=1)] = 0
    assert squares.taken[forecaster.cell, forecaster.part].mean() == pytest.approx(squares.shares.sum())


def test_near_repeats_get_weight_only_where_the_data_has_them():
    calm, boosted = (Territory(flat_table(*town(0, boost)), 0.02, 200, 36).zones(0) for boost in (0, 1))
    assert calm.near_repeat_weight < 0.1 < 0.3 < boosted.near_repeat_weight
    assert shapely.Polygon(calm.outlines[0]).contains(shapely.Point(1010, 2020))


@pytest.mark.parametrize("centre", [(-75.16, 39.95), (179.97, -16.8), (15.6, 78.2)])
def test_zones_spend_the_budget_anywhere_on_earth(centre):
    x, y, days = town(0, 1)
    start = np.tile(centre, (len(x), 1)).T
    lon, lat, _ = GEOD.fwd(*start, np.degrees(np.arctan2(x, y)), np.hypot(x, y))
    lon[-1], lat[-1] = -centre[0] / 2, -centre[1]  # geocoded to another continent
    zones = Territory(IncidentTable.of(lon, lat, days * DAY), 0.02, 200, 36).zones(0)
    areas = [GEOD.polygon_area_perimeter(*ring.T)[0] for ring in zones.outlines]
    assert areas == pytest.approx([200**2] * 18, rel=1e-3)
    assert min(GEOD.inv(*ring[0], lon[0], lat[0])[2] for ring in zones.outlines) < 283


def test_the_area_is_estimated_from_where_incidents_have_been():
    assert Territory(flat_table(*town(0, 0)), 0.02, 200).area == 36


def test_too_little_history_is_explained():
    with pytest.raises(InputError, match=r"too little history.*3 on 2"):
        Territory(flat_table([0, 1, 2], [0, 0, 0], [0, 1, 1]), 0.02, 200).zones(0)


def test_squares_far_too_small_for_the_territory_are_refused():
    table = flat_table(*np.random.default_rng(0).uniform(0, 1e6, (2, 6000)), np.arange(6000))
    with pytest.raises(InputError, match="choose larger"):
        Territory(table, 0.02, 200).zones(0)
