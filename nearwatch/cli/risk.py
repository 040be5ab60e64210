"""`nearwatch risk`: train, evaluate and apply risk models."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearwatch.cli import options, risk_live
from nearwatch.cli.output import print_json, print_table, remark
from nearwatch.cli.risk_options import exclude, read_rows, table_file

if TYPE_CHECKING:
    from models.risk.model import RiskModel
    from nearwatch.risk.tables import Rows

HORIZON = 365  # days, for event history
_HISTORY_OPTIONS = ("timezone", "until", "followed_after_discharge")
_LEVEL: dict[str, Any] = {"type": float, "metavar": "P", "is_flag": False, "flag_value": 0.05}

outcome_options = options.together(
    click.option("--outcome", metavar="COL", help="The column that says what happened: 1 or 0, yes or no."),
    click.option(
        "--positive", metavar="VALUE", help="The value of the outcome that counts, if it is another."
    ),
    click.option("--person", metavar="COL", help="Names each row's person, if people have several rows."),
    click.option("--history", is_flag=True, help="FILE holds supervision events; the outcome is an arrest."),
    click.option("--timezone", metavar="ZONE", help="With --history: the zone of times that have no offset."),
    click.option("--until", metavar="YYYY-MM-DD", help="With --history: it is complete through this date."),
    click.option(
        "--followed-after-discharge", is_flag=True, help="With --history: arrests still get recorded."
    ),
)


@click.group()
def risk() -> None:
    """Train, evaluate, apply and activate recidivism risk models."""


for live in risk_live.COMMANDS:
    risk.add_command(live)


@risk.command()
@table_file
@outcome_options
@click.option(
    "--out", metavar="MODEL", required=True, type=click.Path(dir_okay=False), help="The JSON to write."
)
@exclude
@click.option(
    "--horizon", "horizon_days", type=click.IntRange(1, 36_500), metavar="DAYS", help="The outcome's period."
)
@click.option("--name", help="Starts the model's version.")
@click.option("--plain", is_flag=True, help="The textbook regression: --penalty 0 --numbers linear.")
@click.option("--penalty", metavar="cv|NUMBER", help="The ridge penalty.  [default: cv, by cross-validation]")
@click.option("--numbers", type=click.Choice(["spline", "bins", "linear"]), help="[default: spline]")
@click.option(
    "--no-interactions", is_flag=True, help="Keep the model additive, even if pairs predict better."
)
@click.option("--screen", **_LEVEL, help="Drop columns whose chi-square p is above P (0.05 if left out).")
@click.option("--eliminate", **_LEVEL, help="Backward elimination until every p is within P (likewise).")
@click.option(
    "--threshold",
    type=float,
    help="The score that flags a person.  [default: one that flags as many as have the outcome]",
)
@click.option("--categorical", metavar="COL", multiple=True, help="Numbers that are codes. Repeatable.")
@click.option("--keep", metavar="COL", multiple=True, help="Use it although it looks like an id or a leak.")
@options.seed
@options.as_json
def train(
    file: str, encoding: str | None, out: str, no_interactions: bool, as_json: bool, **given: Any
) -> None:
    """Fit a logistic model on a table, or on event history, and write it as readable JSON.

    Race, ethnicity, ids and columns that leak the outcome are named and left out.
    """
    from nearwatch.risk.training import train_risk

    if Path(out).resolve() == Path(file).resolve():
        raise click.BadParameter("it would overwrite the input", param_hint="--out")
    history = given["history"]
    rows = _labelled_rows(file, encoding, given, given["horizon_days"])
    if history:
        from nearwatch.supervision.history import NOT_FEATURES

        given["exclude"] += tuple(NOT_FEATURES)
        given["horizon_days"] = given["horizon_days"] or HORIZON
    chosen = {name: value for name, value in given.items() if value is not None}
    model = train_risk(rows, interactions=not no_interactions, **chosen)
    Path(out).write_bytes(model.to_json())
    _describe(model, as_json)
    remark(f"Wrote {out}.")


@risk.command()
@click.argument("model")
@options.as_json
def show(model: str, as_json: bool) -> None:
    """Print a model's coefficient table, and what was left out of it."""
    from streams.supervision.model_files import load_model

    _describe(load_model(model), as_json)


