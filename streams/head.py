"""The small record that each commit leaves for a jurisdiction: its clock, totals and status."""

from typing import Any

import msgspec

from models.units import NEVER
from streams.ledger import Clock, Tally
from streams.stores.store import Store

HEADS = "jurisdictions"


class Head(msgspec.Struct):
    run: str = ""  # new whenever a processor loads the jurisdiction; readers then start afresh
    commits: int = 0
    entry: int = 0  # the journal's last entry
    clock: Clock = msgspec.field(default_factory=Clock)
    last_hotspot: int = 0
    incidents: Tally = msgspec.field(default_factory=Tally)
    supervision: Tally = msgspec.field(default_factory=Tally)
    rejected: dict[str, int] = {}  # by reason
    newest: int = NEVER
    window_start: int = NEVER
    in_window: int = 0
    hotspots: int = 0
    rules: dict[str, dict[str, Any]] = {}


decode_head = msgspec.json.Decoder(Head).decode


def heads(store: Store) -> dict[str, Head]:
    return {name: decode_head(packed) for name, packed in sorted(store.items(HEADS).items())}


def memory_table(jurisdiction: str, rule: str) -> str:
    return f"memory/{rule}/{jurisdiction}"
