"""Excel workbooks."""

import io
import re
import zipfile

import fastexcel

from models.errors import InputError
from streams.files.sheets import Sheet, from_grid
from streams.files.sources import ARCHIVE_ERRORS, Source, check_shape


def read_workbook(source: Source) -> list[Sheet]:
    """The largest visible worksheet, and any others that have the same columns."""
    sheets = []
    try:
        if source.data.startswith(b"PK"):
            _check_extent(source.data)
        book = fastexcel.read_excel(source.data)
        for title in book.sheet_names:
            cells = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            if cells.visible == "visible" and cells.height:
                grid = cells.to_polars()
                sheets.append((title, grid))
    except (fastexcel.FastExcelError, *ARCHIVE_ERRORS) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"the workbook cannot be read: {cause}") from None
    if not sheets:
        raise InputError("the workbook is empty")
    largest = max(sheets, key=lambda sheet: sum(sheet[1].count().row(0)))[1]
    main = from_grid(source.name, largest)
    chosen = []
    for title, grid in sheets:
        try:
            sheet = main if grid is largest else from_grid(source.name, grid)
        except InputError:
            sheet = None
        if sheet and sheet.frame.columns == main.frame.columns:
            sheet.name += f"/{title}" if len(sheets) > 1 else ""
            chosen.append(sheet)
        else:
            main.notes.append(f"{source.name}: left out the sheet {title!r}, which has other columns")
    return chosen


def _check_extent(data: bytes) -> None:
    """The reader lays out the whole rectangle, so one cell in a far corner would take all memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                xml = archive.read(name)
                cells = re.findall(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*>', xml)
                letters = max({column for column, _ in cells}, key=lambda c: (len(c), c), default=b"")
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                check_shape(max((int(row) for _, row in cells), default=0), width, len(xml))
