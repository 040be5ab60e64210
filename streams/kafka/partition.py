"""One partition of the order of record, in the hands of one worker."""

import logging
import secrets
import time
from collections.abc import Iterable

import msgspec

from streams.batching import rejoined
from streams.checks import wall_clock
from streams.events import Batch, Tick
from streams.kafka.record import Routed, decode_routed, partition_of
from streams.positions import POSITIONS, Position, decode_position, position_key
from streams.processor import Outcome, Processor
from streams.settings import MonitorSettings
from streams.stores.store import Commit, Store

log = logging.getLogger(__name__)


class Partition:
    """Its position is committed with its results, and only while nobody else has claimed it."""

    def __init__(self, store: Store, settings: MonitorSettings, topic: str, number: int, of: int) -> None:
        self._store, self._settings, self._key = store, settings, position_key(topic, number)
        self._owns = lambda jurisdiction: partition_of(jurisdiction, of) == number
        self._stored: bytes | None = None
        self.position = Position()
        self.moved_at = time.monotonic()
        self.gap_since: float | None = None  # since when messages have come that are not the next

    def claim(self, earliest: int, end: int) -> int:
        """Take the partition over, given the offsets that Kafka holds. Returns the offset to read from."""
        stored = self._store.get(POSITIONS, self._key)
        if stored is None or stored != self._stored:
            self._processor = Processor(self._store, self._settings, self._owns)
        position = decode_position(stored) if stored else Position()
        offset = earliest if position.offset is None else position.offset
        if offset < earliest:
            log.critical("DATA LOST: Kafka deleted %d unread batches of %s", earliest - offset, self._key)
            position.lost += earliest - offset
        elif offset > end:
            log.critical("%s ends before the stored position, so it is read again from its start", self._key)
        position.offset = offset if earliest <= offset <= end else earliest
        position.owner, position.committed = secrets.token_hex(8), position.committed or wall_clock()
        self._stored = stored
        self._store.commit(self._guarded(position))
        self._moved(position)
        return position.offset

    def process(self, messages: Iterable[tuple[int, bytes]]) -> tuple[Outcome, int] | None:
        """Process and commit the messages that come next. Returns the outcome, and when the first was sent.

        After a rebalance Faust repeats some messages and drops others, so only offsets are believed.
        """
        position = msgspec.structs.replace(self.position)
        assert position.offset is not None
        routed: list[Routed] = []
        for offset, value in messages:
            if offset == position.offset:
                routed.append(self._decode(offset, value))
                position.offset += 1
            elif offset > position.offset:
                self.gap_since = self.gap_since or time.monotonic()
        if not routed:
            return None
        inputs: list[Batch | Tick] = [item for each in routed if (item := each.batch or each.tick)]
        position.sent, position.committed = routed[-1].sent, wall_clock()
        position.lost += sum(each.lost for each in routed)
        outcome = self._processor.process(rejoined(inputs), self._guarded(position))
        self._moved(position)
        return outcome, routed[0].sent

    def _decode(self, offset: int, value: bytes) -> Routed:
        try:
            return decode_routed(value or b"")
        except (msgspec.DecodeError, UnicodeDecodeError):
            log.error("%s/%d was not written by the router, and is passed over", self._key, offset)
            return Routed(self.position.sent)

    def _guarded(self, position: Position) -> Commit:
        commit = Commit()
        commit.expect(POSITIONS, self._key, self._stored)
        commit.put(POSITIONS, self._key, msgspec.json.encode(position))
        return commit

    def _moved(self, position: Position) -> None:
        self.position, self._stored = position, msgspec.json.encode(position)
        self.moved_at, self.gap_since = time.monotonic(), None
