import csv
import io
from datetime import timedelta

import msgspec
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN

from models.geometry import on_earth
from nearwatch.simulator.city import City
from tests.nearwatch.api.serving import START, incident, serving

OFFENDER = {"id": "o17-secret", "age": 23, "hometown": "Camden"}
FORMULA = '=HYPERLINK("http://x")'


def three(name, hours=0, east=0, **fields):
    return [incident(f"{name}{n}", hours + n, east + 10 * n, **fields) for n in range(3)]


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    overrides = {"categories.groups": {"vehicle": ["car theft", "bike theft"]}}
    with serving(tmp_path_factory.mktemp("data"), overrides) as api:
        api.send(three("old", area="east", offenders=[OFFENDER], attributes={"victim": "v-secret"}))
        api.send(three("car", 24 * 30, 5000, category="Car theft", area="west"))
        api.send([incident("24/7 é", 24 * 30, 9000, category=FORMULA)])
        api.send(three("old", jurisdiction="south-side/2"))
        yield api


def ids(client, **query):
    return sorted(feature["id"] for feature in client.get("/api/hotspots", params=query).json()["features"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, ["default-1", "default-2", "south-side/2-1"]),
        ({"jurisdiction": "default"}, ["default-1", "default-2"]),
        ({"jurisdiction": "default", "active": True}, ["default-2"]),
        ({"jurisdiction": "default", "days": 7}, ["default-2"]),
        ({"category": " CAR THEFT"}, ["default-2"]),
        ({"category": "vehicle"}, ["default-2"]),
        ({"area": ["east", "west"], "category": "burglary"}, ["default-1"]),
        ({"category": "arson"}, []),
        ({"jurisdiction": "nowhere"}, []),
    ],
)
def test_filters(city, query, expected):
    assert ids(city.client("operator"), **query) == expected


def test_a_shared_copy_never_crosses_jurisdictions(city):
    south = city.client("operator", jurisdictions=["south-side/2"])
    for path in (
        "hotspots",
        "incidents",
        "summary",
        "status",
        "export/incidents.csv",
        "export/hotspots.geojson",
    ):
        assert "default" in city.client("operator").get(f"/api/{path}").text
        answer = south.get(f"/api/{path}", params={"cached": True})
        assert (answer.status_code, "default" in answer.text) == (200, False)
        assert south.get(f"/api/{path}", params={"jurisdiction": "default"}).status_code == 403
    paths = ["hotspots/default-1", "hotspots/south-side/2-1", "incidents/car0", "incidents/old0"]
    assert [south.get(f"/api/{path}").status_code for path in paths] == [403, 200, 404, 200]


def test_offenders_reach_only_roles_that_see_them_and_each_sight_is_audited(city):
    analyst, officer = city.client("analyst", name="sees"), city.client("officer")
    personal = ["hotspots?offenders=true", "hotspots/default-1", "incidents/old0?jurisdiction=default"]
    exports = [f"export/{what}.{form}" for what in ("hotspots", "incidents") for form in ("csv", "geojson")]
    for path in [*personal, *exports, "hotspots", "incidents", "summary", "status"]:
        assert ("secret" in analyst.get(f"/api/{path}").text) == (path in personal)
        assert "secret" not in officer.get(f"/api/{path}").text
    seen = city.client("admin").get("/api/audit?user=sees&action=offenders").json()["entries"]
    assert {entry["target"] for entry in seen} == {None, "default-1", "old0"}


def test_an_incident_is_found_by_any_id_and_an_ambiguous_one_says_so(city):
    operator = city.client("operator")
    assert operator.get("/api/incidents/24%2F7%20%C3%A9").json()["role"] == "noise"
    assert "jurisdiction" in operator.get("/api/incidents/old0").json()["detail"]
    for missing in ("default-99", "default-x", "default-" + "9" * 5000, "nowhere-1", "-"):
        assert operator.get(f"/api/hotspots/{missing}").status_code == 404


