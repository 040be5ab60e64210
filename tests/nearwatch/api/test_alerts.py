"""The alert routes of a running server."""

from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest

from tests.alerts.delivery.receivers import webhook
from tests.nearwatch.api.serving import incident, serving
from tests.services import until
from tests.streams.alerting.timeline import PRIVATE, START, commit_alerts, person, place

UNIT = f"{PRIVATE}-unit-7"


def ids(client, **query):
    answer = client.get("/api/alerts", params=query)
    assert answer.status_code == 200, answer.text
    return [alert["id"] for alert in answer.json()["alerts"]]


def test_an_alert_is_there_when_the_post_that_caused_it_returns_and_reaches_a_webhook(tmp_path):
    with webhook() as hook:
        settings = {"alerting.receivers.ops": {"type": "webhook", "url": hook.url}}
        with serving(tmp_path, settings) as api:
            operator = api.client("operator")
            api.send([incident(f"i{n}", n, 40 * n, offenders=[{"id": f"{PRIVATE}-o1"}]) for n in range(3)])
            (alert,) = operator.get("/api/alerts", params={"kind": "offender_series"}).json()["alerts"]
            alone = operator.get(f"/api/alerts/{alert['id']}").json()
            assert alone["personal"]["search_area"]["features"]
            until(lambda: hook.requests)
            until(
                lambda: 'delivery_latency_seconds_count{receiver="ops"} 1.0' in operator.get("/metrics").text
            )
    spec = {
        "id",
        "kind",
        "severity",
        "time",
        "jurisdiction",
        "title",
        "reason",
        "evidence",
        "category",
        "lon",
        "lat",
    }
    assert {name: alert[name] for name in spec}.items() <= hook.requests[0].json["data"].items()
    assert (alert["state"], [step["action"] for step in alert["history"]]) == ("open", ["raised"])
    assert PRIVATE in str(alert["personal"]) and PRIVATE.encode() not in hook.requests[0].body
    assert hook.requests[0].json["data"]["link"] == f"{api.url}/#/alerts/{alert['id']}"


def test_filters_and_pages(api):
    commit_alerts(
        api.service.store,
        place("info", "info", category="Theft"),
        place("new", time=START + timedelta(days=1), hotspot="default-2"),
        place("old", area="Docks"),
        place("worst", "critical", jurisdiction="north", kind="hotspot_threshold"),
        place("over"),
        place("over", ended=True),
    )
    operator = api.client("operator")
    assert ids(operator) == ["worst", "new", "old", "info", "over"]
    assert ids(operator, state="resolved") == ["over"]
    assert ids(operator, severity=["info", "critical"]) == ["worst", "info"]
    assert ids(operator, category="theft ") == ["info"]
    assert ids(operator, area="docks") == ["old"]
    assert ids(operator, hotspot="default-2") == ids(operator, since="2026-03-02T00:00:00Z") == ["new"]
    assert ids(operator, kind="hotspot_threshold") == ids(operator, jurisdiction="north") == ["worst"]
    north = api.client("operator", jurisdictions=["north"])
    assert ids(north) == ["worst"]
    assert north.get("/api/alerts", params={"jurisdiction": "default"}).status_code == 403

    first = operator.get("/api/alerts", params={"limit": 3}).json()
    assert first["counts"] == {"open": 4, "acknowledged": 0, "shelved": 0, "resolved": 1}
    commit_alerts(api.service.store, place("meanwhile", "critical"))
    second = operator.get("/api/alerts", params={"limit": 2, "after": first["next"]}).json()
    assert ([alert["id"] for alert in second["alerts"]], second["next"]) == (["info", "over"], None)
    for query in (
        {"after": "é"},
        {"after": "W10="},
        {"state": "shut"},
        {"limit": 0},
        {"since": "2026-03-02T00:00"},
    ):
        assert operator.get("/api/alerts", params=query).status_code in (400, 422)


def test_an_alerts_whole_life(api):
    commit_alerts(api.service.store, place())
    one, two = api.client("operator", name="desk-1"), api.browser("operator", name="desk-2")
    assert one.post("/api/alerts/a/acknowledge").json()["state"] == "acknowledged"
    late = two.post("/api/alerts/a/acknowledge", json={})
    assert (late.status_code, late.json()["detail"]) == (409, "the alert is already acknowledged by desk-1")
    two.post("/api/alerts/a/note", json={"note": "<script>"})
    shelved = two.post("/api/alerts/a/shelve", json={"minutes": 90, "note": "Next shift"}).json()
    assert abs(
        datetime.fromisoformat(shelved["shelved_until"]) - datetime.now(UTC) - timedelta(minutes=90)
    ) < timedelta(minutes=10)
    one.post("/api/alerts/a/reopen")
    one.post("/api/alerts/a/resolve", json={"outcome": "actioned", "note": "Patrols added"})
    alert = one.get("/api/alerts/a").json()
    assert (alert["state"], alert["outcome"], alert["handler"]) == ("resolved", "actioned", "desk-1")
    assert [(step["action"], step["by"], step["note"]) for step in alert["history"][1:]] == [
        ("acknowledged", "desk-1", ""),
        ("noted", "desk-2", "<script>"),
        ("shelved", "desk-2", "Next shift"),
        ("reopened", "desk-1", ""),
        ("resolved", "desk-1", "Patrols added"),
    ]
    cap = one.get("/api/alerts/a/cap")
    assert cap.headers["Content-Type"] == "application/cap+xml"
    assert ElementTree.fromstring(cap.content).findtext("{*}msgType") == "Cancel"


