"""The `nearwatch risk` commands that act on a running server, and the one that makes a table of history."""

from typing import Any
from urllib.parse import quote

import click

from nearwatch.cli import options
from nearwatch.cli.output import print_json, print_table, remark

_server = options.together(options.url, options.token)
_scope = click.option("--jurisdiction", metavar="NAME", help="Only here.  [default: all, and later ones]")


def _call(url: str | None, token: str | None, method: str, path: str, body: Any = None, **query: Any) -> Any:
    from nearwatch.cli.client import Client

    with Client(url, token) as api:
        return api.request(method, path, body, **query)


def _report(answer: dict[str, Any], scope: str | None) -> None:
    where = f"in {scope}" if scope else "by default in every jurisdiction"
    click.echo(f"{'Model ' + answer['version'] if answer['version'] else 'No model'} is active {where}.")
    if scope and not answer["jurisdictions"]:
        remark(f"Nothing has come from {scope!r} yet. Check the name.")
    for note in answer.get("notes", ()):
        remark(note)


@click.command()
@click.argument("model", required=False)
@click.option("--none", "turn_off", is_flag=True, help="Stop scoring.")
@_scope
@_server
def activate(
    model: str | None, turn_off: bool, jurisdiction: str | None, url: str | None, token: str | None
) -> None:
    """Make a running server score with MODEL: a file, or paper-2018-2022. This raises no alert."""
    import msgspec

    from streams.supervision.model_files import load_model

    if (model is None) != turn_off:
        raise click.UsageError("give either MODEL or --none")
    content = msgspec.structs.replace(load_model(model), training={}) if model is not None else None
    _report(
        _call(url, token, "POST", "/api/risk/model", {"model": content, "jurisdiction": jurisdiction}),
        jurisdiction,
    )


@click.command()
@_scope
@_server
def rollback(jurisdiction: str | None, url: str | None, token: str | None) -> None:
    """Undo the latest activation."""
    _report(
        _call(url, token, "POST", "/api/risk/model/rollback", {"jurisdiction": jurisdiction}), jurisdiction
    )


@click.command()
@options.as_json
@_server
def status(as_json: bool, url: str | None, token: str | None) -> None:
    """Show each jurisdiction's model, and how far its scores have drifted."""
    answer = _call(url, token, "GET", "/api/risk/model")
    if as_json:
        print_json(answer)
        return
    figures = ("people", "rescoring", "score_mean", "high_share", "incomplete_share", "score_drift")
    if in_use := answer["jurisdictions"]:
        print_table(
            [
                "jurisdiction",
                "model",
                "threshold",
                "people",
                "to rescore",
                "mean",
                "high",
                "incomplete",
                "drift",
            ],
            (
                [row["jurisdiction"], row["version"], row.get("threshold"), *map(row["figures"].get, figures)]
                for row in in_use
            ),
        )
    if history := answer["activations"]:
        rows = ([a["time"][:19], a["version"], a["jurisdiction"] or "all", a["by"]] for a in history)
        print_table(["activated (UTC)", "model", "jurisdiction", "by"], rows)
    if not answer["default"] and not any(row["version"] for row in in_use):
        click.echo("No model is active, so nobody is scored. Choose one with `nearwatch risk activate`.")
    elif not in_use:
        click.echo(f"Model {answer['default']} is active. No events have come yet.")


@click.command()
@click.argument("person")
@click.option("--jurisdiction", metavar="NAME", help="Needed if the id is in several, or is not on record.")
@click.confirmation_option(prompt="Erase this person for good?", help="Do not ask.")
@_server
def erase(person: str, jurisdiction: str | None, url: str | None, token: str | None) -> None:
    """Erase PERSON's events, scores, overrides and alerts from a running server."""
    # Dots too, or an id of ".." would be taken for a step up the path.
    path = "/api/people/" + quote(person, safe="").replace(".", "%2E")
    answer = _call(url, token, "DELETE", path, jurisdiction=jurisdiction)
    done = "Erased" if answer["on_record"] else "Nobody had this id; its past events will now be refused"
    click.echo(f"{done} in {answer['jurisdiction']}.")


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--horizon", type=int, default=365, show_default=True, metavar="DAYS", help="Of the outcome.")
@click.option(
    "--every", type=int, default=90, show_default=True, metavar="DAYS", help="Between a person's rows."
)
@click.option("--until", metavar="YYYY-MM-DD", help="The history is complete through this date.")
@click.option("--followed-after-discharge", is_flag=True, help="Arrests are recorded after discharge too.")
@click.option(
    "--feature", "features", metavar="NAME", multiple=True, help="A further count, such as arrests_365d."
)
@click.option("--timezone", metavar="ZONE", help="Where local time is, such as America/New_York.")
@options.seed
def table(files: tuple[str, ...], horizon: int, every: int, **given: Any) -> None:
    """Write supervision events as a training table: CSV, with features as of each date and `arrest`."""
    import sys

    from nearwatch.outputs import write_csv
    from nearwatch.supervision.history import history_table

    history = history_table(list(files), horizon_days=horizon, every_days=every, **given)
    for note in history.notes:
        remark(note)
    write_csv(history.frame, sys.stdout)


COMMANDS = (activate, rollback, status, erase, table)
