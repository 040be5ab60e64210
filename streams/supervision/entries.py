"""From a checked event to an entry in a timeline, for live scoring and for training alike."""

import hashlib
from functools import lru_cache

import msgspec

from models.risk.protected import is_protected
from models.supervision.entry import Entry
from models.supervision.meaning import fact_name, meaning
from models.units import to_micros
from streams.events import SupervisionEvent

_encode = msgspec.json.Encoder(order="sorted").encode
_decode = msgspec.json.Decoder().decode
_protected = lru_cache(maxsize=4096)(is_protected)
_NEW_OFFICER = ("to_officer", "new_officer", "to", "officer")


def _name(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def digest(event: SupervisionEvent) -> int:
    """Equal for equal content, however its times and the order of its attributes were written."""
    content = (
        event.time and to_micros(event.time),
        event.reported and to_micros(event.reported),
        event.person,
        event.type,
        event.officer or None,
        event.community or None,
        event.revision if event.retracted else event.revision or 0,
        event.retracted,
        event.attributes or None,
    )
    return int.from_bytes(hashlib.blake2b(_encode(content), digest_size=7).digest())


def entry_of(event: SupervisionEvent, *, for_audit: bool = False) -> tuple[str, Entry]:
    """Whose an event is, and its entry. Race and ethnicity are left out, except for auditing a model."""
    assert event.time and event.person and event.type, "a retraction has no entry"
    attributes = {}
    if event.attributes:
        # Through JSON, so that a value from a file is what it will be when read back from the store.
        for name, value in _decode(_encode(event.attributes)).items():
            if for_audit or not _protected(name):
                attributes[fact_name(name)] = value
    mark, facts = meaning(event.type, attributes)
    officer = event.officer
    if event.type == "transferred":
        officer = next((attributes[name] for name in _NEW_OFFICER if attributes.get(name)), officer)
    details = None if event.type in ("enrolled", "updated") else attributes or None
    time = to_micros(event.time)
    entry = Entry(time, event.id, event.type, 0, mark, _name(officer), _name(event.community), facts, details)
    return event.person.strip(), entry
