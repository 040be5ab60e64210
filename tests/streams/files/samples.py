"""Small files for the readers' tests."""

import json

from streams.files.options import FileOptions
from streams.files.reader import read_files
from streams.settings import Zones

HEADER = "id,time,lon,lat,category"


def event(name, time="2024-03-01T10:00:00Z", **fields):
    return {"id": name, "time": time, "lon": -75.16, "lat": 39.95, "category": "theft"} | fields


def json_lines(*items):
    return "".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in items)


def saved(folder, content, name="a.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, name="a.csv", timezone=None, **options):
    """Read one file, and check on the way that every row is accounted for."""
    reading = read_files(
        [saved(folder, content, name)], FileOptions(zones=Zones(timezone=timezone), **options)
    )
    events = len(reading.incidents) + len(reading.supervision)
    assert reading.read == events + len(reading.rejections) + reading.joined + reading.filtered
    return reading


def times(reading):
    return [incident.time.isoformat() for incident in reading.incidents]


def refusals(reading):
    return [(rejection.position, rejection.reason) for rejection in reading.rejections]
