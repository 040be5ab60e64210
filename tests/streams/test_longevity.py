"""Nothing stored grows without end."""

from streams.alerting import book
from streams.stores.sqlite import SqliteStore
from tests.longevity import years


def test_storage_is_flat_once_the_longest_retention_has_passed(monkeypatch):
    monkeypatch.setattr(book, "CHANGES_KEPT", 100)  # or so small a town would take decades to reach it
    first, _, third, *later = years(SqliteStore(), 5, per_day=4, people=4)
    assert first < third
    assert max(later) < third * 1.05
