"""`nearwatch restore`."""

from pathlib import Path

import click

from nearwatch.cli import options


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.store
def restore(file: Path, data_dir: str | None, redis: str | None, config: str | None) -> None:
    """Load the backup in FILE into an empty store of either kind. Start the deployment afterwards."""
    from nearwatch.settings import load_settings
    from streams.stores import backup
    from streams.stores.connect import open_store

    settings = load_settings(config, {"data_dir": data_dir, "redis.url": redis})
    count = backup.restore(file, open_store(settings.redis, settings.data_dir))
    click.echo(f"Restored {count:,} items from {file}.")
