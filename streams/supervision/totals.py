"""Running totals by officer, by community and by model, so that nobody's figures need a scan of people."""

from operator import add, sub
from typing import NamedTuple

import msgspec

from streams.stores.store import Commit
from streams.supervision.records import Summary, encode

OFFICER, COMMUNITY, BASIS = "officer:", "community:", "basis:"


class Total(NamedTuple):
    people: int = 0
    scored: int = 0
    millionths: int = 0  # the sum of the scores; whole numbers add up the same in any order
    high: int = 0
    incomplete: int = 0  # scored with something not known
    alerts: int = 0
    violations: int = 0
    violators: int = 0


_ZERO = Total()
_decode = msgspec.json.Decoder(Total).decode


def bin_key(basis: int, place: int) -> str:
    return f"bin:{basis}:{place}"


def read_totals(records: dict[str, bytes]) -> dict[str, Total]:
    return {key: _decode(value) for key, value in records.items()}


def named(totals: dict[str, Total], kind: str) -> dict[str | None, Total]:
    """The totals of every officer or of every community. None stands for people who have none."""
    return {key[len(kind) :] or None: total for key, total in totals.items() if key.startswith(kind)}


def _share(summary: Summary | None) -> tuple[tuple[str, ...], tuple[int, ...]]:
    if summary is None or summary.discharged:
        return (), ()
    probability = summary.probability
    keys = (
        OFFICER + (summary.officer or ""),
        COMMUNITY + (summary.community or ""),
        f"{BASIS}{summary.basis}",
        bin_key(summary.basis, summary.bin),
    )
    return keys, (
        1,
        probability is not None,
        round((probability or 0) * 1e6),
        summary.level == "high",
        summary.unknown > 0,
        summary.alert is not None,
        summary.violations,
        summary.violations > 0,
    )


class Totals:
    """Counts everyone who has not been discharged."""

    def __init__(self, records: dict[str, bytes]) -> None:
        self._totals = read_totals(records)
        self._moves: dict[str, list[tuple[int, ...]]] = {}
        self._changed: set[str] = set()

    def replace(self, old: Summary | None, new: Summary | None) -> None:
        (old_keys, old_share), (new_keys, new_share) = _share(old), _share(new)
        if old_keys == new_keys:
            if old_share != new_share:
                self._move(new_keys, tuple(map(sub, new_share, old_share)))
        else:
            self._move(old_keys, tuple(map(sub, _ZERO, old_share)))
            self._move(new_keys, new_share)

    def _move(self, keys: tuple[str, ...], amount: tuple[int, ...]) -> None:
        for key in keys:
            self._moves.setdefault(key, []).append(amount)

    def current(self) -> dict[str, Total]:
        for key, moves in self._moves.items():
            self._totals[key] = Total(
                *map(add, self._totals.get(key, _ZERO), map(sum, zip(*moves, strict=True)))
            )
            if not self._totals[key].people:
                del self._totals[key]
        self._changed.update(self._moves)
        self._moves = {}
        return self._totals

    def save(self, commit: Commit, table: str) -> None:
        totals = self.current()
        for key in sorted(self._changed):
            if key in totals:
                commit.put(table, key, encode(totals[key]))
            else:
                commit.delete(table, key)
        self._changed.clear()
