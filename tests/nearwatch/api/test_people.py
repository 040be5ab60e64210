import pytest

from nearwatch.risk.rules import attach_rules, mine_rules
from tests.nearwatch.api.serving import incident, lines
from tests.services import until
from tests.streams.supervision.desk import as_json, enrolled, event, missed, model


@pytest.fixture
def admin(api):
    client = api.client("admin")
    assert client.post("/api/risk/model", json={"model": as_json(model())}).json()["version"] == "test"
    send(
        api,
        enrolled("ann"),
        enrolled("bob"),
        enrolled("cy/2", officer="unit-2"),
        enrolled("dee", officer=None),
    )
    return client


@pytest.fixture
def officer(api, admin):
    return api.client("officer", officer="unit-1", name="kim")


def send(api, *events):
    api.send(as_json(events), "supervision")


def listed(client, **query):
    return [row["person"] for row in client.get("/api/people", params=query).json()["people"]]


def stored(api):
    store = api.service.store
    tables, logs = store.names()
    kept = [store.items(table) for table in tables]
    return str(kept + [list(store.entries(log)) for log in logs if log != "access/audit"])


def test_an_officer_sees_only_their_own_and_cannot_tell_who_else_exists(api, officer):
    assert listed(officer) == ["ann", "bob"]
    for query in ({"officer": "unit-2"}, {"unassigned": True}, {"discharged": True}):
        assert officer.get("/api/people", params=query).status_code == 403
    for method, suffix in (("GET", ""), ("POST", "/seen"), ("POST", "/override")):
        body = {"level": "low", "reason": "x"}
        answers = [
            officer.request(method, f"/api/people/{p}{suffix}", json=body) for p in ("cy/2", "dee", "nobody")
        ]
        assert {(answer.status_code, answer.text) for answer in answers} == {(404, answers[0].text)}
    send(api, event("t", 1, "transferred", officer="unit-2"), event("d", 1, "discharged", "bob"))
    assert listed(officer) == []
    assert {officer.get(f"/api/people/{person}").status_code for person in ("ann", "bob")} == {404}


def test_other_roles_and_other_jurisdictions_see_no_person(api, admin):
    for role in ("operator", "analyst", "ingest"):
        client = api.client(role)
        for path in ("/api/people", "/api/people/ann", "/api/officers"):
            assert client.get(path).status_code == 403
    elsewhere = api.client("supervisor", jurisdictions=["north"])
    assert (listed(elsewhere), elsewhere.get("/api/people/ann").status_code) == ([], 404)
    assert elsewhere.get("/api/people/ann?jurisdiction=default").status_code == 403
    assert api.client("supervisor").delete("/api/people/ann").status_code == 403


def test_a_supervisor_sees_everybody_by_need_and_each_officers_load(api, admin):
    supervisor = api.client("supervisor")
    send(api, *missed(1, person="bob"), *missed(1, 2, 3, person="dee"))
    assert listed(supervisor) == ["dee", "bob", "ann", "cy/2"]
    assert listed(supervisor, offset=1, limit=2) == ["bob", "ann"]
    assert listed(supervisor, unassigned=True) == listed(supervisor, level="high") == ["dee"]
    assert listed(supervisor, search="CY") == [supervisor.get("/api/people/cy%2F2").json()["person"]]
    loads = supervisor.get("/api/officers").json()["officers"]
    assert [(o["officer"], o["people"], o["alerts"]) for o in loads] == [
        (None, 1, 1),
        ("unit-1", 2, 0),
        ("unit-2", 1, 0),
    ]


def test_an_officers_list_reads_nobody_elses_record(api, officer, monkeypatch):
    store, read = api.service.store, []
    items = store.items
    monkeypatch.setattr(store, "items", lambda table: read.append(table) or items(table))
    listed(officer)
    assert [table for table in read if table.startswith("supervision/in/")] == [
        "supervision/in/default/officer/unit-1"
    ]


def test_changes_since_the_officer_last_looked(api, officer):
    assert listed(officer, changed=True) == ["ann", "bob"]
    officer.post("/api/people/seen")
    assert listed(officer, changed=True) == []
    send(api, *missed(1))
    page = officer.get("/api/people/ann").json()
    assert (page["changed"], round(page["change_since_looked"], 3)) == (True, 0.112)
    assert [(entry["type"], entry["new"]) for entry in page["timeline"]] == [
        ("missed_appointment", True),
        ("enrolled", False),
    ]
    send(api, event("c", 2, "check_in"))  # comes while the page is open
    officer.post("/api/people/ann/seen", params={"serial": page["serial"]})
    assert [entry["new"] for entry in officer.get("/api/people/ann").json()["timeline"]] == [
        True,
        False,
        False,
    ]


