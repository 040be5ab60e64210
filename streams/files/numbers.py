"""Numbers as people write them: with decimal commas, thousands separators, or a typographic minus."""

import polars as pl

from models.errors import InputError
from streams.files.sheets import blanked

_GAP = "[ '\u2019\u00a0\u202f]"
_SIGN = "[-+\u2212]?"
# The spellings that fit each decimal mark. "1,234" and "1.234" fit both.
_FITS = {
    mark: rf"^{_SIGN}(\d*|[1-9]\d{{0,2}}([{other}]\d{{3}})+|[1-9]\d{{0,2}}({_GAP}\d{{3}})+)"
    rf"([{mark}]\d+)?([eE][-+]?\d+)?$"
    for mark, other in (".,", ",.")
}
_FITS_EITHER = "|".join(_FITS.values())
TRUE, FALSE = ["true", "t", "yes", "y", "1"], ["false", "f", "no", "n", "0"]


def plain_numbers(frame: pl.DataFrame, separator: str | None = None) -> pl.DataFrame:
    """The frame with its columns of numbers respelled the plain way, where the table shows how to read them.

    A column that could be read either way follows the others, and is left alone if they do not say.

    >>> plain_numbers(pl.DataFrame({"a": ["0,5"], "b": ["1.234"], "c": ["x, y"]})).row(0)
    ('0.5', '1234', 'x, y')
    """
    figures = frame.select(pl.all().drop_nulls().head(50).str.contains(_FITS_EITHER).any())
    columns = [frame[flag.name] for flag in figures.iter_columns() if flag.item()]
    if separator != ";" and all(c.cast(pl.Float64, strict=False).count() == c.count() for c in columns):
        return frame
    marks = {cells.name: marks for cells in columns if (marks := _marks(cells))}
    certain = {mark for mark in marks.values() if len(mark) == 1}
    shared = certain.pop() if len(certain) == 1 else None
    respelled = []
    for name, own in marks.items():
        mark = own if len(own) == 1 else shared or _lone_mark(frame[name], separator)
        if mark == "," or (mark and frame[name].str.contains(f",|\u2212|{_GAP}").any()):
            respelled.append(_respelled(frame[name], mark))
    return frame.with_columns(respelled)


def to_numbers(cells: pl.Series, *, small: bool = False) -> pl.Series:
    """Cells as floats; null where a cell is no finite number. `small` says that none reaches 1,000.

    >>> to_numbers(pl.Series(["1 234,5", "NA", "x"])).to_list()
    [1234.5, None, None]
    """
    numbers = cells.cast(pl.Float64, strict=False)
    if cells.dtype == pl.String and numbers.null_count() > cells.null_count():
        cells = cells.str.normalize("NFKC")  # full-width digits
        marks = _marks(cells, share=0.5) or "."
        commas = cells.filter(cells.str.contains(_FITS[","]) & cells.str.contains(",", literal=True))
        if len(marks) == 2 and len(commas) and not small:
            raise _ambiguous(cells.name, commas[0])
        mark = "," if "," in marks and len(commas) else "."
        numbers = _respelled(cells, mark).cast(pl.Float64, strict=False)
        if small:
            numbers = (
                cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False).fill_null(numbers)
            )
    return numbers.set(~numbers.is_finite(), None)


def to_booleans(cells: pl.Series) -> pl.Series:
    """Cells such as yes, N, TRUE and 0 as booleans; null where a cell is neither."""
    meanings = dict.fromkeys(TRUE, True) | dict.fromkeys(FALSE, False)
    words = cells.cast(pl.String).str.to_lowercase()
    return words.replace_strict(meanings, default=None, return_dtype=pl.Boolean)


def _marks(cells: pl.Series, share: float = 0.9) -> str:
    """The decimal marks with which a column reads best; none if it is not a column of numbers."""
    cells = blanked(cells).drop_nulls()
    fitting = {mark: int(cells.str.contains(pattern).sum()) for mark, pattern in _FITS.items()}
    best = max(fitting.values())
    return "".join(mark for mark, count in fitting.items() if count == best >= share * len(cells))


def _lone_mark(cells: pl.Series, separator: str | None) -> str | None:
    """In a column such as 800 and 1,250 only the large numbers have a mark, so it groups thousands."""
    if separator == "," and cells.str.contains(",", literal=True).any():
        return "." if cells.str.contains(r"^\d{1,3}$").any() else None
    if separator == ";" and cells.str.contains(r"^[1-9]\d\d$").any():
        dotted = cells.filter(cells.str.contains(r"^-?\d+\.\d{3}$"))
        if len(dotted):
            raise _ambiguous(cells.name, dotted[0])
    return None


def _ambiguous(column: str, example: str) -> InputError:
    return InputError(
        f"{example!r} in the column {column!r} is ambiguous: its mark could be a decimal one or a thousands "
        "separator. Save the numbers without thousands separators, or with a decimal point"
    )


def _respelled(cells: pl.Series, mark: str) -> pl.Series:
    other = "," if mark == "." else r"\."
    plain = cells.str.replace_all(f"{other}|{_GAP}", "").str.replace_many([",", "\u2212"], [".", "-"])
    return plain.zip_with(cells.str.contains(_FITS[mark]).fill_null(False), cells)
