"""CSV and TSV, with whichever separator they were saved."""

import csv
import io
import re
from collections import Counter
from itertools import islice, zip_longest
from typing import Any

import polars as pl

from models.errors import InputError
from streams.files.sheets import SAMPLE_ROWS, Sheet, from_grid, header_row
from streams.files.sources import MEBIBYTE, check_shape

SEPARATORS = "\t;|,"  # in a tie the comma loses, since it is also found in numbers and prose
MAX_CELL_LENGTH = 16 * MEBIBYTE


def read_delimited(name: str, text: str) -> Sheet:
    if text.count("\0", 0, 1000) * 10 > len(text[:1000]):
        raise InputError("this is not a text table, or it is UTF-16 and needs --encoding utf-16")
    csv.field_size_limit(MAX_CELL_LENGTH)
    start = text[: MEBIBYTE // 4]
    samples = {mark: list(islice(_rows(start, mark), SAMPLE_ROWS)) for mark in SEPARATORS}
    separator = max(SEPARATORS, key=lambda mark: _regularity(samples[mark]))
    # One column more than the header shows which rows spill over.
    width = len(samples[separator][header_row(samples[separator])]) + 1
    lines = max(text.count("\n"), text.count("\r"))
    check_shape(lines, width - 1, len(text))
    schema = {str(index): pl.String for index in range(width)}
    grid = _well_formed(text, separator, schema)
    # Fewer rows than lines may be down to a stray quote, which `csv` can tell.
    if grid is None or len(grid) < lines:
        grid = _as_typed(text, separator, schema)
    sheet = from_grid(name, grid)
    sheet.separator = separator
    return sheet


def _rows(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _regularity(rows: list[list[str]]) -> float:
    """The share of rows that a separator cuts into the same number of cells."""
    widths = [len(row) for row in rows if row]
    return max(Counter(width for width in widths if width > 1).values(), default=0) / max(len(widths), 1)


def _well_formed(text: str, separator: str, schema: dict[str, type[pl.String]]) -> pl.DataFrame | None:
    """The cells by Polars, which is ten times quicker than `csv` but needs regular quotes and line ends."""
    if re.search(r"\r(?!\n)", text) or f'{separator} "' in text or re.search(f'" +[{separator}\r\n]', text):
        return None
    try:
        grid = pl.read_csv(
            (separator * (len(schema) - 1) + "\n" + text).encode(),  # the first row sets the width
            has_header=False,
            separator=separator,
            schema=schema,
        ).slice(1)
    except pl.exceptions.PolarsError:
        return None
    return grid


def _as_typed(text: str, separator: str, schema: dict[str, type[pl.String]]) -> pl.DataFrame:
    reader, rows, line = _rows(text, separator), [], 1
    last = len(schema) - 1
    try:
        for row in reader:
            if reader.line_num > line and any(_swallowed_rows(cell, separator, last) for cell in row):
                raise InputError(f"a quote opens on line {line} and is not closed")
            line = reader.line_num + 1
            rows.append(row if len(row) <= last else [*row[:last], "".join(row[last:])])
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; a quote may not be closed") from None
    columns = list(zip_longest([None] * len(schema), *rows))
    return pl.DataFrame(columns, schema=schema, orient="col").slice(1)


def _swallowed_rows(cell: str, separator: str, width: int) -> bool:
    """Whether a cell of several lines holds what looks like a whole row."""
    return any(line.count(separator) >= max(width - 1, 2) for line in cell.splitlines()[1:])
