"""JSON as a table: JSON Lines, an array of objects, or GeoJSON points."""

import re
from typing import Any

import msgspec
import polars as pl

from models.errors import InputError
from streams.checks import KEPT_PAYLOAD_BYTES
from streams.files.sheets import Sheet, from_frame
from streams.files.sources import Source, check_shape

GEOMETRY = ("geometry.x", "geometry.y")
NOT_JSON = (msgspec.DecodeError, UnicodeError, RecursionError)


def is_json(source: Source) -> bool:
    named = _named(source.name, ".json", ".jsonl", ".ndjson", ".geojson")
    return named or bool(re.match(rb"(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*\"", source.data))


def json_bytes(source: Source, encoding: str) -> bytes:
    """UTF-8 is left undecoded, so that a bad byte costs one line."""
    data = source.data if encoding == "utf-8-sig" else source.text(encoding).encode()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        source.text(encoding)  # says what to do about UTF-16
    return data.removeprefix(b"\xef\xbb\xbf")


def json_lines(data: bytes) -> tuple[list[int], list[bytes]]:
    """The numbers and contents of the lines that are not blank."""
    check_shape(data.count(b"\n"), 1)
    lines = data.splitlines()
    numbers = [number for number, line in enumerate(lines, 1) if line and not line.isspace()]
    return numbers, lines if len(numbers) == len(lines) else [lines[number - 1] for number in numbers]


def read_records(name: str, data: bytes) -> Sheet:
    records: dict[int, dict[str, Any]] = {}
    broken, crs = [], None
    try:
        whole = msgspec.json.decode(data)
    except NOT_JSON as error:
        numbers, lines = json_lines(data)
        items = list(map(_decoded, lines))
        if not lines:
            raise InputError("the file is empty") from None
        if not any(isinstance(item, dict) for item in items[:1]) and not _named(name, ".jsonl", ".ndjson"):
            raise InputError(f"this is not valid JSON: {error}") from None
    else:
        if isinstance(whole, dict):
            crs = _stated_crs(whole)
            whole = whole["features"] if isinstance(whole.get("features"), list) else [whole]
        items = whole if isinstance(whole, list) else [whole]
        numbers, lines = list(range(1, len(items) + 1)), []
    for index, (number, item) in enumerate(zip(numbers, items, strict=True)):
        if isinstance(item, dict):
            records[number] = _flat(item)
        else:
            text = (lines[index] if lines else msgspec.json.encode(item))[:KEPT_PAYLOAD_BYTES]
            broken.append((number, "this is not a JSON object", text.decode(errors="replace")))
    names = dict.fromkeys(name for record in records.values() for name in record)
    check_shape(len(records), len(names), len(data))
    columns = [pl.Series(n, [_text(record.get(n)) for record in records.values()], pl.String) for n in names]
    sheet = from_frame(name, pl.DataFrame(columns), list(records))
    sheet.broken, sheet.crs, sheet.is_log = broken, crs, bool(lines)
    return sheet


def _named(name: str, *suffixes: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(suffixes)


def _decoded(line: bytes) -> Any:
    try:
        return msgspec.json.decode(line)
    except NOT_JSON:
        return None


def _stated_crs(collection: dict[str, Any]) -> str | None:
    match collection:
        case {"crs": {"properties": {"name": str(name)}}} if not name.endswith(("CRS84", "4326")):
            return name
    return None


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """A GeoJSON feature as one level of fields; any other record as it is."""
    if not {"geometry", "properties"} <= record.keys():
        return record
    flat = dict(record["properties"]) if isinstance(record.get("properties"), dict) else {}
    if record.get("id") is not None:
        flat["feature.id"] = record["id"]
    match record.get("geometry"):
        case {"type": "Point", "coordinates": [x, y, *_]} | {
            "coordinates": [[x, y, *_]],
            "type": "MultiPoint",
        }:
            flat.update(zip(GEOMETRY, (x, y), strict=True))
    return flat


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return msgspec.json.encode(value).decode().removesuffix(".0")