@risk.command()
@click.argument("model")
@table_file
@click.option(
    "--copy", metavar="COL", multiple=True, help="Copy a column to the output, as ids are. Repeatable."
)
@click.option("--explain", is_flag=True, help="Add the largest contributions, and the rules that match.")
@options.as_json
def score(
    model: str,
    file: str,
    encoding: str | None,
    where: dict[str, str],
    copy: tuple[str, ...],
    explain: bool,
    as_json: bool,
) -> None:
    """Write each row's probability as CSV, in the input's order.

    MODEL is a file from `risk train`, or paper-2018-2022.
    """
    from nearwatch.outputs import write_csv
    from nearwatch.risk.scoring import score_risk
    from streams.supervision.model_files import load_model

    loaded = load_model(model)
    scores = score_risk(loaded, read_rows(file, encoding).where(where), copy=copy, explain=explain)
    if as_json:
        click.echo(scores.write_json())
    else:
        write_csv(scores, sys.stdout)
    for note in (f"Model {loaded.version}: the probability of {loaded.predicts}.", *loaded.notes):
        remark(note)
    if unknown := scores["unknown"].drop_nulls().str.split("; ").explode().value_counts(sort=True).rows():
        remark(f"{scores['unknown'].count():,} of {len(scores):,} rows have values that could not be used:")
        for what, count in unknown:
            remark(f"  {what} ({count:,})")


@risk.command()
@click.argument("model")
@table_file
@outcome_options
@click.option(
    "--threshold",
    type=float,
    help="The score that flags a person.  [default: risk.threshold, or the model's own]",
)
@click.option("--group", "groups", metavar="COL", multiple=True, help="Audit by it, besides race and sex.")
@click.option("--out", metavar="CARD.html", type=click.Path(dir_okay=False), help="Write the model card.")
@options.config
@options.as_json
def evaluate(
    model: str,
    file: str,
    encoding: str | None,
    out: str | None,
    config: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Measure accuracy, calibration, workload and error rates by group, on rows the model has not seen."""
    from nearwatch.risk.card import model_card
    from nearwatch.risk.evaluating import evaluate_risk
    from nearwatch.risk.summaries import evaluation_summaries
    from nearwatch.settings import load_settings
    from streams.supervision.model_files import load_model

    if out and Path(out).resolve() in (Path(file).resolve(), Path(model).resolve()):
        raise click.BadParameter("it would overwrite an input", param_hint="--out")
    loaded = load_model(model)
    if given["threshold"] is None:
        given["threshold"] = load_settings(config).risk.threshold
    evaluation = evaluate_risk(loaded, _labelled_rows(file, encoding, given, loaded.horizon_days), **given)
    if as_json:
        print_json(evaluation)
    else:
        click.echo(f"Model {loaded.version}: the probability of {loaded.predicts}.")
        for summary in evaluation_summaries(evaluation):
            print_table(*summary)
    for note in evaluation.notes:
        remark(note)
    if out:
        Path(out).write_text(model_card(loaded, evaluation), encoding="utf-8")
    remark(f"Wrote {out}." if out else "For the model card, with calibration plots, add --out CARD.html.")


def _labelled_rows(
    file: str, encoding: str | None, given: dict[str, Any], horizon_days: int | None
) -> "Rows":
    """The table in a file, or the one built from its events. The options that chose it leave `given`."""
    history = given.pop("history")
    reading = {name: value for name in _HISTORY_OPTIONS if (value := given.pop(name))}
    if not history:
        if reading:
            raise click.UsageError("--timezone, --until and --followed-after-discharge need --history.")
        if not given["outcome"]:
            raise click.UsageError("Name the outcome's column with --outcome, or pass --history.")
        return read_rows(file, encoding)

    from nearwatch.risk.tables import as_rows
    from nearwatch.supervision.history import OUTCOME, history_table

    if encoding:
        reading["encoding"] = encoding
    table = history_table(file, horizon_days=horizon_days or HORIZON, seed=given.get("seed", 0), **reading)
    for note in table.notes:
        remark(note)
    given.update(outcome=given["outcome"] or OUTCOME, person="person")
    return as_rows(table.frame)


def _describe(model: "RiskModel", as_json: bool) -> None:
    from nearwatch.risk.summaries import training_summaries

    if as_json:
        print_json(
            {name: getattr(model, name) for name in ("version", "predicts", "threshold", "notes")}
            | model.training
        )
    else:
        click.echo(f"Model {model.version}: the probability of {model.predicts}.")
        click.echo(f"A score of {model.threshold:g} or more is high, unless risk.threshold is set.")
        for summary in training_summaries(model):
            print_table(*summary)
    for note in model.notes:
        remark(note)
