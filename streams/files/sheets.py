"""A table of text cells, tidied, that remembers where each row stood."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import polars as pl

from models.errors import InputError

SAMPLE_ROWS = 60  # the header is looked for among these
MAX_HEADING = 10_000
MISSING = ["na", "n/a", "#n/a", "nan", "null", "(null)", "<null>", "<na>", "nat", "\\n", "-"]
MISSING += ["#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"]  # a spreadsheet's failed formulas
_MISSING_SPELLINGS = ["NaN", "NaT", *MISSING, *map(str.upper, MISSING), *map(str.title, MISSING)]
_PADDING = " \t\r\n\u00a0\u202f\u200b\ufeff\0"
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)
_NO_UNITS = {*MISSING, "unknown", "missing", "?", "yes", "no", "true", "false"} - {"-"}
_BRACKETED = re.compile(r"\(.*\)|\[.*\]|-")
_FIGURE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*")


@dataclass
class Sheet:
    name: str
    frame: pl.DataFrame  # every column is text; an empty cell is null
    lines: pl.Series  # each row's number, as a spreadsheet or an editor shows it
    broken: list[tuple[int, str, str]] = field(default_factory=list)  # number, problem and text of a non-row
    is_log: bool = False  # JSON Lines, where a later line corrects an earlier one
    separator: str | None = None
    crs: str | None = None  # as the file itself states it
    notes: list[str] = field(default_factory=list)


@lru_cache(4096)
def key(name: str) -> str:
    """The form in which column names are compared.

    >>> key("Primary Type") == key("primary_type") == key("PrimaryType")
    True
    """
    return re.sub(r"[\W_]+", "", name.casefold())


def find_column(columns: Iterable[str], name: str) -> str | None:
    """The column of that name, whatever its case, spaces and punctuation."""
    columns = list(columns)
    return name if name in columns else next((c for c in columns if key(c) == key(name) != ""), None)


def blanked(cells: pl.Series) -> pl.Series:
    """The cells with NA, NULL and the like as nulls."""
    absent = cells.is_in(_MISSING_SPELLINGS)
    return cells.set(absent, None) if absent.any() else cells


def whole(cells: pl.Series) -> pl.Series:
    """Codes and counts without the ".0" that they gain in a column of floats."""
    if not cells.str.ends_with(".0").any():
        return cells
    return cells.str.replace(r"^(-?\d+)\.0$", "$1")


def header_row(rows: Sequence[Sequence[str | None]]) -> int:
    """Which of a table's first rows names the columns. Titles and notes above it fill few cells."""
    filled = [[cell.strip() for cell in row if cell and cell.strip()] for row in rows]
    used = [index for index, cells in enumerate(filled) if cells]
    if not used:
        raise InputError("the file is empty")
    sizes = sorted(len(filled[index]) for index in used)
    usual = sizes[len(sizes) * 3 // 4]
    wide = [index for index in used if len(filled[index]) > usual / 2 and filled[index][0][:2] != "# "]
    figures = {index: sum(bool(_FIGURE.fullmatch(cell)) for cell in filled[index]) for index in wide}
    for index, following in zip(wide, [*wide[1:], None], strict=False):
        if following is None or figures[following] or len(filled[following]) <= len(filled[index]):
            return index
    return used[0]


def from_grid(name: str, grid: pl.DataFrame, first_line: int = 1) -> Sheet:
    """A sheet from text cells among which the header is yet to be found."""
    top = header_row(grid.head(SAMPLE_ROWS).rows())
    if any(len(cell or "") > MAX_HEADING for cell in grid.row(top)):
        raise InputError(f"a column's name has over {MAX_HEADING:,} characters; this may not be a table")
    header = [" ".join((cell or "").strip(_PADDING).split()) for cell in grid.row(top)]
    width = max(index for index, cell in enumerate(header) if cell) + 1
    body = _trimmed(grid.slice(top + 1))
    lines = pl.int_range(first_line + top + 1, first_line + len(grid), eager=True)
    # Files joined end to end repeat their header.
    named = [
        pl.col(column).eq_missing(cell) for column, cell in zip(body.columns, header, strict=True) if cell
    ]
    body, lines = _without(body, lines, pl.all_horizontal(pl.all().is_null()) | pl.all_horizontal(named))
    body, lines = _without_remarks(body, lines)
    if _starts_with_units(body):
        body, lines = body.slice(1), lines.slice(1)
    broken = []
    spill = [column for column in body.columns[width:] if body[column].count()]
    if spill and body[spill[0]].count() < len(body):
        # A stray separator shifts the cells after it, so nothing in such a row can be trusted.
        over = pl.any_horizontal(pl.col(spill).is_not_null())
        marked = body.select(over).to_series()
        broken = [
            (line, f"the row has more cells than the header's {width}", ",".join(cell or "" for cell in row))
            for line, row in zip(lines.filter(marked), body.filter(marked).iter_rows(), strict=True)
        ]
        body, lines = _without(body, lines, over)
    elif spill:
        raise InputError(
            f"every row has more cells than the header's {width}. Name every column, and put quotes "
            "around values that hold the separator, such as numbers with decimal commas"
        )
    kept = [index for index in range(width) if header[index] or body[:, index].count()]
    body = body[:, kept]
    body.columns = _distinct([header[index] or f"column {index + 1}" for index in kept])
    return Sheet(name, body, lines, broken)


def from_frame(name: str, frame: pl.DataFrame, lines: Sequence[int] | None = None) -> Sheet:
    """A sheet from named columns of any type. Lists and structures become JSON."""
    columns = [_as_text(column) for column in frame.iter_columns() if column.dtype != pl.Binary]
    names = _distinct([column.name.strip(_PADDING) for column in columns])
    body = _trimmed(pl.DataFrame(list(map(pl.Series.alias, columns, names))))
    return Sheet(name, body, pl.Series(range(1, len(frame) + 1) if lines is None else lines, dtype=pl.Int64))


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested():
        wrapped = column.alias("v").to_frame().to_struct().struct.json_encode()
        return (
            wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None).alias(column.name)
        )
    if column.dtype.is_float():
        # Whole numbers turn into floats when their column has gaps; an id must not gain ".0" by that.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Object:
        return pl.Series(column.name, [None if v is None else str(v) for v in column], pl.String)
    if column.dtype == pl.Duration:
        return column.cast(pl.Duration("ns")).cast(pl.Int64).cast(pl.Time, strict=False).dt.to_string()
    return column.dt.to_string() if column.dtype.is_temporal() else column.cast(pl.String)


