"""How far each partition of the order of record has been processed, and by whom."""

import msgspec

from streams.stores.store import Store

POSITIONS = "positions"


class Position(msgspec.Struct):
    owner: str = ""  # new at each claim, so that the last owner's commits are refused
    offset: int | None = None  # of the next message; None before the first
    sent: int = 0  # when the last processed message was recorded
    committed: int = 0  # when it was processed
    lost: int = 0  # messages that Kafka deleted unread, ever


decode_position = msgspec.json.Decoder(Position).decode


def position_key(topic: str, partition: int) -> str:
    return f"{topic}/{partition}"


def positions(store: Store) -> dict[str, Position]:
    return {key: decode_position(packed) for key, packed in store.items(POSITIONS).items()}
