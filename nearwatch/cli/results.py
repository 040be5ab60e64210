"""How `hotspots` and `replay` end: files written, and a summary shown."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from models.errors import InputError
from nearwatch.cli.output import print_json, print_table, remark

if TYPE_CHECKING:
    from nearwatch.inputs import Inputs
    from nearwatch.results import Results

_WRITTEN = ("incidents.csv", "hotspots.geojson", "summary.json", "rejected.jsonl", "alerts.jsonl")


def check_folder(out: Path, files: tuple[str, ...]) -> None:
    """Refuse, before any work is done, to write over an input."""
    for target in (out / name for name in _WRITTEN):
        if target.exists() and any(Path(file).exists() and target.samefile(file) for file in files):
            raise InputError(f"the results would overwrite the input {target}; choose another --out")
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file, and a folder is needed")


def finish(results: "Results", inputs: "Inputs", out: Path, as_json: bool) -> None:
    results.write(out)
    inputs.require_usable()  # only now, so that rejected.jsonl is there to look at
    summary = results.summary
    if as_json:
        print_json(summary)
        return
    rows = sorted(summary["categories"], key=lambda row: (row["jurisdiction"], -row["incidents"]))
    columns = {"category": "Category", "incidents": "Incidents", "hotspots": "Hotspots", "active": "Active"}
    columns["noise"] = "Noise"
    if len(results.windows) > 1:
        columns = {"jurisdiction": "Jurisdiction"} | columns
    if any(row["ecs"] is not None or row["eon"] is not None for row in rows):
        columns |= {"ecs": "ECs", "eon": "EON", "coverage": "Coverage"}
    if rows:
        print_table(list(columns.values()), ([row[key] for key in columns] for row in rows))
    if results.alerts:
        print_table(["Alert", "Raised"], Counter(alert.kind for alert in results.alerts).most_common())
    remark(f"{describe(results.counts)}. {summary['hotspots']:,} hotspots; the results are in {out}.")


def describe(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
