"""Rejected inputs, kept for a while so that someone can see what went wrong."""

import hashlib

import msgspec

from models.units import DAY
from streams.events import Command, Rejection
from streams.stores.store import Commit, Store

KEPT = 5000  # for each jurisdiction
KEPT_DAYS = 30
ERASE = "erase_rejections"  # with `ids`, or `containing` some text, or neither to erase all


class KeptRejection(Rejection, kw_only=True):
    id: str
    received: int


_decode = msgspec.json.Decoder(KeptRejection).decode


def _table(jurisdiction: str) -> str:
    return f"rejections/{jurisdiction}"


def kept_rejections(store: Store, jurisdiction: str) -> list[KeptRejection]:
    """Oldest first."""
    return sorted(map(_decode, store.items(_table(jurisdiction)).values()), key=lambda r: (r.received, r.id))


class Rejections:
    """One jurisdiction's rejections. Payloads stay in the store; only their ids are held here."""

    def __init__(self, store: Store, jurisdiction: str) -> None:
        self._store, self._jurisdiction = store, jurisdiction
        self._received = {kept.id: kept.received for kept in kept_rejections(store, jurisdiction)}
        self._unsaved: dict[str, KeptRejection | None] = {}

    def add(self, rejection: Rejection, received: int) -> bool:
        """Keep a rejection. False if it is the same input at the same position again, as after a crash."""
        key = hashlib.blake2b(msgspec.json.encode(rejection), digest_size=8).hexdigest()
        if key in self._received:
            return False
        self._received[key] = received
        self._unsaved[key] = KeptRejection(**msgspec.structs.asdict(rejection), id=key, received=received)
        if len(self._received) > KEPT:
            self._drop(next(iter(self._received)))
        return True

    def obey(self, command: Command) -> None:
        if command.name != ERASE:
            return
        ids = command.arguments.get("ids", list(self._received))
        if text := command.arguments.get("containing"):
            known = [*kept_rejections(self._store, self._jurisdiction), *filter(None, self._unsaved.values())]
            ids = [kept.id for kept in known if text in kept.payload or text in kept.detail]
        for key in ids:
            self._drop(key)

    def expire(self, wall: int) -> None:
        while self._received:
            key, received = next(iter(self._received.items()))
            if received > wall - KEPT_DAYS * DAY:
                break
            self._drop(key)

    def _drop(self, key: str) -> None:
        if self._received.pop(key, None) is not None:
            self._unsaved[key] = None

    def save(self, commit: Commit) -> None:
        for key, kept in self._unsaved.items():
            if kept:
                commit.put(_table(self._jurisdiction), key, msgspec.json.encode(kept))
            else:
                commit.delete(_table(self._jurisdiction), key)
        self._unsaved.clear()
