import numpy as np
import pytest

from models.errors import InputError
from models.risk.columns import Column
from models.risk.variables import read_variable
from tests.models.risk.people import fit, simulate

COLUMNS, Y, _ = simulate(1000)
RANDOM = np.random.default_rng(5)
CHANCE = RANDOM.random(1000)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("Race", RANDOM.integers(1, 4, 1000), "race"),
        ("group", RANDOM.choice(["White", "Black", "Asian"], 1000).tolist(), "race"),
        ("n", RANDOM.permutation(1000), "id"),
        ("ref", [f"p{i}" for i in range(1000)], "id"),
        ("OfficerID", RANDOM.integers(1, 20, 1000), "id"),
        ("released", [f"2020-01-{day:02}" for day in RANDOM.integers(1, 29, 1000)], "dates"),
        ("Release Date", RANDOM.integers(43_800, 44_100, 1000), "dates"),
        ("Training_Sample", CHANCE < 0.7, "split"),
        ("state", ["GA"] * 1000, "one value"),
        ("copy", Y, "leak"),
        ("days", np.where(Y, RANDOM.integers(1, 365, 1000), 365), "leak"),
        ("charge", [("theft", "fraud")[i % 2] if y else None for i, y in enumerate(Y)], "leak"),
        ("jailed", Y * (CHANCE < 0.4), "leak"),
        ("arrest_year2", (1 - Y) * (CHANCE < 0.15), "leak"),
    ],
)
def test_a_column_is_named_and_left_out(name, cells, reason):
    model = fit(COLUMNS | {name: cells}, Y)
    assert model.columns == list(COLUMNS)
    assert reason in model.training["left_out"][name]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("has_id", CHANCE < 0.5),
        ("income", RANDOM.choice(90_000, 1000, replace=False)),
        ("paid_to_date", RANDOM.choice(90_000, 1000)),
        ("over_70", (1 - Y) * (CHANCE < 0.1)),
        ("strong", Y * 1.5 + RANDOM.normal(size=1000)),
    ],
)
def test_an_honest_column_stays(name, cells):
    assert name in fit(COLUMNS | {name: cells}, Y).columns


def test_keep_overrides_a_suspicion_but_never_race():
    model = fit(COLUMNS | {"jailed": Y * (CHANCE < 0.4), "race": CHANCE < 0.5}, Y, keep=("jailed", "race"))
    assert model.columns == [*COLUMNS, "jailed"]


def test_rare_values_stay_out_of_the_model_file():
    work = ["works for J. Doe", *COLUMNS["work"][1:]]
    assert b"Doe" not in fit(COLUMNS | {"work": work}, Y).to_json()


@pytest.mark.parametrize(
    "labels",
    [
        ["under 18", "18-22", "23 \N{EN DASH} 27", "28 to 47", "48 or older"],
        ["Less than 1 year", "1-2 years", "Greater than 2 to 3 years", "More than 3 years"],
        ["0-6 months", "7-11 months", "1-2 years", "3+ years"],
        ["None", "1", "2", "9", "10 or more"],
        ["<5", "5", ">5"],
    ],
)
def test_bands_are_read_in_their_order(labels):
    variable = read_variable("x", Column.of(labels[::-1]))
    assert variable.numbers is not None
    assert variable.codes.tolist() == list(range(len(labels)))[::-1]


def test_codes_are_categories():
    assert read_variable("zip_code", Column.of([30301, 30002.0, "30301"])).labels == ["30002", "30301"]
    assert read_variable("x", Column.of([3, 20]), categorical=True).labels == ["3", "20"]


@pytest.mark.parametrize("cells", [["$1,200", "$900"] * 500, [*map(str, range(333))] * 3 + ["1O"]])
def test_numbers_written_another_way_are_refused(cells):
    with pytest.raises(InputError, match=r"'fine' holds numbers, but .* is not a plain number"):
        fit(COLUMNS | {"fine": cells}, Y)


def test_a_word_among_numbers_is_unknown_and_said_to_be():
    model = fit(COLUMNS | {"age": ["refused", *COLUMNS["age"][1:]]}, Y)
    assert any("'refused' is not a number" in note for note in model.notes)
    assert model.score({"age": "refused"}).unknown["age"] == "not a number"