def test_bad_requests_are_refused(api):
    commit_alerts(api.service.store, place())
    operator = api.client("operator")
    for path, body, status in [
        ("alerts/a/shelve", {}, 400),
        ("alerts/a/shelve", {"minutes": 5, "until": "2030-01-01T00:00:00Z"}, 400),
        ("alerts/a/shelve", {"until": "0001-01-01T00:00:00+14:00"}, 400),
        ("alerts/a/shelve", {"until": "2030-01-01T00:00:00"}, 422),
        ("alerts/a/resolve", {"outcome": "ended"}, 422),
        ("alerts/a/note", {"note": "x" * 2001}, 422),
        ("alerts/a/note", {}, 400),
        ("alerts/b/acknowledge", {}, 404),
        ("silences", {"match": {}, "minutes": 5, "reason": "All"}, 400),
        ("silences", {"match": {"area": ["9"]}, "minutes": 5, "reason": "Typo"}, 422),
        ("silences", {"match": {"areas": ["9"]}, "minutes": 5, "reason": " "}, 400),
        ("silences", {"match": {"areas": ["9"]}, "minutes": 1e6, "reason": "For ever"}, 400),
    ]:
        assert operator.post(f"/api/{path}", json=body).status_code == status, (path, body)
    assert api.client("analyst").post("/api/alerts/a/acknowledge").status_code == 403
    assert len(operator.get("/api/alerts/a").json()["history"]) == 1


@pytest.mark.parametrize("role", ["operator", "analyst", "admin", "supervisor", "officer"])
def test_a_persons_alert_does_not_exist_for_anyone_but_their_officer(api, role):
    commit_alerts(api.service.store, person())
    theirs = api.client("officer", officer=UNIT)
    assert (
        theirs.post("/api/alerts/r/note", json={"note": f"{PRIVATE} visit"}).json()["person"]
        == f"{PRIVATE}-p42"
    )
    assert ids(theirs, person=f"{PRIVATE}-p42") == ["r"]

    other = api.client(role, officer="unit-8" if role == "officer" else None)
    assert ids(other) == ids(other, person=f"{PRIVATE}-p42") == []
    refused = [
        other.get("/api/alerts/r"),
        other.get("/api/alerts/r/cap"),
        other.post("/api/alerts/r/acknowledge"),
    ]
    assert [answer.status_code for answer in refused] == [404] * 3
    entries, _ = api.service.audit.search(api.user("admin"), action="alert.")
    assert [(entry.action, entry.target) for entry in entries] == [("alert.read", "r"), ("alert.note", "r")]
    assert PRIVATE not in str(entries)


def test_a_silence_stays_within_its_makers_jurisdictions(api):
    commit_alerts(api.service.store, place("here", jurisdiction="north"), place("there"))
    north, everywhere = api.client("operator", jurisdictions=["north"]), api.client("operator")
    made = north.post(
        "/api/silences", json={"match": {"areas": ["district 9"]}, "minutes": 60, "reason": "Match day"}
    )
    assert (made.status_code, made.json()["state"]) == (201, "active")
    silenced = {alert["id"]: alert["silenced_by"] for alert in everywhere.get("/api/alerts").json()["alerts"]}
    assert silenced == {"here": [made.json()["id"]], "there": []}
    assert api.client("operator", jurisdictions=["south"]).get("/api/silences").json() == {"silences": []}
    assert everywhere.delete(f"/api/silences/{made.json()['id']}").json()["state"] == "expired"


def test_an_admin_changes_routes_and_sees_failures_but_no_secret(tmp_path):
    with webhook() as hook:
        hook.status = 500
        receiver = {"type": "webhook", "url": f"{hook.url}/hunter2", "secret": "hunter2"}
        with serving(tmp_path, {"alerting.receivers.ops": receiver}) as api:
            admin = api.client("admin")
            routes = {"routes": [{"severities": ["critical"], "receivers": ["ops"]}]}
            for other in (api.client("operator"), api.client("admin", jurisdictions=["north"])):
                assert other.put("/api/alert-routes", json=routes).status_code == 403
                assert other.post("/api/receivers/ops/test").status_code == 403
            assert admin.put("/api/alert-routes", json={"routes": [{"receivers": ["x"]}]}).status_code == 400
            stored = admin.put("/api/alert-routes", json=routes).json()
            assert admin.put("/api/alert-routes", json=stored).json() == admin.get("/api/alert-routes").json()
            commit_alerts(api.service.store, place("minor"), place("major", "critical"))
            until(lambda: admin.get("/api/receivers").json()["receivers"][0]["failures"])
            answer = admin.get("/api/receivers")
            (status,) = answer.json()["receivers"]
            assert (status["waiting"], status["last_error"]) == (1, "HTTP 500")
            assert "hunter2" not in answer.text + admin.get("/metrics").text
            assert admin.delete("/api/alert-routes").json() == {"routes": [], "source": "settings"}
