"""Mining association rules from a file or data frame, and carrying them in a risk model."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from models.errors import InputError
from models.risk.columns import Column
from models.risk.model import RiskModel
from models.risk.protected import is_protected
from models.risk.suspects import named_as_id
from models.risk.values import as_number, level_key, name_key
from models.rules.bitmaps import Attribute, Bitmaps, frequent_items, read_attributes
from models.rules.book import RuleBook
from models.rules.items import Recipe, item_key
from models.rules.mining import Limits, mine
from models.rules.reduct import johnson_reduct
from nearwatch.risk.tables import Names, Rows, as_rows, listed
from streams.supervision.model_files import ModelSource, load_model

MOST_CARRIED = 200  # rules in a model
FEWEST_BEHIND = 20  # rows behind a rule that is shown beside a person's score


def mine_rules(
    data: Any,
    min_support: float,
    min_confidence: float,
    *,
    min_lift: float = 0.0,
    max_items: int | None = None,
    merge: bool = False,
    consequent: Names = (),
    reduct: str | None = None,
    exclude: Names = (),
    where: Mapping[str, object] | None = None,
    split: Mapping[str, str] | None = None,
    cuts: Mapping[str, Sequence[float]] | None = None,
    bins: Mapping[str, int] | None = None,
    groups: Mapping[str, Mapping[str, Names]] | None = None,
) -> RuleBook:
    """Every rule within the limits, highest lift first. Items are `attribute=value`.

    `consequent` keeps the rules that end in an item (`"arrest=1"`) or in any value of a column (`"arrest"`).
    `reduct` names a decision column: only the attributes in Johnson's reduct for it are mined.
    By column, `split` gives the separator between several values in a cell, `cuts` the edges of bands,
    `bins` a number of equally filled bands, and `groups` names for sets of codes (`{"theft": "4002*"}`).
    """
    if not (0 < min_support <= 1 and 0 <= min_confidence <= 1):
        raise InputError("Support must be a share above 0 and up to 1, and confidence one from 0 to 1.")
    if not min_lift >= 0 or (max_items is not None and max_items < 2):
        raise InputError("Lift cannot be negative, and a rule has at least 2 items.")
    rows = as_rows(data).where(where).without([*listed(exclude), *(where or ())])
    recipes = _recipes(rows, split or {}, cuts or {}, bins or {}, groups or {})
    attributes = read_attributes(rows.table, recipes)
    targets = [item for text in listed(consequent) for item in _items(text, rows, attributes)]

    kept = None
    if reduct:
        kept = _reduct(rows, attributes, rows.name(reduct))
        wanted = {*kept, rows.name(reduct), *(name for name, _ in targets)}
        attributes = {name: attribute for name, attribute in attributes.items() if name in wanted}

    limits = Limits(min_support, min_confidence, min_lift, max_items, merge)
    bitmaps = frequent_items(attributes, rows.size, limits.least(rows.size))
    rules = mine(bitmaps, limits, _places(bitmaps, targets) if listed(consequent) else None)
    recipes = {name: recipes[name] for name in attributes}
    return RuleBook(rows=rows.size, attributes=recipes, reduct=kept, rules=rules)


def attach_rules(model: ModelSource, book: RuleBook) -> RiskModel:
    """A copy of the model that shows, beside each score, the rules that describe the person.

    It carries the strongest rules that end in the model's outcome and rest only on the model's own columns.
    So none uses race, or a column that was left out as a leak. Scores do not change.
    """
    model = load_model(model)
    inputs = set(map(name_key, model.columns))
    outcome = name_key(model.outcome), item_key(model.training.get("positive") or "1")

    def is_input(item: str) -> bool:
        name, value = book.split(item)
        return name_key(name) in inputs and not is_protected(name, [value])

    def is_outcome(item: str) -> bool:
        name, value = book.split(item)
        return (name_key(name), item_key(value)) == outcome

    suited = (
        rule
        for rule in book.rules
        if len(rule.consequent) == 1 and is_outcome(rule.consequent[0])
        if round(rule.support * book.rows) >= FEWEST_BEHIND and all(map(is_input, rule.antecedent))
    )
    rules = sorted(suited, key=lambda rule: -rule.lift)[:MOST_CARRIED]
    if not rules:
        raise InputError(
            f"No rule ends in {model.outcome}={outcome[1]}, uses only the model's columns and has "
            f"{FEWEST_BEHIND} rows behind it. Lower --min-support or --min-confidence."
        )
    used = {book.split(item)[0] for rule in rules for item in rule.antecedent + rule.consequent}
    recipes = {name: recipe for name, recipe in book.attributes.items() if name in used}
    return msgspec.structs.replace(model, rules=RuleBook(rows=book.rows, attributes=recipes, rules=rules))


def unsplit_columns(rows: Rows, book: RuleBook) -> dict[str, str]:
    """Columns that were read whole although their cells look like lists, with the likely separator."""
    return {
        name: separator
        for name, recipe in book.attributes.items()
        for separator in ";|"
        if not recipe.separator and any(separator in str(cell) for cell in rows.table[name].values[:1000])
    }


def _recipes(
    rows: Rows,
    split: Mapping[str, str],
    cuts: Mapping[str, Sequence[float]],
    bins: Mapping[str, int],
    groups: Mapping[str, Mapping[str, Names]],
) -> dict[str, Recipe]:
    parts: dict[str, dict[str, Any]] = {name: {} for name in rows.table}
    for name, separator in split.items():
        parts[rows.name(name)]["separator"] = separator
    for name, codes in groups.items():
        parts[rows.name(name)]["groups"] = {group: tuple(map(str, listed(codes[group]))) for group in codes}
    for name in [*cuts, *bins]:
        own = parts[rows.name(name)]
        if "cuts" in own:
            raise InputError(f"Column {name!r} has two sets of bands. Give it cuts or bins, once.")
        numbers = _numbers(name, rows.table[rows.name(name)], Recipe(**own))
        own["cuts"] = tuple(map(float, cuts[name])) if name in cuts else _quantiles(numbers, bins[name])
    return {name: Recipe(**own) for name, own in parts.items()}


def _numbers(name: str, column: Column, recipe: Recipe) -> list[tuple[float, int]]:
    """Each number in a column that is to be banded, with its rows."""
    numbers = []
    for cell, count in zip(column.values, column.counts().tolist(), strict=True):
        for value in recipe.values(cell):
            if (number := as_number(value)) is not None:
                numbers.append((number, count))
            elif value not in recipe.groups and level_key(value) is not None:
                raise InputError(f"Column {name!r} cannot be put in bands: {value!r} is not a plain number.")
    return numbers


def _quantiles(numbers: list[tuple[float, int]], bins: int) -> tuple[float, ...]:
    if not 2 <= bins <= 1000:
        raise InputError(f"The number of bins is from 2 to 1,000, not {bins}.")
    if not numbers:
        return ()
    values, counts = np.array(sorted(numbers)).T
    # Each band starts at the first value past its share of the rows.
    ends = values[np.searchsorted(counts.cumsum(), counts.sum() * np.arange(1, bins) / bins)]
    return tuple(
        np.unique(values[np.minimum(np.searchsorted(values, ends, "right"), len(values) - 1)]).tolist()
    )


def _items(text: str, rows: Rows, attributes: Mapping[str, Attribute]) -> list[tuple[str, str]]:
    """The items that "column" or "column=value" names."""
    name, has_value, value = (text, "", "") if text in attributes else text.partition("=")
    name = rows.name(name)
    values = attributes[name].values
    found = [(name, own) for own in values if not has_value or item_key(own) == item_key(value.strip())]
    if not found:
        raise InputError(f"No row has {text}. The values of {name!r} are: {', '.join(values[:12])}.")
    return found


def _places(bitmaps: Bitmaps, items: list[tuple[str, str]]) -> list[int]:
    wanted = set(items)
    return [place for place, item in enumerate(bitmaps.items) if item in wanted]


def _reduct(rows: Rows, attributes: Mapping[str, Attribute], decision: str) -> list[str]:
    """An id would be a reduct by itself, so ids are no candidates. Rows with no decision do not count."""
    column, held = attributes[decision].column, attributes[decision].held
    decided = np.array([bool(values) for values in held])[column.codes]
    if not decided.any():
        raise InputError(f"Column {decision!r} is blank in every row.")
    candidates = {
        name: attribute.codes()[decided]
        for name, attribute in attributes.items()
        if name != decision and not _is_id(name, attribute, rows.size)
    }
    return johnson_reduct(candidates, attributes[decision].codes()[decided])


def _is_id(name: str, attribute: Attribute, rows: int) -> bool:
    return len(attribute.values) > 2 and (named_as_id(name) or (rows >= 30 and len(attribute.values) == rows))
