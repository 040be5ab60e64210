"""`nearwatch alerts` against a running server."""

import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from nearwatch.cli import cli
from tests.alerts.delivery.receivers import webhook
from tests.nearwatch.api.serving import serving
from tests.services import until
from tests.streams.alerting.timeline import commit_alerts, place


@pytest.fixture
def desk(tmp_path):
    """Runs a subcommand as an admin and gives what it printed; `desk.hook` is the receiver called ops."""
    with (
        webhook() as hook,
        serving(tmp_path, {"alerting.receivers.ops": {"type": "webhook", "url": hook.url}}) as api,
    ):
        environment = {"NEARWATCH_URL": api.url, "NEARWATCH_TOKEN": api.token("admin", name="admin-1")}

        def run(*words, fails=False):
            result = CliRunner().invoke(
                cli, ["alerts", *map(str, words)], env=environment, catch_exceptions=False
            )
            assert bool(result.exit_code) == fails, result.output
            return result.stderr if fails else result.stdout

        run.store, run.hook = api.service.store, hook
        yield run


def test_handling_an_alert(desk):
    commit_alerts(desk.store, place(title="[red]Theft\x1b[2J"), place("b", "info"))
    assert "[red]Theft [2J" in desk("list")
    assert desk("acknowledge", "a", "--note", "Car 12").startswith("a is acknowledged")
    assert "shelved until" in desk("shelve", "a", "--for", "1.5h")
    desk("reopen", "a")
    desk("note", "a", "Two doors tried")
    assert "resolved (false_alarm)" in desk("resolve", "a", "--outcome", "false_alarm")
    shown = desk("show", "a")
    assert (
        all(text in shown for text in ("Car 12", "Two doors tried", "admin-1", "observed"))
        and "\x1b" not in shown
    )
    assert [alert["id"] for alert in json.loads(desk("list", "--json"))["alerts"]] == ["b"]
    assert [alert["id"] for alert in json.loads(desk("list", "--all", "--json"))["alerts"]] == ["b", "a"]
    assert ElementTree.fromstring(desk("cap", "b")).findtext("{*}identifier") == "b"


def test_a_long_list_is_fetched_in_pages(desk):
    desk("silence", "--area", "District 9", "--for", "1h", "--reason", "Load")
    commit_alerts(desk.store, *(place(str(number)) for number in range(1200)))
    assert (
        len({alert["id"] for alert in json.loads(desk("list", "--limit", 1100, "--json"))["alerts"]}) == 1100
    )


def test_silences_routes_and_receivers(desk, tmp_path):
    made = json.loads(
        desk("silence", "--category", "burglary", "--for", "2d", "--reason", "Operation", "--json")
    )
    (tmp_path / "routes.toml").write_text(
        '[[alerting.routes]]\nareas = ["District 9"]\nreceivers = ["ops"]\n'
    )
    assert "every receiver" in desk("routes")
    assert "areas: District 9" in desk("routes", "--set", tmp_path / "routes.toml")
    commit_alerts(desk.store, place())
    assert "open, silenced" in desk("list") and "categories: burglary" in desk("silences")
    desk("test", "ops")
    assert "expired" in desk("unsilence", made["id"])
    until(lambda: json.loads(desk("receivers", "--json"))["receivers"][0]["delivered"] == 2)
    assert [request.json["data"]["jurisdiction"] for request in desk.hook.requests] == ["test", "default"]
    assert "webhook" in desk("receivers") and "every receiver" in desk("routes", "--reset")


def test_mistakes_are_named(desk, tmp_path):
    (tmp_path / "empty.toml").write_text("")
    for words, cause in [
        (["show", "nothing"], "no such alert"),
        (["show", ".."], "not an id"),
        (["shelve", "a"], "--for or --until"),
        (["shelve", "a", "--for", "90"], "such as 30m"),
        (["shelve", "a", "--until", "tomorrow"], "a time such as"),
        (["silence", "--for", "1h", "--reason", "All"], "needs a jurisdiction"),
        (["routes", "--set", tmp_path / "empty.toml"], "has no [[alerting.routes]]"),
        (["test", "nobody"], "no such receiver"),
    ]:
        assert cause in desk(*words, fails=True)
