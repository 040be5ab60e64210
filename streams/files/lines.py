"""JSON Lines in nearwatch's own event format, read exactly as a deployment would read it."""

from collections.abc import Mapping
from typing import Any

import msgspec

from streams.checks import Gate, Refused
from streams.events import Event, Stream
from streams.files.findings import Findings
from streams.files.records import NOT_JSON, json_lines

SAMPLE_BYTES = 512 * 1024


class _Outline(msgspec.Struct, gc=False):
    """Just enough of a line to tell which stream it is for."""

    id: Any = None
    person: Any = None
    type: Any = None
    lon: Any = None


_decode_outline = msgspec.json.Decoder(_Outline).decode


def holds_events(data: bytes, gates: Mapping[Stream, Gate]) -> bool:
    """Whether the lines are events. Other JSON, such as a portal's, is read as a table."""
    for line in data[:SAMPLE_BYTES].splitlines()[:200]:
        for gate in gates.values():
            event: Any = _decoded(gate, line)
            needed = (
                ("time", "lon", "lat", "category")
                if gate.stream == "incidents"
                else ("time", "person", "type")
            )
            if event and (event.retracted or all(getattr(event, field) is not None for field in needed)):
                return True
    return False


def read_lines(name: str, data: bytes, gates: Mapping[Stream, Gate]) -> list[Findings]:
    numbers, lines = json_lines(data)
    if b'"person"' not in data:
        return [_read(name, numbers, lines, gates["incidents"])]
    streams = _streams(lines)
    found = []
    for stream, gate in gates.items():
        if own := [index for index, of_line in enumerate(streams) if of_line == stream]:
            found.append(_read(name, [numbers[i] for i in own], [lines[i] for i in own], gate))
    return found


def _read(name: str, numbers: list[int], lines: list[bytes], gate: Gate) -> Findings:
    refused: list[bytes] = []

    def position(index: int) -> str:
        refused.append(lines[index])
        return f"{name}:{numbers[index]}"

    events, rejections = gate.read(lines, position)
    partly_read = [_decoded(gate, line) for line in refused]
    return Findings(name, gate.stream, events, list(zip(rejections, partly_read, strict=True)))


def _decoded(gate: Gate, line: bytes) -> Event | None:
    try:
        return gate.decode(line)
    except Refused:
        return None


def _streams(lines: list[bytes]) -> list[Stream]:
    """Each line's stream. A retraction follows what it withdraws, and a broken line the majority."""
    outlines = []
    for line in lines:
        try:
            outlines.append(_decode_outline(line))
        except NOT_JSON:
            outlines.append(_Outline())
    streams: list[Stream | None] = [
        "supervision" if o.person and o.type else "incidents" if o.lon is not None else None for o in outlines
    ]
    by_id = {str(outline.id): stream for outline, stream in zip(outlines, streams, strict=True) if stream}
    usual: Stream = (
        "supervision" if streams.count("supervision") > streams.count("incidents") else "incidents"
    )
    return [s or by_id.get(str(outline.id), usual) for outline, s in zip(outlines, streams, strict=True)]
