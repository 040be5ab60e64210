import msgspec
import pytest
import shapely

from tests.alerts.flows.town import EAST, HERE, city
from tests.nearwatch.api.serving import serving


@pytest.fixture(scope="module")
def operator(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("flows"), {"hotspots.span": 0.5}) as api:
        api.send(msgspec.to_builtins(city(days=70)))
        api.send([{"id": "t", "time": "2024-03-01T00:00:00Z", "lon": -75, "lat": 40, "category": "Theft"}])
        yield api.client("operator")


def test_flows_have_current_counts_and_the_last_verdicts(operator):
    flows = operator.get("/api/flows").json()
    route, *others = flows["routes"]
    assert (route["count"], route["confidence"], route["support"], route["significant"]) == (
        12,
        1,
        500_000,
        True,
    )
    assert route["from"][0] < route["to"][0]
    assert others and all(0 < other["p"] <= other["q"] and not other["significant"] for other in others)
    assert [(cell["role"], cell["out"], cell["in"]) for cell in flows["cells"][:2]] == [
        ("source", 12, 0),
        ("sink", 0, 12),
    ]
    assert flows["as_of"] == {"default": "2024-03-04T00:00:00Z"}


def test_significant_flows_as_geojson(operator):
    features = operator.get("/api/flows?format=geojson&significant=true").json()["features"]
    source, sink, route = (shapely.geometry.shape(feature["geometry"]) for feature in features)
    assert source.contains(shapely.Point(HERE)) and sink.contains(shapely.Point(EAST))
    assert route.intersects(source) and route.intersects(sink)


@pytest.mark.parametrize(
    ("query", "routes"), [("limit=2", 2), ("category=theft", 0), ("category=x", 0), ("side=9", 0)]
)
def test_filters(operator, query, routes):
    assert len(operator.get(f"/api/flows?{query}").json()["routes"]) == routes


def test_the_past_is_not_judged_by_a_later_refresh(operator):
    flows = operator.get("/api/flows?at=2024-01-12T00:00:00Z").json()
    assert (flows["routes"][0]["count"], flows["routes"][0]["significant"]) == (2, False)
    assert flows["as_of"] == {"default": None} and "not been tested" in flows["notes"][0]


def test_zones_are_ranked_within_the_budget(operator):
    zones = operator.get("/api/zones?share=0.01").json()
    robbery, theft = zones["categories"]
    assert [f["properties"]["rank"] for f in zones["features"]] == list(range(1, robbery["zones"] + 1))
    assert robbery["zones"] == int(0.01 * robbery["area_km2"] / 0.04)
    assert "too little history" in theft["note"]
    assert not operator.get("/api/zones?category=theft").json()["features"]


def test_an_empty_deployment_has_empty_maps(api):
    operator = api.client("operator")
    assert operator.get("/api/flows").json()["routes"] == operator.get("/api/zones").json()["features"] == []


def test_other_jurisdictions_are_closed(api):
    api.send(msgspec.to_builtins(city(days=30)))
    outsider = api.client("operator", jurisdictions=["elsewhere"])
    assert outsider.get("/api/flows").json()["routes"] == outsider.get("/api/zones").json()["features"] == []
    assert outsider.get("/api/zones?jurisdiction=default").status_code == 403
