"""Positions, ownership and message size, against both stores."""

import msgspec
import pytest

from streams.events import Batch, Rejection
from streams.kafka.partition import Partition
from streams.kafka.record import BATCH_BYTES, Routed, _messages, decode_routed
from streams.settings import MonitorSettings
from streams.stores.store import Conflict
from streams.views import Views
from tests.oracle import incident


def message(offset):
    return offset, msgspec.json.encode(Routed(1, Batch(jurisdiction="town", incidents=[incident(offset)])))


def partition(store):
    return Partition(store, MonitorSettings(), "batches", 0, 1)


def tally(store):
    return tuple(Views(store, MonitorSettings()).status("town")["incidents"].values())


def test_a_worker_that_lost_its_partition_cannot_write(store):
    old, new = partition(store), partition(store)
    old.claim(0, 5)
    old.process([message(0)])
    assert new.claim(0, 5) == 1
    with pytest.raises(Conflict):
        old.process([message(1)])
    assert tally(store) == (1, 0, 0)


def test_only_the_next_offset_is_processed(store):
    own = partition(store)
    own.claim(0, 5)
    own.process([message(0), message(0), message(1), (2, b"not from the router")])
    assert own.process([message(1), message(4)]) is None
    assert own.gap_since is not None
    assert (tally(store), partition(store).claim(0, 5)) == ((2, 0, 0), 3)


def test_batches_that_kafka_deleted_unread_are_counted_and_logged(store, caplog):
    partition(store).claim(0, 5)
    late = partition(store)
    assert (late.claim(40, 50), late.position.lost) == (40, 40)
    assert "DATA LOST" in caplog.text


def test_a_topic_that_was_made_anew_is_read_from_its_start(store):
    partition(store).claim(70, 90)
    assert partition(store).claim(0, 3) == 0


def test_large_batches_are_cut_to_size_in_order():
    events = [incident(n, attributes={"notes": "x" * (30_000 if n < 70 else 10)}) for n in range(3000)]
    refused = [Rejection("incidents", "undecodable", "", str(n), "\0" * 4000) for n in range(100)]
    messages = list(
        _messages(Batch(jurisdiction="town", backfill=True, incidents=events, rejections=refused))
    )
    batches = [decode_routed(each).batch for each in messages]
    assert max(map(len, messages)) <= BATCH_BYTES
    assert [event for batch in batches for event in batch.incidents] == events
    assert [rejection for batch in batches for rejection in batch.rejections] == refused
    assert all(batch.backfill for batch in batches)
