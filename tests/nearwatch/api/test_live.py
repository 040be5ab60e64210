import json
from contextlib import contextmanager

import pytest

from nearwatch.access.roles import User
from nearwatch.api import live
from tests.nearwatch.api.serving import incident, serving
from tests.streams.alerting.timeline import commit_alerts, person, place


@pytest.fixture(autouse=True)
def quick_heartbeats(monkeypatch):
    monkeypatch.setattr(live, "HEARTBEAT_SECONDS", 0.1)


class Listener:
    def __init__(self, response):
        assert response.headers["Content-Type"].startswith("text/event-stream")
        self._lines = response.iter_lines()
        self.last_id = None
        self.heard = []

    def until(self, wanted):
        """The data of the next event of that name, or None if the stream ends first."""
        name = None
        for line in self._lines:
            field, _, value = line.partition(": ")
            if field == "id":
                self.last_id = value
            elif field == "event":
                name = value
            elif field == "data":
                self.heard.append((name, json.loads(value)))
                assert len(self.heard) < 500
            elif not line and name == wanted:
                return self.heard[-1][1]
        return None


@contextmanager
def listening(client, **request):
    with client.stream("GET", "/api/stream", **request) as response:
        yield Listener(response)


def series(offender, jurisdiction="default"):
    fields = {"offenders": [{"id": offender}], "jurisdiction": jurisdiction}
    return [incident(f"{offender}-{n}", hours=n, **fields) for n in range(3)]


def test_an_event_becomes_an_alert_and_two_operators_see_each_others_actions(api):
    other = api.client("operator", name="other")
    with listening(api.browser("operator")) as stream:
        assert stream.until("heartbeat")["problem"] is None
        api.send(series("o1"))
        (alert,) = stream.until("alerts")["alerts"]
        assert other.post(f"/api/alerts/{alert['id']}/acknowledge", json={}).status_code == 200
        (alert,) = stream.until("alerts")["alerts"]
        assert (alert["kind"], alert["handler"]) == ("offender_series", "other")


def test_a_reconnect_misses_nothing_even_across_a_restart(tmp_path):
    with serving(tmp_path) as api, listening(api.client("operator")) as stream:
        api.send(series("o1"))
        (seen,) = stream.until("alerts")["alerts"]
    with serving(tmp_path) as api:
        api.send(series("o2"))
        operator = api.client("operator", name="back")
        every = {alert["id"] for alert in operator.get("/api/alerts").json()["alerts"]}
        with listening(operator, headers={"Last-Event-ID": stream.last_id}, params={"after": 0}) as again:
            assert {alert["id"] for alert in again.until("alerts")["alerts"]} == every - {seen["id"]} != set()
        with listening(operator, headers={"Last-Event-ID": "999999"}) as lost:
            assert lost.until("alerts")["reset"]


def test_a_stream_tells_nothing_of_other_jurisdictions_or_roles(api):
    south = api.client("operator", jurisdictions=["south"])
    with listening(south) as operator, listening(api.client("officer")) as officer:
        api.send(series("o1", "north"))
        api.send(series("o2", "south"))
        for name in {"alerts", "map"}:
            if name not in dict(operator.heard):
                operator.until(name)
        assert "south" in str(operator.heard) and "north" not in str(operator.heard)
        for _ in range(4):
            officer.until("heartbeat")
        assert "alerts" not in dict(officer.heard)


def test_after_word_that_the_map_is_stale_the_shared_copy_is_current(api):
    operator = api.client("operator")
    with listening(api.client("operator")) as stream:
        for count in (1, 2):
            api.send([incident(f"i{count}")])
            assert stream.until("map") == {"jurisdictions": ["default"]}
            assert len(operator.get("/api/incidents?cached=true").json()["jurisdictions"][0]["id"]) == count


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda accounts: accounts.remove("ann"), "revoked"),
        (lambda accounts: accounts.revoke("ann"), "revoked"),
        (lambda accounts: accounts.change(User("ann", "operator", None, ("elsewhere",))), "changed"),
    ],
)
def test_a_stream_ends_with_the_right_to_it_and_sends_no_alert_first(api, monkeypatch, act, reason):
    monkeypatch.setattr(live, "HEARTBEAT_SECONDS", 3600)
    with listening(api.browser("operator", name="ann")) as stream:
        stream.until("heartbeat")
        act(api.service.accounts)
        api.send(series("o1"))
        assert stream.until("alerts") is None
        assert stream.heard[-1] == ("end", {"reason": reason})


def test_a_quiet_stream_ends_when_its_session_does(api):
    browser = api.browser("operator")
    with listening(browser) as stream:
        stream.until("heartbeat")
        browser.delete("/api/session")
        assert stream.until("end") == {"reason": "revoked"}


def test_one_user_cannot_hold_streams_without_end(api, monkeypatch):
    monkeypatch.setattr(live, "MAX_STREAMS_PER_USER", 1)
    operator = api.client("operator")
    with listening(operator) as stream:
        stream.until("heartbeat")
        assert operator.get("/api/stream").status_code == 429


def test_in_a_flood_every_console_ends_with_every_alert_and_no_offender(api):
    with listening(api.client("operator")) as first, listening(api.client("operator")) as second:
        for wave in range(4):
            api.send([event for n in range(30) for event in series(f"secret-{wave}-{n}", f"town-{n % 3}")])
        every = {alert["id"] for alert in api.client("operator").get("/api/alerts").json()["alerts"]}
        for stream in (first, second):
            seen = {}
            while set(seen) != every:
                seen |= {alert["id"]: alert for alert in stream.until("alerts")["alerts"]}
            assert not any("personal" in alert for alert in seen.values())
    assert len(every) >= 120


def test_a_risk_alert_that_reaches_a_stream_is_audited_and_one_about_a_place_is_not(api):
    officer, operator = api.client("officer", officer="unit-7", name="kim"), api.client("operator")
    with listening(officer) as own, listening(operator) as other:
        commit_alerts(api.service.store, person("risk", officer="unit-7"), place("rise"))
        api.service.alerting.wake()
        heard = [[alert["id"] for alert in stream.until("alerts")["alerts"]] for stream in (own, other)]
    entries, _ = api.service.audit.search(api.user("admin"), action="alert.")
    assert heard == [["risk"], ["rise"]]
    assert [(entry.user, entry.action, entry.target) for entry in entries] == [("kim", "alert.read", "risk")]
