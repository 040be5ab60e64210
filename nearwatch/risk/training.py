"""Training a risk model from a table."""

from collections.abc import Mapping
from typing import Any

import msgspec

from models.errors import InputError
from models.risk.fitting import fit_model
from models.risk.model import RiskModel
from models.risk.options import PLAIN, Options
from models.risk.values import name_key
from nearwatch.risk.outcomes import label
from nearwatch.risk.tables import Names, as_rows, listed

FEWEST = 5  # rows with each outcome


def train_risk(
    data: Any,
    outcome: str,
    *,
    exclude: Names = (),
    where: Mapping[str, object] | None = None,
    positive: object = None,
    person: str | None = None,
    horizon_days: int | None = None,
    name: str | None = None,
    plain: bool = False,
    categorical: Names = (),
    keep: Names = (),
    **options: Any,
) -> RiskModel:
    """Fit a model of `outcome` on the other columns of a file or data frame.

    Race, ethnicity, ids and columns that leak the outcome are left out, and `model.training` names them
    beside the coefficient table. `person` is a column whose rows must stay together in cross-validation.
    `plain` gives the unpenalised textbook regression. `options` are `penalty`, `numbers`, `interactions`,
    `screen`, `eliminate`, `threshold` and `seed`.
    """
    choices = (PLAIN if plain else {}) | options
    chosen = Options.checked(categorical=listed(categorical), keep=listed(keep), **choices)
    rows, y, outcome, notes = label(as_rows(data).where(where), outcome, positive)
    if min(y.sum(), len(y) - y.sum()) < FEWEST:
        raise InputError(
            f"Too little data: {y.sum():,.0f} of {len(y):,} rows have the outcome {outcome!r}. "
            f"At least {FEWEST} with it and {FEWEST} without it are needed, and hundreds to do well."
        )
    people = rows.people(person) if person else None
    unwanted = [column for column in listed(exclude) if name_key(column) != name_key(outcome)]
    table = rows.without([*unwanted, *(where or ()), *([person] if person else [])]).table

    model = fit_model(table, y, chosen, outcome=outcome, horizon_days=horizon_days, people=people)
    if not model.terms:
        reasons = "".join(f"\n  {column}: {why}" for column, why in model.training["left_out"].items())
        raise InputError(
            f"No column is left to learn from. --keep overrides a suspected id or leak.{reasons}"
        )
    model = msgspec.structs.replace(
        model,
        version=f"{name}-{model.version}" if name else model.version,
        notes=(*notes, *model.notes),
        training=model.training | {"positive": None if positive is None else str(positive)},
    )
    return RiskModel.from_json(model.to_json())  # whatever is returned can be saved and loaded
