"""When each user last looked at each person, so that they can be shown what is new."""

from collections.abc import Sequence

import msgspec
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from streams.stores.store import Commit, Conflict
from streams.supervision.records import decode_person, encode
from streams.supervision.register import Register


class Look(msgspec.Struct, array_like=True):
    time: int
    serial: int
    probability: float | None
    basis: int


_decode = msgspec.json.Decoder(dict[str, Look]).decode


def last_looks(register: Register, user: str, people: Sequence[str]) -> list[Look | None]:
    records = register.store.get_many(register.tables.looks, people)
    return [_decode(record).get(user) if record else None for record in records]


@retry(retry=retry_if_exception_type(Conflict), stop=stop_after_attempt(5), reraise=True)
def mark_seen(
    register: Register, user: str, people: Sequence[str], wall: int, serial: int | None = None
) -> None:
    """With `serial`, changes after the one that the user was shown stay new."""
    store, tables, commit = register.store, register.tables, Commit()
    found = zip(
        people, store.get_many(tables.people, people), store.get_many(tables.looks, people), strict=True
    )
    for name, record, earlier in found:
        if record and (summary := decode_person(record).summary):
            if serial is None or serial >= summary.serial:
                look = Look(wall, summary.serial, summary.probability, summary.basis)
            else:
                look = Look(wall, serial, None, summary.basis)
            commit.expect(tables.people, name, record)  # or this could outlive an erasure
            commit.expect(tables.looks, name, earlier)
            commit.put(tables.looks, name, encode((_decode(earlier) if earlier else {}) | {user: look}))
    store.commit(commit)
