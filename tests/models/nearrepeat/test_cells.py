import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Transformer

from models.geometry import on_earth
from models.incidents import IncidentTable
from models.nearrepeat.cells import CellGrid
from tests.models.nearrepeat.cases import GEOD, plane

EARTH = IncidentTable()


@given(st.floats(-180, 180), st.floats(-85, 85), st.sampled_from([10, 200, 500, 2000]))
def test_anywhere_a_point_lies_in_a_square_of_the_right_size(lon, lat, side):
    grid = CellGrid(EARTH, side)
    ring = grid.outlines(grid.keys(on_earth([lon], [lat])))[0]
    assert GEOD.line_lengths(*ring.T) == pytest.approx([side] * 4, rel=0.013)
    cell = shapely.Polygon(ring).buffer(1e-6)
    assert any(cell.contains(shapely.Point(lon + turn, lat)) for turn in (-360, 0, 360))


@pytest.mark.parametrize("lat", [-90, -89.999, 89.9999, 90])
def test_the_poles_have_cells_too(lat):
    grid, lons = CellGrid(EARTH, 500), np.array([-180, 0, 77.0])
    centres = grid.points(grid.keys(on_earth(lons, [lat] * 3)))
    assert (GEOD.inv(lons, [lat] * 3, *centres.T)[2] < 500).all()


def test_cells_meet_at_the_date_line():
    grid = CellGrid(EARTH, 500)
    centres = grid.points(grid.keys(on_earth([179.9999, -179.9999], [-16.8, -16.8])))
    assert GEOD.inv(*centres[0], *centres[1])[2] == pytest.approx(500, rel=0.011)


def test_in_a_projection_cells_follow_its_axes():
    to_plane = Transformer.from_crs(4326, 26971, always_xy=True)
    table = IncidentTable.of(
        [-87.6, -87.9], [41.8, 42.0], [0, 0], space=lambda *at: plane(*to_plane.transform(*at))
    )
    grid = CellGrid(table, 250)
    centres = np.column_stack(to_plane.transform(*grid.points(grid.keys(table.xyz)).T))
    assert centres == pytest.approx(table.xyz[:, :2] // 250 * 250 + 125, abs=1e-3)