def _trimmed(frame: pl.DataFrame) -> pl.DataFrame:
    """Text that looks the same becomes the same: no padding, one form of each accent, one kind of space."""
    cells = pl.all().str.strip_chars(_PADDING)
    frame = frame.select(cells).select(pl.when(pl.all() != "").then(pl.all()))
    beyond_ascii = frame.select(pl.all().str.len_bytes().sum() > pl.all().str.len_chars().sum())
    names = [flag.name for flag in beyond_ascii.iter_columns() if flag.item()]
    return frame.with_columns(pl.col(names).str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " "))


def _without_remarks(body: pl.DataFrame, lines: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """Leave out comment lines, and a row of totals at the end."""
    if body.width > 2:  # more than one column, beside the one for spills
        alone = pl.all_horizontal(pl.nth(range(1, body.width)).is_null())
        body, lines = _without(body, lines, alone & pl.first().str.contains("^(#|```)").fill_null(False))
    last = [cell for row in body.tail(1).rows() for cell in row if cell]
    if last and _TOTAL.fullmatch(last[0]) and all(map(_FIGURE.fullmatch, last[1:])):
        return body.head(-1), lines.head(-1)
    return body, lines


def _starts_with_units(body: pl.DataFrame) -> bool:
    """Whether the first row is like "years, , USD": no digit, and words only above figures or in brackets."""
    top = [(cells[0], cells[1:]) for cells in body.head(SAMPLE_ROWS) if len(cells) > 1 and cells[0]]
    if any(re.search(r"\d", cell) or cell.lower() in _NO_UNITS for cell, _ in top):
        return False
    above_figures = [cell for cell, below in top if _all_figures(below)]
    others = [cell for cell, below in top if not _all_figures(below)]
    return len(top) > 1 and bool(above_figures) and all(map(_BRACKETED.fullmatch, others))


def _all_figures(cells: pl.Series) -> bool:
    filled = blanked(cells).drop_nulls()
    return len(filled) > 0 and all(map(_FIGURE.fullmatch, filled))


def _without(frame: pl.DataFrame, lines: pl.Series, unwanted: pl.Expr) -> tuple[pl.DataFrame, pl.Series]:
    kept = frame.select(~unwanted).to_series()
    return (frame, lines) if kept.all() else (frame.filter(kept), lines.filter(kept))


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        # Polars would take ^...$ for a pattern, and * for every column.
        candidate = name = "(*)" if name == "*" else name.removeprefix("^")
        number = 1
        while candidate in taken:
            number += 1
            candidate = f"{name} ({number})"
        taken[candidate] = None
    return list(taken)
