"""`nearwatch simulate`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from nearwatch.cli import options
from nearwatch.cli.output import print_json, remark

_SHARE = click.FloatRange(0, 1)


@click.command(context_settings={"show_default": True})
@click.option("--out", metavar="DIR", type=Path, required=True, help="For incidents.jsonl and truth.json.")
@click.option("--days", type=int, default=365)
@click.option("--per-day", type=float, default=40, help="Incidents a day, on average.")
@click.option(
    "--end",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    default="2025-01-01",
    help="The day after the last.",
)
@click.option("--boost", type=_SHARE, default=0.2, help="The share in series by returning offenders.")
@click.option("--flag", type=_SHARE, default=0.2, help="The share at chronic places.")
@click.option("--solved", type=_SHARE, default=0.45, help="The share whose offenders become known.")
@click.option("--people", type=click.IntRange(0, 100_000), default=0, help="A cohort for supervision.jsonl.")
@click.option("--jurisdiction", default="default")
@options.seed
@options.as_json
def simulate(
    out: Path,
    days: int,
    per_day: float,
    end: datetime,
    people: int,
    seed: int,
    jurisdiction: str,
    as_json: bool,
    **shares: float,
) -> None:
    """Write a simulated city's incidents, in the order they are reported, with the truth behind them."""
    from nearwatch.outputs import write_json, write_json_lines
    from nearwatch.simulator.city import City
    from nearwatch.simulator.city_streets import DISTRICTS
    from nearwatch.simulator.cohort import Cohort

    city = City(
        days,
        per_day,
        seed,
        end=end.date(),
        jurisdiction=jurisdiction,
        boost=shares["boost"],
        flag=shares["flag"],
        solved=shares["solved"],
    )
    events, truth = city.events(), city.truth()
    out.mkdir(parents=True, exist_ok=True)
    write_json_lines(events, out / "incidents.jsonl")
    write_json(truth, out / "truth.json")
    counts = {"incidents": len(city), "revisions": len(events) - len(city), "series": len(truth["series"])}
    if people:
        cohort = Cohort(
            people=people,
            days=days,
            seed=seed,
            end=end.replace(tzinfo=UTC),
            communities=DISTRICTS,
            jurisdiction=jurisdiction,
        )
        write_json_lines(cohort.events, out / "supervision.jsonl")
        counts["supervision_events"] = len(cohort.events)
    if as_json:
        print_json(counts)
    else:
        made = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
        remark(f"Simulated {made} in {out}")
