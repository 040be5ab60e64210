"""`nearwatch backtest`."""

from typing import TYPE_CHECKING, Any

import click

from nearwatch.cli.inputs import file_options, load
from nearwatch.cli.output import print_json, print_table, progress, remark

if TYPE_CHECKING:
    from nearwatch.backtest.alerts import AlertScores, Score

COLUMNS = ("alerts", "a week", "shuffled", "share", "lift", "95% interval", "planted", "flagged")
LEGEND = """\
shuffled: alerts when times are dealt out at random, and their share of the real ones.
lift: incidents within 250 m in the week after an alert, over what the place's history foretold.
flagged: planted series (six incidents within 200 m in five days) flagged by the fifth.
"""
RUNS = click.IntRange(0, 1000)


@click.command()
@file_options
@click.option("--false-alerts", type=float, metavar="N", help="The budget, a month.  [default: 3]")
@click.option("--shuffles", type=RUNS, default=10, show_default=True, help="Runs on shuffled times.")
@click.option("--plantings", type=RUNS, default=5, show_default=True, help="Runs with planted series.")
@click.option("--share", type=float, help="The share of the area that watch zones cover.  [default: 0.02]")
@click.option("--cell", type=float, metavar="METRES", help="The side of a watch zone.  [default: 200]")
@click.option("--area", type=float, metavar="KM2", help="The jurisdiction's area.  [default: estimated]")
def backtest(as_json: bool, shuffles: int, plantings: int, **given: Any) -> None:
    """Measure alerts and watch zones on history, with no look-ahead.

    Each incident is released at its `reported` time, or at its own time if it has none.
    """
    from nearwatch.backtest.history import backtest_table, overrides
    from nearwatch.backtest.zones import ZONE_COLUMNS, zone_rows

    changed = overrides(*map(given.pop, ("false_alerts", "share", "cell", "area")))
    inputs = load(overrides=changed, **given)
    table = inputs.table
    with progress("Replaying", 2 + shuffles + plantings) as advance:
        result = backtest_table(
            table, inputs.settings, inputs.zone, shuffles, plantings, inputs.seed, advance
        )
    for note in result.notes:
        remark(note)
    if as_json:
        print_json(result)
        return
    if result.alerts:
        _print_alerts(result.alerts)
    print_table(ZONE_COLUMNS, zone_rows(result.zones), "Watch zones")


def _print_alerts(scores: "AlertScores") -> None:
    rows = [(score.category, *_cells(score)) for score in scores.categories]
    if len(rows) > 1:
        rows.append(("All", *_cells(scores.total)))
    title = f"Emerging-hotspot alerts, {scores.start:%Y-%m-%d} to {scores.end:%Y-%m-%d}"
    print_table(("category", *COLUMNS), rows, title)
    rows = [(f"{score.false_alerts:g}", *_cells(score)) for score in scores.tradeoff]
    print_table(("false alerts a month", *COLUMNS), rows, "As the budget moves")
    click.echo(LEGEND)


def _cells(score: "Score") -> tuple[Any, ...]:
    def shown(value: float | None, form: str) -> str | None:
        return None if value is None else format(value, form)

    return (
        score.alerts,
        shown(score.per_week, ".2f"),
        shown(score.shuffled, ".1f"),
        shown(score.shuffled_share, ".0%"),
        shown(score.lift, ".2f"),
        score.lift_interval and "{:.1f} to {:.1f}".format(*score.lift_interval),
        score.planted,
        shown(score.planted_flagged, ".0%"),
    )
