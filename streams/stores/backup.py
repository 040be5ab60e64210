"""Backups. A backup is an embedded store's file, so it also carries data between SQLite and Redis."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from models.errors import InputError
from streams.stores.connect import META, check_format
from streams.stores.sqlite import SqliteStore
from streams.stores.store import Store, StoreUnavailable


def back_up(store: Store, file: Path) -> int:
    """Copy the store as of one moment, even while it is in use. Returns how many items were written."""
    if file.exists():
        raise InputError(f"{file} already exists; choose another name")
    contents = store.contents()
    # The file appears only once it is whole.
    with TemporaryDirectory(dir=file.parent) as folder:
        with closing(SqliteStore(Path(folder) / "backup")) as copy:
            copy.commit(contents)
        (Path(folder) / "backup").rename(file)
    return len(contents.writes)


def restore(file: Path, store: Store) -> int:
    """Load a backup into an empty store, in one commit. Returns how many items were written."""
    try:
        with closing(SqliteStore(file, frozen=True)) as backup:
            version, contents = backup.get(META, "format"), backup.contents()
    except StoreUnavailable as error:
        raise InputError(f"{file} is not a nearwatch backup, or is damaged ({error})") from None
    check_format((version or b"none").decode())
    tables, logs = store.names()
    if logs or set(tables) - {META}:
        raise InputError("the store already holds data; restore into an empty one")
    store.commit(contents)
    store.sync()
    return len(contents.writes)
