"""The log through which committed alerts reach the life cycle and delivery."""

from collections.abc import Iterator

import msgspec

from alerts.alert import Alert
from streams.stores.store import Commit, Store

OUTBOX = "outbox"


class Posted(msgspec.Struct):
    alert: Alert
    received: int | None  # when the event behind it arrived, for measuring latency


_decode = msgspec.json.Decoder(Posted).decode


def post(commit: Commit, alert: Alert, received: int | None) -> None:
    commit.append(OUTBOX, msgspec.json.encode(Posted(alert, received)))


def posted(store: Store, after: int = 0) -> Iterator[tuple[int, Posted]]:
    """Entries numbered above `after`. Whoever takes them over trims the log."""
    for number, entry in store.entries(OUTBOX, after):
        yield number, _decode(entry)
