"""Each bad event is rejected singly, with its reason."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.units import to_micros
from streams.checks import Gate
from streams.events import Batch
from streams.processor import Processor
from streams.settings import MonitorSettings, Zones
from streams.stores.sqlite import SqliteStore
from tests.oracle import START

GOOD = {"id": "a", "time": "2016-03-01T00:00:00Z", "lon": -75.16, "lat": 39.95, "category": "theft"}


def read(*messages, zones=Zones(), stream="incidents"):  # noqa: B008
    raw = [json.dumps(m).encode() if isinstance(m, dict) else m for m in messages]
    return Gate(stream, zones, to_micros(START)).read(raw, str)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (None, "undecodable"),
        (b"{", "undecodable"),
        (b'{"id": "\xff"}', "undecodable"),
        (b'{"id": "\\ud800"}', "undecodable"),
        (GOOD | {"lat": float("nan")}, "undecodable"),
        (b"[1]", "wrong_type"),
        (GOOD | {"lon": "west"}, "wrong_type"),
        (GOOD | {"lon": True}, "wrong_type"),
        (GOOD | {"offenders": ["x"]}, "wrong_type"),
        (GOOD | {"revision": -1}, "wrong_type"),
        (GOOD | {"revision": 2**70}, "wrong_type"),
        *(({k: v for k, v in GOOD.items() if k != field}, "missing_field") for field in GOOD),
        (GOOD | {"id": ""}, "missing_field"),
        (GOOD | {"category": "  "}, "missing_field"),
        (GOOD | {"lon": 0, "lat": 0}, "bad_coordinates"),
        (GOOD | {"lat": 90.01}, "bad_coordinates"),
        (GOOD | {"time": "2016-03-02T00:00:01Z"}, "bad_time"),
        (GOOD | {"time": "1025-03-01T00:00:00Z"}, "bad_time"),
        (GOOD | {"time": "0001-01-01T00:00:00+23:00"}, "bad_time"),
        (GOOD | {"time": "yesterday"}, "bad_time"),
        (GOOD | {"time": "2016-03-01T00:00:00"}, "bad_time"),
        (GOOD | {"id": "x" * 257}, "too_large"),
        (GOOD | {"offenders": [{}] * 501}, "too_large"),
        (GOOD | {"attributes": {"notes": "x" * 40_000}}, "too_large"),
        (GOOD | {"attributes": {"deep": json.loads("[" * 9 + "]" * 9)}}, "too_large"),
        (b'{"id": "a", "attributes": {"deep": ' + b"[" * 100_000 + b"]" * 100_000 + b"}}", "too_large"),
        (GOOD | {"padding": "x" * 300_000}, "too_large"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_event_does_not_stop_its_neighbours(message, reason):
    events, (rejection,) = read(GOOD, message, GOOD | {"id": "b"})
    assert ([event.id for event in events], rejection.reason, rejection.position) == (["a", "b"], reason, "1")


def test_what_is_just_inside_the_limits_passes():
    edges = [
        {"time": "2016-03-02T00:00:00Z"},
        {"lon": 180, "lat": -90},
        {"lon": 0},
        {"offenders": None, "extra": 1},
    ]
    assert read(*(GOOD | edge for edge in edges), {"id": "a", "retracted": True})[1] == []


def test_times_without_an_offset_take_their_jurisdictions_zone():
    zones = Zones(timezone="America/New_York", timezones={"osaka": "Asia/Tokyo"})
    local = GOOD | {"time": "2016-03-01T09:00:00"}
    events, _ = read(local, local | {"jurisdiction": "osaka"}, zones=zones)
    assert [event.time.isoformat()[-6:] for event in events] == ["-05:00", "+09:00"]


def test_a_rejection_goes_to_its_own_jurisdiction():
    assert read(GOOD | {"lat": 99, "jurisdiction": "north"})[1][0].jurisdiction == "north"


anything = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.datetimes().map(lambda t: f"{t.isoformat()}Z"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "age", "hometown"]), inner)
    ),
    max_leaves=6,
)
fields = st.sampled_from(
    [*GOOD, "area", "time_end", "reported", "revision", "retracted", "offenders", "attributes"]
)


@given(st.lists(st.dictionaries(fields, anything, max_size=2), max_size=8))
def test_whatever_passes_the_gate_can_be_routed_and_processed(changes):
    events, rejections = read(*(GOOD | {"id": str(n)} | change for n, change in enumerate(changes)))
    routed = msgspec.json.encode(Batch(jurisdiction="default", incidents=events, rejections=rejections))
    tally = (
        Processor(SqliteStore(), MonitorSettings()).process([msgspec.json.decode(routed, type=Batch)]).tally
    )
    assert tally.accepted + tally.duplicates + len(rejections) == len(changes)
