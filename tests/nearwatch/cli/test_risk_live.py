import json

import msgspec
import pytest
from click.testing import CliRunner

from nearwatch.cli import cli
from nearwatch.simulator.cohort import Cohort
from tests.nearwatch.api.serving import serving
from tests.streams.supervision.desk import as_json, enrolled


def risk(*arguments, env=None, fails=False):
    result = CliRunner().invoke(cli, ["risk", *map(str, arguments)], env=env, catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.stderr if fails else result.stdout


@pytest.fixture
def api(tmp_path):
    with serving(tmp_path / "data") as running:
        running.env = {"NEARWATCH_URL": running.url, "NEARWATCH_TOKEN": running.token("admin")}
        yield running


def test_from_history_to_a_live_model_and_back(api, tmp_path):
    history, table, model = tmp_path / "events.jsonl", tmp_path / "table.csv", tmp_path / "model.json"
    history.write_bytes(msgspec.json.Encoder().encode_lines(Cohort(people=250, days=900).events))
    table.write_text(risk("table", history, "--horizon", 180))
    assert table.read_text().startswith("person,as_of,")
    risk("train", history, "--history", "--out", model)
    version = json.loads(model.read_text())["version"]

    assert "No model is active" in risk("status", env=api.env)
    assert version in risk("activate", model, env=api.env)
    api.send(as_json(Cohort(people=5, seed=3).events), "supervision")
    people = api.client("supervisor").get("/api/people").json()["people"]
    assert [(0 < row["probability"] < 1, row["unknown"]) for row in people] == [(True, 0)] * len(people)

    risk("activate", "paper-2018-2022", env=api.env)
    assert (
        json.loads(risk("status", "--json", env=api.env))["jurisdictions"][0]["version"] == "paper-2018-2022"
    )
    assert version in risk("rollback", env=api.env)
    assert version in risk("status", env=api.env)
    assert "No model is active" in risk("rollback", env=api.env)
    assert "no activation" in risk("rollback", env=api.env, fails=True)


@pytest.mark.parametrize("person", ["p1", "a/b?c#d", ".."])
def test_erase(api, person):
    api.send(as_json([enrolled(person), enrolled("stays")]), "supervision")
    risk("erase", person, env=api.env, fails=True)  # not confirmed
    assert "Erased" in risk("erase", person, "--yes", env=api.env)
    assert "no such person" in risk("erase", person, "--yes", env=api.env, fails=True)
    assert [row["person"] for row in api.client("admin").get("/api/people").json()["people"]] == ["stays"]