def test_a_persons_page_gives_the_score_its_history_and_its_reasons(api, officer):
    send(api, *missed(1, 2), event("u", 3, "updated", attributes={"unemployed": "perhaps"}))
    page = officer.get("/api/people/ann").json()
    assert [round(point["probability"], 3) for point in page["scores"]] == [0.119, 0.231, 0.401, 0.45]
    assert page["reasons"]["contributions"][0] == {
        "feature": "missed_appointments_30d",
        "label": "Missed appointments in the last 30 days",
        "value": 2,
        "effect": 1.6,
    }
    assert [(unknown["feature"], unknown["why"]) for unknown in page["reasons"]["unknown"]] == [
        ("Unemployed", "unseen value")
    ]
    assert page["model"]["predicts"] == "arrest within 180 days" and "cannot say" in page["statement"]


def test_the_rules_that_describe_a_person_stand_beside_their_score(api, admin, officer):
    table = {"Unemployed": ["yes"] * 50 + ["no"] * 50, "arrest": [1] * 40 + [0] * 60}
    with_rules = attach_rules(model(), mine_rules(table, 0.2, 0.7))
    admin.post("/api/risk/model", json={"model": as_json(with_rules)}).raise_for_status()
    send(api, event("job", 1, "employment", attributes={"employed": False}))
    ann, bob = (officer.get(f"/api/people/{name}").json()["reasons"]["rules"] for name in ("ann", "bob"))
    assert ([found["rule"]["confidence"] for found in ann], bob) == ([0.8], [])


def test_an_override_needs_a_reason_and_reorders_the_list(officer):
    assert officer.post("/api/people/bob/override", json={"level": "high", "reason": " "}).status_code in (
        400,
        422,
    )
    officer.post("/api/people/bob/override", json={"level": "high", "reason": "<b>evicted</b>"})
    assert listed(officer) == ["bob", "ann"]
    officer.post("/api/people/bob/override", json={"level": None, "reason": "rehoused"})
    assert listed(officer) == ["ann", "bob"]
    overrides = officer.get("/api/people/bob").json()["overrides"]
    assert [(o["reason"], o["by"], o["active"]) for o in overrides] == [
        ("rehoused", "kim", False),
        ("<b>evicted</b>", "kim", False),
    ]


def test_every_read_is_audited(api, officer):
    listed(officer)
    officer.get("/api/people/ann")
    officer.get("/api/people/dee")
    entries, _ = api.service.audit.search(api.user("admin"), user="kim")
    assert [(e.action, e.target, e.details) for e in reversed(entries)] == [
        ("people.list", None, {"people": ["ann", "bob"]}),
        ("person.read", "ann", {}),
        ("person.refused", "dee", {}),
    ]


def test_erasure_reaches_alerts_looks_and_rejected_payloads(api, admin, officer):
    person = "zoë-77"
    events = [enrolled(person), *missed(1, 2, 3, person=person)]
    send(api, *events)
    api.client("ingest").post("/api/supervision", content=lines([{"id": "x", "person": person}]))
    until(lambda: officer.get("/api/alerts").json()["alerts"])
    officer.post(f"/api/people/{person}/seen")
    assert admin.delete(f"/api/people/{person}").json() == {"jurisdiction": "default", "on_record": True}
    until(lambda: not officer.get("/api/alerts").json()["alerts"])
    send(api, *events)
    assert listed(officer) == ["ann", "bob"]
    until(lambda: "-77" not in stored(api), timeout=20)


def test_communities_stand_beside_their_active_hotspots(api, admin):
    send(
        api,
        *(
            enrolled(f"{name}{i}", community=name)
            for name, n in (("north", 9), ("south", 6))
            for i in range(n)
        ),
    )
    api.send([incident(f"i{n}", hours=n, area="North") for n in range(3)])
    rows = {
        row["community"]: row for row in api.client("analyst").get("/api/communities").json()["communities"]
    }
    assert (rows["north"]["people"], rows["north"]["mean_probability"]) == (9, 0.12)
    assert [hotspot["size"] for hotspot in rows["north"]["hotspots"]] == [3]
    assert rows[None]["people"] is rows["south"]["people"] is None


def test_only_an_admin_of_every_jurisdiction_changes_the_model_for_all(api, admin):
    paper, local = {"model": "paper-2018-2022"}, api.client("admin", jurisdictions=["north"])
    for client in (api.client("supervisor"), local):
        assert client.post("/api/risk/model", json=paper).status_code == 403
        assert client.post("/api/risk/model/rollback").status_code == 403
    assert local.post("/api/risk/model", json=paper | {"jurisdiction": "north"}).status_code == 200
    send(api, enrolled(jurisdiction="north"))
    in_use = admin.get("/api/risk/model").json()["jurisdictions"]
    assert {row["jurisdiction"]: row["version"] for row in in_use} == {
        "default": "test",
        "north": paper["model"],
    }
    assert admin.get("/api/people/ann").status_code == 400


@pytest.mark.parametrize("bad", ["model.json", {"version": "x"}, as_json(model()) | {"intercept": "high"}])
def test_a_bad_model_is_refused_and_the_active_one_stays(admin, bad):
    assert admin.post("/api/risk/model", json={"model": bad}).status_code == 400
    assert admin.get("/api/risk/model").json()["default"] == "test"
