import pytest

from streams.stores.sqlite import SqliteStore


@pytest.fixture
def memory():
    """For timelines that do not depend on which store it is."""
    return SqliteStore()
