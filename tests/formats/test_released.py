"""Data that a released version stored must open, whole, and carry on. The samples are simulated."""

import gzip
import json

import msgspec
import pytest

from nearwatch.access.accounts import Accounts
from streams.events import Batch, Incident
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.backup import restore
from streams.stores.store import FORMAT_VERSION
from streams.views import Views
from tests import oracle
from tests.formats.sample import HERE, PASSWORD, reading


def as_much_as(found, recorded):
    """What was found, less any fields that have been added since the record was made."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {key: as_much_as(value, recorded[key]) for key, value in found.items() if key in recorded}
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        return list(map(as_much_as, found, recorded))
    return found


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_opens_whole_and_carries_on(version, store, tmp_path):
    story = json.loads(gzip.decompress((HERE / f"format-{version}.json.gz").read_bytes()))
    (tmp_path / "old.db").write_bytes(gzip.decompress((HERE / f"format-{version}.db.gz").read_bytes()))
    restore(tmp_path / "old.db", store)

    assert all(story["held"].values())
    assert as_much_as(reading(store), story["held"]) == story["held"]
    assert Accounts(store).holder(story["token"], "token").name == "analyst"
    assert Accounts(store).check_password("officer", PASSWORD).officer == "unit-1"

    sent, later = (msgspec.convert(story[part], list[Incident]) for part in ("sent", "later"))
    outcome = Processor(store, MonitorSettings()).process(
        [Batch(jurisdiction="default", incidents=sent + later)]
    )
    assert outcome.tally.duplicates >= len(sent)
    with Views(store, MonitorSettings()).open("default") as view:
        assert oracle.found(view.table, view.labels) == oracle.expected(
            oracle.in_window(oracle.standing(sent + later), 90)
        )
