"""`nearwatch backup`."""

from pathlib import Path

import click

from nearwatch.cli import options


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@options.store
def backup(file: Path, data_dir: str | None, redis: str | None, config: str | None) -> None:
    """Copy the store to FILE, as of one moment. The deployment may keep running.

    The file holds personal data, and only its owner may read it.
    """
    from nearwatch.settings import load_settings
    from streams.stores.backup import back_up
    from streams.stores.connect import open_store

    settings = load_settings(config, {"data_dir": data_dir, "redis.url": redis})
    count = back_up(open_store(settings.redis, settings.data_dir, create=False), file)
    click.echo(f"Wrote {count:,} items to {file}.")
