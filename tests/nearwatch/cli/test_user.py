import json

import pytest
from click.testing import CliRunner

from models.errors import InputError
from nearwatch.cli import cli
from nearwatch.cli.client import Client
from tests.nearwatch.api.serving import serving

PASSWORD = "correct horse battery"


def user(*words, **options):
    return CliRunner().invoke(cli, ["user", *map(str, words)], **options)


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
def test_users_are_managed_while_the_server_runs(tmp_path, request, kind):
    redis = request.getfixturevalue("redis_url") if kind == "redis" else None
    where = ["--redis", redis] if redis else ["--data-dir", tmp_path]
    with serving(tmp_path, {"redis.url": redis}) as api:
        added = user("add", "ann", "--role", "officer", "--officer", "u7", "--jurisdiction", "north", *where)
        assert added.stdout.splitlines() == added.output.splitlines()[-1:]
        with Client(api.url, added.stdout) as client:
            expected = {"name": "ann", "role": "officer", "officer": "u7", "jurisdictions": ["north"]}
            assert client.get("/api/session")["user"] == expected
            assert expected.items() <= json.loads(user("list", "--json", *where).stdout)["users"][0].items()
            with pytest.raises(InputError, match="403: this needs the role admin"):
                client.get("/api/users")
            user("change", "ann", "--role", "admin", *where)
            assert len(client.get("/api/users")["users"]) == 1

            browser = api.stranger()
            browser.get(user("link", "ann", "--url", api.url, *where).stdout.strip())
            assert browser.get("/api/session").status_code == 200
            user("password", "ann", *where, input=f"{PASSWORD}\n{PASSWORD}\n")
            assert browser.post("/sign-in", json={"name": "ann", "password": PASSWORD}).status_code == 200

            user("revoke", "ann", *where)
            with pytest.raises(InputError, match="401"):
                client.get("/api/session")
        with Client(api.url, user("token", "ann", *where).stdout) as client:
            entries = client.get("/api/audit", user="(command line)", action=None)["entries"]
            assert [e["action"][5:] for e in entries] == [
                "token",
                "revoke",
                "password",
                "link",
                "change",
                "add",
            ]
        user("remove", "ann", *where)
        assert "ann" not in user("list", *where).stdout


def test_mistakes_are_named(tmp_path):
    where = ["--data-dir", tmp_path]
    user("add", "ann", "--role", "admin", *where)
    for words, cause in [
        (["add", "Ann", "--role", "ingest"], "already a user"),
        (["token", "bo"], "no user named"),
    ]:
        result = user(*words, *where)
        assert (result.exit_code, result.stdout, cause in result.stderr) == (1, "", True)


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        (None, None, "--token"),
        ("localhost:8000", "t", "must start with http"),
        (None, "two\nlines", "not a token"),
    ],
)
def test_the_client_names_what_is_missing(url, token, cause):
    with pytest.raises(InputError, match=cause):
        Client(url, token)


def test_the_client_waits_out_a_rate_limit_and_names_a_server_that_is_gone(tmp_path, monkeypatch):
    with serving(tmp_path, {"server.requests_per_second": 0.01}) as api:
        client, pauses = Client(api.url, api.token("ingest", name="feed")), []
        client.get("/api/status")
        with monkeypatch.context() as patch:

            def sleep(seconds):
                pauses.append(seconds)
                api.service.requests.charge("feed", -1)

            patch.setattr("nearwatch.cli.client.sleep", sleep)
            assert client.get("/api/status")["incidents_in_window"] == 0
        assert pauses == [60]
    with client, pytest.raises(InputError, match="cannot reach"):
        client.get("/api/status")
