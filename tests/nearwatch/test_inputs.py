from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from models.errors import InputError
from models.units import DAY
from nearwatch.inputs import as_table
from tests.streams.files.samples import event, saved

COLUMNS = {
    "id": [2, 1],
    "time": [datetime(1970, 1, 3), datetime(1970, 1, 2)],
    "lon": [-75.123456789012, -75.2],
    "lat": [39.9, 40.0],
    "category": ["theft", "arson"],
}
FORMS = {
    "dict": lambda: COLUMNS,
    "arrays": lambda: (
        {name: np.array(values) for name, values in COLUMNS.items()}
        | {"time": np.array([2, 1], "datetime64[D]")}
    ),
    "pandas": lambda: pd.DataFrame(COLUMNS, index=[7, 3]).astype({"id": float, "category": "category"}),
    "pandas, nullable": lambda: pd.DataFrame(COLUMNS).convert_dtypes(),
    "pandas, zoned": lambda: pd.DataFrame(COLUMNS).assign(
        time=lambda f: f.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    ),
    "pandas, indexed": lambda: pd.DataFrame(COLUMNS).set_index("id"),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "lazy": lambda: pl.LazyFrame(COLUMNS),
    "records": lambda: pl.DataFrame(COLUMNS).to_dicts(),
}


@pytest.mark.parametrize("form", FORMS)
def test_data_in_memory_gives_the_same_table(form):
    table = as_table(FORMS[form]())
    assert (table.ids, table.time.tolist()) == (["1", "2"], [DAY, 2 * DAY])
    assert table.lon.tolist() == [-75.2, -75.123456789012]


def test_paths_may_come_from_a_glob(tmp_path):
    for name in "ab":
        saved(tmp_path, f"id,date,lon,lat\n{name},2024-03-01,-75.1,39.9\n", f"{name}.csv")
    assert as_table(tmp_path.glob("*.csv")).ids == ["a", "b"]


def test_rejected_rows_are_warned_of():
    with pytest.warns(UserWarning, match="1 of 2 rows rejected: `lat` is missing"):
        assert as_table(pd.DataFrame(COLUMNS | {"lat": [np.nan, 40.0]})).ids == ["1"]


def test_one_jurisdiction_must_be_chosen():
    events = [event("a", jurisdiction="north"), event("b", jurisdiction="south")]
    with pytest.raises(InputError, match="north, south"):
        as_table(events)
    assert as_table(events, jurisdiction="south").ids == ["b"]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (COLUMNS | {"lat": [1.0]}, {}, "differ in length"),
        (COLUMNS, {"start": "1999-01-01"}, "no incidents: 2 rows read, 2 filtered out"),
        (COLUMNS, {"end": "1/2/1999"}, "YYYY-MM-DD"),
        (np.zeros((2, 3)), {}, "cannot read a ndarray"),
    ],
)
def test_unusable_data_is_refused_with_the_cause(data, options, cause):
    with pytest.raises(InputError, match=cause):
        as_table(data, **options)
