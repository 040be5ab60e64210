import json

import numpy as np
import pytest
from pyproj import Transformer

from models.errors import InputError
from tests.streams.files.samples import read, refusals

LON, LAT = -87.644725, 41.689551
FEET = Transformer.from_crs("EPSG:4326", "EPSG:3435", always_xy=True).transform(LON, LAT)


def dated(header, *rows):
    return f"date,{header}\n" + "".join(f"2024-03-01,{row}\n" for row in rows)


def geojson(coordinates, **members):
    feature = {"type": "Feature", "id": 7, "properties": {"date": "2024-03-01", "lon": -88, "lat": 42}}
    feature["geometry"] = {"type": "Point", "coordinates": coordinates}
    return json.dumps({"type": "FeatureCollection", "features": [feature], **members})


@pytest.mark.parametrize(
    ("content", "crs"),
    [
        (dated("X,Y,Latitude,Longitude", f"1172495,1834296,{LAT},{LON}"), None),
        (dated("point_x,point_y", f"{LON},{LAT}"), None),
        (dated("point_x,point_y", f"{LON},{LAT}"), "EPSG:3435"),
        (dated("lng,lat", f"{-LON}° W,{LAT}° N"), None),
        (dated("Location", f'"({LAT}, {LON})"'), None),
        (dated("geometry", f"POINT ({LON} {LAT})"), None),
        (dated("x,y", '"{:,.4f}","{:,.4f}"'.format(*FEET)), "EPSG:3435"),
        (geojson([LON, LAT, 180]), None),
        (geojson(FEET, crs={"properties": {"name": "urn:ogc:def:crs:EPSG::3435"}}), None),
    ],
)
def test_the_ways_a_place_is_given(tmp_path, content, crs):
    (incident,) = read(tmp_path, content, crs=crs).incidents
    assert (incident.lon, incident.lat) == pytest.approx((LON, LAT), abs=1e-8)


@pytest.mark.parametrize(("crs", "unit"), [("EPSG:26971", 1), ("EPSG:3435", 1200 / 3937)])
def test_the_space_gives_back_the_files_own_coordinates(tmp_path, crs, unit):
    points = (np.random.default_rng(0).uniform(0, 9000, (50, 2)) + np.array([350_000, 578_000])) / unit
    rows = [f"{n:02},{x!r},{y!r}" for n, (x, y) in enumerate(points.tolist())]
    reading = read(tmp_path, dated("id,x,y", *rows), crs=crs)
    xyz = reading.space(*np.array([(incident.lon, incident.lat) for incident in reading.incidents]).T)
    np.testing.assert_allclose(xyz[:, :2], points * unit, rtol=0, atol=0 if unit == 1 else 1e-9)
    assert not xyz[:, 2].any()
    np.testing.assert_allclose(
        reading.space(np.array([LON]), np.array([LAT]))[0, :2], np.array(FEET) * 1200 / 3937, atol=0.01
    )


@pytest.mark.parametrize(
    ("content", "crs", "cause"),
    [
        (dated("x,y", "350353,578924"), None, "projected coordinates.*--crs"),
        (dated("lon,lat", "39.95,-75.16"), None, "swapped"),
        (dated("lon,lat", "34.05,-118.24"), None, "swapped"),
        (dated("x,y", "1172495,1834296"), "EPSG:26971", "metres or feet"),
        (dated("x,y", "1,2"), "EPSG:0", "unknown coordinate system"),
        (dated("lon,note", "1,x"), None, "no column for `lat`"),
        (dated("lon,lat,lat", "1,2,3"), None, "two columns are 'lat'"),
    ],
)
def test_doubtful_places_are_refused_with_the_cause(tmp_path, content, crs, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content, crs=crs)


def test_naming_the_columns_settles_a_doubt(tmp_path):
    (incident,) = read(
        tmp_path, dated("lon,lat", "39.95,-75.16"), columns={"lon": "LAT", "lat": "lon"}
    ).incidents
    assert (incident.lon, incident.lat) == (-75.16, 39.95)


@pytest.mark.parametrize(("good", "crs"), [("-75.1,39.9", None), ("350353,578924", "EPSG:26971")])
def test_a_bad_place_costs_one_row(tmp_path, good, crs):
    reading = read(tmp_path, dated("x,y", good, "0,0", ",", "near,1", "NaN,1", good), crs=crs)
    reasons = ["bad_coordinates", "missing_field", "wrong_type", "missing_field"]
    assert refusals(reading) == [(f"a.csv:{line}", reason) for line, reason in enumerate(reasons, 3)]
    assert len(reading.incidents) == 2


def test_a_plane_that_stretches_the_ground_is_pointed_out(tmp_path):
    assert "measures 1.34" in read(tmp_path, dated("lon,lat", f"{LON},{LAT}"), crs="EPSG:3857").notes[-1]
