import csv
import io
import json

import msgspec
import polars as pl
import pytest
from click.testing import CliRunner

from nearwatch.cli import cli
from nearwatch.simulator.cohort import Cohort
from tests.models.risk.people import simulate


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("train.csv", "test.csv")):
        columns, y, _ = simulate(1000, seed)
        pl.DataFrame({"id": range(1000)} | columns | {"arrest": y.astype(int)}).write_csv(name)
    return tmp_path


def run(line, fails=False):
    result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
    assert (result.exit_code != 0) == fails, result.output
    return result


def test_the_papers_model_from_a_spreadsheet(folder):
    (folder / "people.csv").write_text(
        "ID;Sex;Age;Residence;Fixed Residence;Education;Unemployed;Drug Use\n"
        "=1+1;Male;42;Rural;Yes;Junior High;Yes;Yes\n"
        "p2;Male;;Rural;Yes;PhD;Yes;Yes\n"
    )
    result = run("risk score paper-2018-2022 people.csv --explain")
    first, second = csv.DictReader(io.StringIO(result.stdout))
    assert (first["ID"], round(float(first["probability"]), 4), first["unknown"]) == ("'=1+1", 0.7773, "")
    assert first["because"] == "fixed_residence -3.04; drug_use +1.36; unemployed +0.92"
    assert second["unknown"] == "age: missing; education: unseen value"
    assert "1 of 2 rows have values that could not be used" in result.stderr
    assert "not for decisions" in result.stderr


def test_train_attach_score_and_evaluate(folder):
    trained = run("risk train train.csv --outcome arrest --horizon 365 --name county --screen --out m.json")
    assert all(text in trained.stdout for text in ("Odds ratio", "Chi-square", "looks like an id"))
    before = json.loads(run("risk score m.json test.csv --json").stdout)
    assert [row["id"] for row in before] == list(map(str, range(1000)))
    assert before[0]["model"].startswith("county-")

    run("rules train.csv --min-support 0.03 --min-confidence 0.5 --cuts age=25 --merge --attach m.json")
    after = json.loads(run("risk score m.json test.csv --explain --json").stdout)
    assert [row["probability"] for row in after] == [row["probability"] for row in before]
    assert any("age=under 25" in (row["rules"] or "") for row in after)

    own = json.loads((folder / "m.json").read_text())["threshold"]
    assert json.loads(run("risk evaluate m.json test.csv --outcome arrest --json").stdout)["threshold"] == own

    (folder / "settings.toml").write_text("[risk]\nthreshold = 0.33\n")
    line = (
        "risk evaluate m.json test.csv --outcome arrest --group work --config settings.toml --out card.html"
    )
    found = json.loads(run(f"{line} --json").stdout)
    assert found["at_threshold"]["flagged"] == sum(row["probability"] >= 0.33 for row in before)
    assert [group["value"] for group in found["groups"]] == ["employed", "student", "unemployed"]
    assert "0.33 (in use)" in run(line).stdout
    assert "arrest within 365 days" in (folder / "card.html").read_text()


def test_the_plain_fit_of_rossi(shared_data):
    line = f"risk train {shared_data}/recidivism/rossi.csv --outcome arrest --plain --out m.json --json"
    table = {row["term"]: row for row in json.loads(run(line).stdout)["coefficients"]}
    found = [table["intercept"]["beta"], table["fin"]["beta"], table["fin"]["se"], table["prio"]["se"]]
    assert found == pytest.approx([0.633567, -0.421989, 0.227689, 0.037841], abs=1e-6)
    assert json.loads(run("risk show m.json --json").stdout)["coefficients"] == list(table.values())


def test_training_on_event_history(folder):
    events = Cohort(people=250, days=900).events
    (folder / "events.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(events))
    trained = json.loads(run("risk train events.jsonl --history --horizon 180 --out m.json --json").stdout)
    assert trained["predicts"] == "arrest within 180 days"
    assert trained["people"] < 250 < trained["rows"]
    columns = {term["column"] for term in json.loads((folder / "m.json").read_text())["terms"]}
    assert "missed_appointments_180d" in columns
    assert not columns & {"person", "as_of", "community"}
    assert (
        json.loads(run("risk evaluate m.json events.jsonl --history --json").stdout)["rows"]
        == trained["rows"]
    )


def test_rules_from_json_lines_with_lists(folder):
    rows = [{"offence": "400201", "priors": ["theft", "drugs"]}, {"offence": "4002", "priors": ["theft"]}]
    rows.append({"offence": "3001", "priors": []})
    (folder / "people.jsonl").write_text("\n".join(map(json.dumps, rows)))
    line = "rules people.jsonl --min-support 0.5 --min-confidence 1 --group offence:theft=4002*"
    assert json.loads(run(f"{line} --consequent offence --json").stdout)["rules"] == [
        {"antecedent": ["priors=theft"], "consequent": ["offence=theft"]}
        | {"support": 2 / 3, "confidence": 1.0, "lift": 1.5}
    ]
    assert "priors=theft" in run(line).stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("risk train train.csv --out m.json", "--outcome"),
        ("risk train train.csv --outcome arrest --out train.csv", "overwrite"),
        ("risk train train.csv --outcome arrest --out nowhere/m.json", "nowhere"),
        ("risk train absent.csv --outcome arrest --out m.json", "absent.csv"),
        ("risk train train.csv --outcome arrest --where work --out m.json", "COL=VALUE"),
        ("risk score paper-2018-2022 test.csv", "no column 'sex'"),
        ("risk score train.csv test.csv", "not a usable risk model"),
        ("risk score paper test.csv", "paper-2018-2022"),
        ("rules train.csv --min-support 5 --min-confidence 0.5", "share"),
        ("rules train.csv --min-support nan --min-confidence 0.5", "share"),
        ("rules train.csv --min-support 0.1 --min-confidence 0.5 --cuts age=40,30", "rising order"),
        ("rules train.csv --min-support 0.1 --min-confidence 0.5 --bins work=3", "not a plain number"),
        ("rules train.csv --min-support 0.1 --min-confidence 0.5 --consequent work=x", "employed, student"),
    ],
)
def test_bad_input_names_its_cause(line, message):
    assert message in run(line, fails=True).stderr
