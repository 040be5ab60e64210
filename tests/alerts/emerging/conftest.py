import pytest

from streams.stores.sqlite import SqliteStore
from tests.alerts.emerging.town import Town


@pytest.fixture
def town(tmp_path):
    store = SqliteStore(tmp_path / "town.db")
    yield Town(store)
    store.close()
