"""Running the file commands, and reading what they write."""

import csv
import json
from types import SimpleNamespace

from click.testing import CliRunner

from nearwatch.cli import cli


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def written(command, out, *arguments):
    """Run `hotspots` or `replay`, and check on the way that every row is accounted for."""
    result = run(command, *arguments, "--out", out, "--json")
    assert result.exit_code == 0, result.stderr
    summary = json.loads((out / "summary.json").read_text())
    assert json.loads(result.stdout) == summary
    assert summary["read"] == sum(summary[key] for key in ("accepted", "rejected", "duplicates", "filtered"))
    with open(out / "incidents.csv", newline="", encoding="utf-8") as file:
        incidents = list(csv.DictReader(file))
    lines = {
        path.stem: [json.loads(line) for line in path.read_bytes().splitlines()]
        for path in out.glob("*.jsonl")
    }
    assert len(lines["rejected"]) == summary["rejected"]
    features = json.loads((out / "hotspots.geojson").read_bytes())["features"]
    return SimpleNamespace(
        summary=summary, incidents=incidents, features=features, remarks=result.stderr, **lines
    )


def membership(incidents):
    """The hotspots as sets of ids, whatever they are called."""
    members = {}
    for row in incidents:
        members.setdefault(row["hotspot"], set()).add(row["id"])
    return {frozenset(ids) for hotspot, ids in members.items() if hotspot}
