"""Opening the store that the settings name."""

from contextlib import suppress
from pathlib import Path

from models.errors import InputError
from streams.stores.settings import RedisSettings
from streams.stores.sqlite import SqliteStore
from streams.stores.store import FORMAT_VERSION, Commit, Conflict, Store

META = "meta"


def open_store(redis: RedisSettings, data_dir: str | Path, *, create: bool = True) -> Store:
    """Redis if it has a URL, or else the embedded store in `data_dir`. A new store gets a format stamp."""
    store: Store
    if redis.url:
        from streams.stores.redis import RedisStore

        store = RedisStore(redis)
    else:
        file = Path(data_dir) / "nearwatch.db"
        if not create and not file.is_file():
            raise InputError(f"there is no store in {data_dir}; name one with --data-dir or --redis")
        store = SqliteStore(file)
    check_format(fix_once(store, "format", str(FORMAT_VERSION)))
    return store


def check_format(version: str) -> None:
    if version != str(FORMAT_VERSION):
        raise InputError(
            f"the data are in format {version}, and this nearwatch reads {FORMAT_VERSION}: upgrade it"
        )


def fix_once(store: Store, key: str, value: str) -> str:
    """A fact about the store that the first to ask decides: the stored value, which is `value` if new."""
    while (stored := store.get(META, key)) is None:
        commit = Commit()
        commit.expect(META, key, None)
        commit.put(META, key, value.encode())
        with suppress(Conflict):
            store.commit(commit)
    return stored.decode()
