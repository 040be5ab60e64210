"""Any supported file as a tidy table of text."""

import io
from pathlib import Path

import polars as pl

from models.errors import InputError
from streams.files.delimited import read_delimited
from streams.files.numbers import plain_numbers
from streams.files.records import is_json, json_bytes, read_records
from streams.files.sheets import Sheet, from_frame
from streams.files.sources import MAX_FILE_BYTES, Source, check_shape, check_size, naming, open_sources


def read_table(path: str | Path, *, encoding: str = "utf-8-sig") -> pl.DataFrame:
    """A file's rows under its header. Every column is text, trimmed, with null for an empty cell.

    Titles and empty rows are gone, and numbers are spelled the plain way. `to_numbers`, `to_booleans` and
    `to_times` give a column its type, and `find_column` finds it whatever its case.
    """
    sheets = [sheet for source in open_sources(path) for sheet in read_sheets(source, encoding)]
    for sheet in sheets:
        for line, problem, _ in sheet.broken:
            raise InputError(f"{sheet.name}, line {line}: {problem}")
        if sheet.frame.columns != sheets[0].frame.columns:
            raise InputError(
                f"{sheets[0].name} and {sheet.name} have different columns; unpack the one to read"
            )
    return pl.concat([sheet.frame for sheet in sheets])


def read_sheets(source: Source, encoding: str) -> list[Sheet]:
    with naming(source.name):
        if source.is_parquet:
            return [from_frame(source.name, _read_parquet(source.data))]
        if source.is_workbook:
            from streams.files.workbooks import read_workbook

            sheets = read_workbook(source)
        elif is_json(source):
            return [read_records(source.name, json_bytes(source, encoding))]
        else:
            sheets = [read_delimited(source.name, source.text(encoding))]
        for sheet in sheets:
            sheet.frame = plain_numbers(sheet.frame, sheet.separator)
        return sheets


def _read_parquet(data: bytes) -> pl.DataFrame:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"the Parquet file cannot be read: {str(error).splitlines()[0]}") from None
    # Repeated text is stored once, and would be written out for every row.
    sizes = (cells.str.len_bytes().cast(pl.Int64).sum() for cells in frame.select(pl.col(pl.String)))
    check_size(int(sum(sizes)), MAX_FILE_BYTES)
    return frame
