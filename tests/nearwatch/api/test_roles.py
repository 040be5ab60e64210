"""Every role against every route. A route that is missing from the table fails the test."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from nearwatch.api.app import create_app
from tests.nearwatch.api.identity_provider import CLIENT, identity_provider
from tests.nearwatch.api.serving import incident, serving

# o operator, f officer, s supervisor, n analyst, i ingest, a admin, and ! for a route that is open.
TABLE = """
GET    /healthz                             !
GET    /metrics                             !
GET    /sign-in/options                     !
POST   /sign-in                             !
GET    /sign-in/link                        !
GET    /sign-in/oidc                        !
GET    /sign-in/oidc/callback               !
GET    /api/status                          o f s n i a
GET    /api/openapi.json                    o f s n i a
GET    /api/session                         o f s n i a
DELETE /api/session                         o f s n i a
PUT    /api/session/password                o f s n . a
POST   /api/incidents                       . . . . i a
POST   /api/supervision                     . . . . i a
GET    /api/stream                          o f s n . a
GET    /api/hotspots                        o f s n . a
GET    /api/hotspots/{hotspot}              o f s n . a
GET    /api/incidents                       o f s n . a
GET    /api/incidents/{incident}            o f s n . a
GET    /api/summary                         o f s n . a
GET    /api/flows                           o f s n . a
GET    /api/zones                           o f s n . a
GET    /api/map                             o f s n . a
GET    /api/map/base.pmtiles                o f s n . a
GET    /api/map/base.geojson                o f s n . a
GET    /api/map/beats.geojson               o f s n . a
GET    /api/export/hotspots.{format}        o f s n . a
GET    /api/export/incidents.{format}       o f s n . a
GET    /api/alerts                          o f s n . a
GET    /api/alerts/{alert_id}               o f s n . a
GET    /api/alerts/{alert_id}/cap           o f s n . a
POST   /api/alerts/{alert_id}/acknowledge   o f s n . a
POST   /api/alerts/{alert_id}/shelve        o f s n . a
POST   /api/alerts/{alert_id}/resolve       o f s n . a
POST   /api/alerts/{alert_id}/reopen        o f s n . a
POST   /api/alerts/{alert_id}/note          o f s n . a
GET    /api/silences                        o f s n . a
POST   /api/silences                        o f s n . a
DELETE /api/silences/{silence_id}           o f s n . a
GET    /api/receivers                       o . s . . a
POST   /api/receivers/{name}/test           . . . . . a
GET    /api/alert-routes                    . . . . . a
PUT    /api/alert-routes                    . . . . . a
DELETE /api/alert-routes                    . . . . . a
GET    /api/people                          . f s . . a
POST   /api/people/seen                     . f . . . .
GET    /api/people/{person}                 . f s . . a
DELETE /api/people/{person}                 . . . . . a
POST   /api/people/{person}/seen            . f s . . a
POST   /api/people/{person}/override        . f s . . .
GET    /api/officers                        . . s . . a
GET    /api/communities                     . f s n . a
GET    /api/risk/model                      . . s n . a
POST   /api/risk/model                      . . . . . a
POST   /api/risk/model/rollback             . . . . . a
GET    /api/rejections                      . . . . . a
DELETE /api/rejections                      . . . . . a
DELETE /api/rejections/{rejection}          . . . . . a
GET    /api/users                           . . . . . a
POST   /api/users                           . . . . . a
PUT    /api/users/{name}                    . . . . . a
DELETE /api/users/{name}                    . . . . . a
POST   /api/users/{name}/token              . . . . . a
POST   /api/users/{name}/link               . . . . . a
POST   /api/users/{name}/revoke             . . . . . a
GET    /api/audit                           . . . . . a
"""
ROLES = {"o": "operator", "f": "officer", "s": "supervisor", "n": "analyst", "i": "ingest", "a": "admin"}
ALLOWED = {(method, path): marks for method, path, *marks in map(str.split, TABLE.strip().splitlines())}
GUARDED = [route for route, marks in ALLOWED.items() if marks != ["!"]]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with identity_provider() as provider:
        oidc = {"issuer": provider.issuer, "client_id": CLIENT}
        with serving(tmp_path_factory.mktemp("data"), {"server.oidc": oidc}) as running:
            running.send([incident(f"i{n}", hours=n) for n in range(3)])
            yield running


def status(client, method, path, **query):
    with client.stream(method, re.sub(r"{\w+}", "csv", path), params=query) as answer:
        return answer.status_code


def routes(api):
    return iter_route_contexts(create_app(api.service).routes)


def test_the_table_has_every_route(api):
    assert {(method, route.path_format) for route in routes(api) for method in route.methods} == set(ALLOWED)


@pytest.mark.parametrize("mark", ROLES, ids=ROLES.values())
def test_a_role_passes_exactly_the_guards_that_the_table_says(api, mark):
    client = api.client(ROLES[mark])
    statuses = {route: status(client, *route) for route in GUARDED}
    assert [route for route, code in statuses.items() if code == 401 or code >= 500] == []
    assert {r for r, code in statuses.items() if code != 403} == {r for r in GUARDED if mark in ALLOWED[r]}


@pytest.mark.parametrize("authorization", ["", "Bearer nw_unknown", "Basic YWRtaW46YWRtaW4="])
def test_nothing_guarded_answers_a_stranger(api, authorization):
    client = api.stranger()
    client.headers["Authorization"] = authorization
    assert [route for route in GUARDED if status(client, *route) != 401] == []


def test_every_change_by_cookie_needs_the_csrf_header(api):
    for role in ("admin", "officer"):
        browser = api.browser(role)
        del browser.headers["X-CSRF-Token"]
        assert [r for r in GUARDED if r[0] != "GET" and status(browser, *r) != 403] == []


def test_every_route_that_takes_a_jurisdiction_refuses_anothers(api):
    admin = api.client("admin", jurisdictions=["north"])
    asking = [
        (method.upper(), path)
        for path, methods in admin.get("/api/openapi.json").json()["paths"].items()
        for method, operation in methods.items()
        if any(parameter["name"] == "jurisdiction" for parameter in operation.get("parameters", ()))
    ]
    assert len(asking) > 15
    assert [route for route in asking if status(admin, *route, jurisdiction="south") != 403] == []
