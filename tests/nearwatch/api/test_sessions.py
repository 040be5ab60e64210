import pytest

from tests.nearwatch.api.serving import serving
from tests.services import until

PASSWORD = "correct horse battery"


def sign_in(client, name="ann", password=PASSWORD):
    return client.post("/sign-in", json={"name": name, "password": password})


def audit(api, **query):
    return api.client("admin").get("/api/audit", params=query).json()["entries"][::-1]


def test_a_password_opens_a_session_that_signing_out_ends_for_good(api):
    api.user("operator", name="ann", password=PASSWORD)
    browser = api.stranger()
    answer = sign_in(browser)
    assert "HttpOnly" in answer.headers["Set-Cookie"] and "SameSite=strict" in answer.headers["Set-Cookie"]
    assert browser.get("/api/session").json()["user"]["name"] == "ann"
    copy = api.stranger()
    copy.cookies.update(browser.cookies)
    assert browser.delete("/api/session", headers={"X-CSRF-Token": answer.json()["csrf"]}).status_code == 204
    assert copy.get("/api/session").status_code == 401
    assert [entry["action"] for entry in audit(api, user="ann")] == ["session.start", "session.end"]


def test_wrong_passwords_are_alike_audited_and_soon_throttled(api):
    api.user("operator", name="ann", password=PASSWORD)
    browser = api.stranger()
    unknown = sign_in(browser, name="my secret typed as a name")
    wrong = [sign_in(browser, password="guess") for _ in range(5)]
    assert {(answer.status_code, answer.text) for answer in wrong} == {(401, unknown.text)}
    assert sign_in(browser).status_code == 429
    assert [entry["user"] for entry in audit(api, action="session.refused")] == [""] + ["ann"] * 5


def test_a_change_by_cookie_needs_the_sessions_own_csrf_token(api):
    browser, other = api.browser("admin"), api.browser("admin")
    own = browser.headers.pop("X-CSRF-Token")
    sent = [
        {},
        {"X-CSRF-Token": other.headers["X-CSRF-Token"]},
        {"X-CSRF-Token": b"\xe9"},
        {"X-CSRF-Token": own},
    ]
    answers = [browser.post("/api/users", json={"name": "bo", "role": "analyst"}, headers=h) for h in sent]
    assert [answer.status_code for answer in answers] == [403, 403, 403, 201]


def test_another_sites_form_cannot_sign_a_browser_in(api):
    body = f'{{"name": "ann", "password": "{PASSWORD}"}}'
    answer = api.stranger().post("/sign-in", content=body, headers={"Content-Type": "text/plain"})
    assert answer.status_code == 422
    assert PASSWORD not in answer.text


def test_a_link_works_once_and_a_scanners_look_does_not_spend_it(api):
    link, first, second = api.link("officer"), api.stranger(), api.stranger()
    second.head(link)
    assert [client.get(link).headers["Location"] for client in (first, second)] == ["/", "/?problem=link"]
    assert [client.get("/api/session").status_code for client in (first, second)] == [200, 401]


def test_sessions_and_links_expire(tmp_path):
    with serving(tmp_path, {"server.session_hours": 1e-5}) as api:
        browser = api.stranger()
        assert "Set-Cookie" in browser.get(api.link("operator")).headers
        until(lambda: browser.get("/api/session").status_code == 401)
    with serving(tmp_path, {"server.link_minutes": 1e-9}) as api:
        assert "Set-Cookie" not in api.stranger().get(api.link("analyst")).headers


def test_a_first_password_is_set_after_a_link_and_changing_it_needs_the_current_one(api):
    browser = api.browser("operator", name="ann")
    assert browser.put("/api/session/password", json={"password": "short"}).status_code == 400
    browser.headers["X-CSRF-Token"] = browser.put(
        "/api/session/password", json={"password": PASSWORD}
    ).json()["csrf"]
    elsewhere = api.stranger()
    assert sign_in(elsewhere).status_code == 200
    change = {"password": "another long password"}
    assert browser.put("/api/session/password", json=change).status_code == 403
    assert browser.put("/api/session/password", json=change | {"current": PASSWORD}).status_code == 200
    assert [client.get("/api/session").status_code for client in (browser, elsewhere)] == [200, 401]


def test_behind_tls_the_cookie_never_travels_in_clear(tmp_path):
    with serving(tmp_path, {"server.public_url": "https://watch.example"}) as api:
        link = api.link("operator")
        assert link.startswith("https://watch.example/")
        answer = api.stranger().get(link.removeprefix("https://watch.example"))
        assert "Secure" in answer.headers["Set-Cookie"]
        assert "Strict-Transport-Security" in answer.headers


@pytest.mark.parametrize("body", [b"", b"{", b'{"name": "\\ud800", "password": "\\ud800"}', b"[" * 100_000])
def test_a_malformed_sign_in_gets_a_sentence(api, body):
    answer = api.stranger().post("/sign-in", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code in (400, 422)
    assert isinstance(answer.json()["detail"], str)