def test_a_formula_in_an_export_stays_text(city):
    answer = city.client("analyst").get("/api/export/incidents.csv?jurisdiction=default&days=1")
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig")))}
    assert (rows["24/7 é"]["category"], rows["car0"]["hotspot"]) == ("'" + FORMULA, "default-2")
    assert float(rows["car0"]["lon"]) == incident("", east=5000)["lon"]


def test_the_summary_frames_the_map(city):
    (summary,) = city.client("operator").get("/api/summary?jurisdiction=default").json()["jurisdictions"]
    assert summary["bounds"] == [-75.16, 39.95, incident("", east=9000)["lon"], 39.95]
    assert (summary["areas"], summary["categories"]["vehicle"]["active"]) == (["east", "west"], 1)


@pytest.mark.parametrize("at", [None, "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00"])
def test_an_empty_window_and_a_time_far_off_are_answered(api, at):
    operator = api.client("operator")
    api.send([{"id": "gone", "retracted": True, "jurisdiction": "empty"}, incident("one")])
    for path in ("hotspots", "incidents", "summary", "export/hotspots.csv", "export/incidents.csv"):
        assert operator.get(f"/api/{path}", params={"at": at} if at else {}).status_code == 200


def test_a_read_sees_every_write_before_it_and_a_merged_id_leads_on(api):
    operator = api.client("operator")
    api.send(three("a") + three("b", east=900))
    assert ids(operator) == ["default-1", "default-2"]
    api.send([incident("bridge", east=460)])
    assert ids(operator) == ["default-1"]
    merged = operator.get("/api/hotspots/default-2").json()
    assert (merged["id"], len(merged["incidents"])) == ("default-1", 7)


def test_the_map_now_and_in_the_past_equals_dbscan(tmp_path):
    random = np.random.default_rng(1)
    hours, east = np.sort(random.uniform(0, 24 * 80, 400)).round(), random.uniform(0, 12_000, 400)
    events = [incident(str(n), hours[n], east[n]) for n in range(400)]
    xyz = on_earth([e["lon"] for e in events], [39.95] * 400)
    near = (cdist(xyz, xyz) <= 500) & (abs(hours[:, None] - hours) <= 24 * 7)
    with serving(tmp_path, {"hotspots.window": 30}) as api:
        api.send(events)
        analyst = api.client("analyst")
        for until in (hours[-1], 24 * 70, 24 * 33.25, 24 * 3):
            query = {} if until == hours[-1] else {"at": (START + timedelta(hours=until)).isoformat()}
            rows = np.flatnonzero((hours <= until) & ((hours + 12) // 24 >= (until + 12) // 24 - 30))
            oracle = DBSCAN(0.5, min_samples=3, metric="precomputed").fit(~near[np.ix_(rows, rows)])
            (shown,) = analyst.get("/api/incidents", params=query).json()["jurisdictions"]
            assert shown["id"] == list(map(str, rows))
            assert shown["time"] == (START.timestamp() + hours[rows] * 3600).tolist()
            numbers, cores = np.array(shown["hotspot"]), oracle.core_sample_indices_
            assert ((numbers == 0) == (oracle.labels_ < 0)).all()
            pairs = set(zip(numbers[cores], oracle.labels_[cores], strict=True))
            assert len(pairs) == len(set(numbers[cores])) == oracle.labels_.max() + 1
            assert ids(analyst, **query) == sorted(f"default-{number}" for number, _ in pairs)


def test_active_hotspots_are_described_alike_with_or_without_the_ended(tmp_path):
    with serving(tmp_path, {"hotspots.category.theft.span": 14}) as api:
        api.send(msgspec.to_builtins(City(days=60, per_day=25).incidents()), backfill=True)
        analyst = api.client("analyst")
        alone = analyst.get("/api/hotspots?active=true&cached=true").json()["features"]
        ended = max(set(range(1, 20)) - {int(f["id"].rpartition("-")[2]) for f in alone})
        found = analyst.get(f"/api/hotspots/default-{ended}?cached=true").json()
        every = analyst.get("/api/hotspots?cached=true").json()["features"]
    assert alone == [feature for feature in every if feature["properties"]["active"]]
    assert any(feature["properties"]["reading_p"] for feature in alone) and len(alone) < len(every)
    assert found["properties"]["state"] == "ended"
