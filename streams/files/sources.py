"""A file's bytes, out of any gzip or zip around them, within the size limits."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from models.errors import InputError

MEBIBYTE = 2**20
MAX_FILE_BYTES = 2048 * MEBIBYTE  # once unpacked
MAX_EXPANSION = 100  # real exports unpack to between 3 and 30 times their size
SMALL_FILE_BYTES = 64 * MEBIBYTE  # up to here, any expansion will do
MAX_ROWS = 20_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 200_000_000
SMALL_TABLE_CELLS = 5_000_000  # up to here, a table may be as empty as it likes

DATA_SUFFIXES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".geojson", ".parquet", ".xlsx"}
DOUBTFUL_SUFFIXES = {".json", ".txt"}  # beside other data, these are a download's notes
ARCHIVE_ERRORS = (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile, RuntimeError)


class Source(NamedTuple):
    name: str
    data: bytes

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @property
    def is_parquet(self) -> bool:
        return self.data.startswith(b"PAR1")

    def text(self, encoding: str) -> str:
        try:
            text = self.data.decode(encoding)
        except LookupError:
            raise InputError(f"unknown encoding {encoding!r}") from None
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"line {line} is not {encoding.removesuffix('-sig').upper()} text. Save the file as UTF-8, "
                "or name its encoding with --encoding (Windows uses cp1252 or utf-16)"
            ) from None
        return text.removeprefix("\ufeff")


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Put a file's name before any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def open_sources(path: str | Path) -> list[Source]:
    """The file itself, or each data file in it if it is a zip archive."""
    with naming(path):
        try:
            check_size(Path(path).stat().st_size, MAX_FILE_BYTES)
            with open(path, "rb") as file:
                data = _read(file, lambda: MAX_FILE_BYTES)  # a pipe has no size beforehand
            room = _room(len(data))
            if data.startswith(b"\x1f\x8b"):
                packed = io.BytesIO(data)
                data = _read(gzip.GzipFile(fileobj=packed), lambda: _room(packed.tell()))
            if data.startswith(b"PK\x03\x04"):
                return _unzip(Source(Path(path).name, data), room)
            return [Source(Path(path).name, data)]
        except ARCHIVE_ERRORS as error:
            raise InputError(f"the archive is damaged, cut short or locked ({error})") from None
        except OSError as error:
            raise InputError(error.strerror or str(error)) from None


def check_shape(rows: int, columns: int, characters: int = MAX_CELLS) -> None:
    """Refuse a table that is too large, or far larger than the characters that it is written in."""
    for size, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, min(MAX_CELLS, SMALL_TABLE_CELLS + 2 * characters), "cells"),
    ):
        if size > limit:
            raise InputError(f"the table has {size:,} {what}, and may have {limit:,}; split the file")


def _room(packed: int) -> int:
    """The most that so many bytes of an archive may unpack to."""
    return min(MAX_FILE_BYTES, max(SMALL_FILE_BYTES, MAX_EXPANSION * packed))


def _read(file: IO[bytes] | gzip.GzipFile, room: Callable[[], int]) -> bytes:
    whole = io.BytesIO()
    while chunk := file.read(8 * MEBIBYTE):
        whole.write(chunk)
        check_size(whole.tell(), room())
    return whole.getvalue()


def check_size(size: int, room: int) -> None:
    if size > room:
        raise InputError(
            f"it holds over {room // MEBIBYTE:,} MiB. The limit is {MAX_FILE_BYTES // MEBIBYTE:,} MiB, "
            f"and {MAX_EXPANSION} times the size of an archive; unpack or split the file"
        )


def _unzip(source: Source, room: int) -> list[Source]:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(size, room)
        if "xl/workbook.xml" in archive.namelist():
            return [source]
        # Archives made on a Mac hold a hidden twin of each file.
        visible = [name for name in archive.namelist() if not PurePosixPath(name).name.startswith(".")]
        for suffixes in (DATA_SUFFIXES, DOUBTFUL_SUFFIXES):
            if names := sorted(name for name in visible if PurePosixPath(name).suffix.lower() in suffixes):
                break
        else:
            raise InputError("the archive holds no CSV, TSV, JSON Lines, Parquet, xlsx or GeoJSON file")
        members = []
        for name in names:
            with archive.open(name) as file:
                member = Source(f"{source.name}/{name}", _read(file, lambda: room))
            members += _unzip(member, room // len(names)) if name.lower().endswith(".xlsx") else [member]
        return members
