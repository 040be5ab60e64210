"""`backup` and `restore`."""

import gzip
import stat

import pytest

from streams.stores.connect import open_store
from streams.stores.settings import RedisSettings
from streams.stores.sqlite import SqliteStore
from streams.stores.store import FORMAT_VERSION
from tests.formats.sample import HERE, reading
from tests.nearwatch.cli.files import run


@pytest.fixture
def backup(tmp_path):
    file = tmp_path / "first.db"
    file.write_bytes(gzip.decompress((HERE / f"format-{FORMAT_VERSION}.db.gz").read_bytes()))
    return file


def test_data_move_from_sqlite_to_redis_and_back_unchanged(backup, redis_url, tmp_path):
    original = SqliteStore(backup, frozen=True)
    assert run("restore", backup, "--redis", redis_url).exit_code == 0
    assert reading(open_store(RedisSettings(url=redis_url), tmp_path)) == reading(original)
    assert run("backup", tmp_path / "second.db", "--redis", redis_url).exit_code == 0
    assert run("restore", tmp_path / "second.db", "--data-dir", tmp_path / "data").exit_code == 0
    copy = open_store(RedisSettings(), tmp_path / "data")
    assert sorted(copy.contents().writes) == sorted(original.contents().writes)
    assert stat.S_IMODE((tmp_path / "second.db").stat().st_mode) == 0o600


def test_nothing_is_overwritten(backup, tmp_path):
    assert run("restore", backup, "--data-dir", tmp_path / "data").exit_code == 0
    assert "already holds data" in run("restore", backup, "--data-dir", tmp_path / "data").stderr
    assert "already exists" in run("backup", backup, "--data-dir", tmp_path / "data").stderr


def test_a_mistyped_folder_is_not_backed_up_as_an_empty_store(tmp_path):
    assert "there is no store" in run("backup", tmp_path / "b.db", "--data-dir", tmp_path / "dta").stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", [lambda whole: whole[: len(whole) // 2], lambda _: b"text", lambda _: b""])
def test_a_damaged_backup_restores_nothing(backup, tmp_path, damage):
    backup.write_bytes(damage(backup.read_bytes()))
    result = run("restore", backup, "--data-dir", tmp_path / "data")
    assert result.exit_code == 1
    assert "is not a nearwatch backup, or is damaged" in result.stderr
    assert open_store(RedisSettings(), tmp_path / "data").names() == (["meta"], [])
