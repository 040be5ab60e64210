from tests.nearwatch.api.serving import incident, lines


def bearer(api, token):
    client = api.stranger()
    client.headers["Authorization"] = f"Bearer {token}"
    return client


def test_a_users_life_as_an_admin_runs_it(api):
    admin = api.client("admin", name="root")
    assert admin.post("/api/users", json={"name": "Bo Lee", "role": "ingest"}).status_code == 201
    bo = bearer(api, admin.post("/api/users/bo lee/token").json()["token"])
    assert bo.get("/api/hotspots").status_code == 403
    admin.put("/api/users/Bo Lee", json={"role": "analyst"})
    assert bo.get("/api/hotspots").status_code == 200
    browser = api.stranger()
    browser.get(admin.post("/api/users/Bo Lee/link").json()["link"])
    assert browser.get("/api/hotspots").status_code == 200
    admin.post("/api/users/Bo Lee/revoke")
    assert [client.get("/api/hotspots").status_code for client in (bo, browser)] == [401, 401]
    admin.delete("/api/users/Bo Lee")
    assert [user["name"] for user in admin.get("/api/users").json()["users"]] == ["root"]
    entries = admin.get("/api/audit", params={"target": "Bo Lee"}).json()["entries"]
    assert [(e["user"], e["action"]) for e in entries] == [
        ("root", f"user.{action}") for action in ("remove", "revoke", "link", "change", "token", "add")
    ]


def test_a_local_admin_cannot_reach_beyond_their_jurisdictions(api):
    api.client("admin", name="root").post("/api/users", json={"name": "far", "role": "operator"})
    api.user("operator", name="both", jurisdictions=["north", "south"])
    api.user("operator", name="near", jurisdictions=["north"])
    local = api.client("admin", name="local", jurisdictions=["north"])
    assert [user["name"] for user in local.get("/api/users").json()["users"]] == ["local", "near"]
    for wider in ([], ["south"], ["north", "south"]):
        powers = {"role": "admin", "jurisdictions": wider}
        assert local.post("/api/users", json={"name": "x", **powers}).status_code == 403
        assert local.put("/api/users/near", json=powers).status_code == 403
    for name in ("root", "both", "nobody"):
        answers = [local.post(f"/api/users/{name}/{what}") for what in ("token", "link", "revoke")]
        assert {answer.status_code for answer in [*answers, local.delete(f"/api/users/{name}")]} == {404}
    assert local.get("/api/audit").json()["entries"] == []


def test_the_last_admin_cannot_remove_or_demote_themselves(api):
    admin = api.client("admin", name="root")
    assert admin.delete("/api/users/ROOT").status_code == 409
    assert admin.put("/api/users/root", json={"role": "operator"}).status_code == 409


def test_a_misspelt_field_does_not_grant_every_jurisdiction(api):
    answer = api.client("admin").post(
        "/api/users", json={"name": "bo", "role": "operator", "jurisdiction": "a"}
    )
    assert (answer.status_code, answer.json()["detail"][:14]) == (422, "`jurisdiction`")


def test_rejected_events_are_shown_by_jurisdiction_and_can_be_erased(api):
    events = [incident(name, lat=99, jurisdiction=where) for name, where in ["an", "bn", "cs"]]
    api.client("ingest").post("/api/incidents", content=lines(events))
    everywhere, local = api.client("admin"), api.client("admin", jurisdictions=["n"])

    def kept(admin):
        return {r["payload"][8]: r["id"] for r in admin.get("/api/rejections").json()["rejections"]}

    ids = kept(everywhere)
    assert (set(ids), set(kept(local))) == ({"a", "b", "c"}, {"a", "b"})
    assert [local.delete(f"/api/rejections/{ids[name]}").status_code for name in "ac"] == [204, 404]
    assert set(kept(everywhere)) == {"b", "c"}
    local.delete("/api/rejections")
    assert set(kept(everywhere)) == {"c"}
