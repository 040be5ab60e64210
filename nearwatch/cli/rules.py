"""`nearwatch rules`: multidimensional association rules."""

from pathlib import Path
from typing import Any

import click

from nearwatch.cli import options
from nearwatch.cli.output import print_json, print_table, remark
from nearwatch.cli.risk_options import by_column, exclude, read_rows, table_file


@click.command()
@table_file
@click.option("--min-support", type=float, required=True, help="The share of rows that hold a rule's items.")
@click.option(
    "--min-confidence", type=float, required=True, help="The share of its antecedent's rows that do."
)
@click.option("--min-lift", type=float, default=0.0, help="Above 1 keeps only positive associations.")
@click.option("--max-items", type=int, help="The most items in a rule, counting both sides.")
@click.option("--merge", is_flag=True, help="Drop a rule when a more specific one has a higher lift.")
@click.option(
    "--consequent", metavar="COL[=VALUE]", multiple=True, help="Only rules that end so. Repeatable."
)
@click.option(
    "--reduct", metavar="COL", help="Mine only the attributes in Johnson's reduct for this decision."
)
@by_column("--split", metavar="COL=SEPARATOR", help="Its cells hold several values.")
@by_column("--cuts", metavar="COL=25,35,45", help="Put its numbers in bands that start there.")
@by_column("--bins", metavar="COL=N", help="Put its numbers in N equally filled bands.")
@by_column("--group", "groups", metavar="COL:NAME=CODE,PREFIX*", help="Count these codes as one value.")
@exclude
@click.option(
    "--attach", metavar="MODEL", help="Store the rules in this model file, to show beside its scores."
)
@click.option("--top", type=click.IntRange(min=1), default=40, show_default=True, help="Rows of the table.")
@options.as_json
def rules(file: str, encoding: str | None, attach: str | None, top: int, as_json: bool, **given: Any) -> None:
    """Mine association rules among the `attribute=value` items of a table, highest lift first."""
    from nearwatch.risk.rules import attach_rules, mine_rules, unsplit_columns
    from streams.supervision.model_files import load_model

    try:
        given["cuts"] = {name: list(map(float, text.split(","))) for name, text in given["cuts"].items()}
        given["bins"] = {name: int(text) for name, text in given["bins"].items()}
    except ValueError:
        raise click.UsageError(
            "--cuts takes numbers, as in age=25,35,45, and --bins one, as in age=4."
        ) from None
    given["groups"] = _groups(given["groups"])

    rows = read_rows(file, encoding)
    model = load_model(Path(attach)) if attach else None
    if model:
        # Mining only what the model can carry also keeps a leak from absorbing the useful rules.
        used = {rows.name(name) for name in (*model.columns, model.outcome)}
        given["exclude"] += tuple(name for name in rows.table if name not in used)
        given["consequent"] = given["consequent"] or f"{model.outcome}={model.training.get('positive') or 1}"
    book = mine_rules(rows, **given)

    if as_json:
        print_json(book)
    elif book.rules:
        shown = [
            [" and ".join(r.antecedent), " and ".join(r.consequent), r.support, r.confidence, r.lift]
            for r in book.rules[:top]
        ]
        print_table(["If", "Then", "Support", "Confidence", "Lift"], shown)
    if book.reduct is not None:
        remark(f"Reduct: {', '.join(book.reduct) or 'no attribute tells the decisions apart'}.")
    for name, separator in unsplit_columns(rows, book).items():
        remark(f"If cells of {name!r} hold several values, add --split '{name}={separator}'.")
    more = " --top shows more, and --json all." if len(book.rules) > top and not as_json else ""
    remark(f"{len(book.rules):,} rules from {book.rows:,} rows.{more}")
    if attach and model:
        model = attach_rules(model, book)
        Path(attach).write_bytes(model.to_json())
        remark(f"{attach} now carries {len(model.rules.rules) if model.rules else 0} rules.")


def _groups(texts: dict[str, str]) -> dict[str, dict[str, list[str]]]:
    groups: dict[str, dict[str, list[str]]] = {}
    for target, codes in texts.items():
        column, _, name = target.rpartition(":")
        if not (column and name):
            raise click.BadParameter("write it as in offence:theft=4002*,4010", param_hint="--group")
        groups.setdefault(column, {})[name] = [code.strip() for code in codes.split(",")]
    return groups
