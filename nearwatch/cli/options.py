"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


config = click.option("--config", metavar="FILE", envvar="NEARWATCH_CONFIG", help="A TOML settings file.")
as_json = click.option("--json", "as_json", is_flag=True, help="Put only JSON on standard output.")
seed = click.option("--seed", type=click.IntRange(min=0), default=0, help="Seed for anything random.")
kafka = click.option("--kafka", metavar="HOST:PORT", help="Kafka's bootstrap servers.")
redis = click.option("--redis", metavar="URL", help="Redis, as redis://HOST:PORT or rediss://HOST:PORT.")
data_dir = click.option(
    "--data-dir", metavar="DIR", help="The embedded store's folder.  [default: nearwatch-data]"
)
url = click.option("--url", metavar="URL", envvar="NEARWATCH_URL", help="The address of `nearwatch serve`.")
token = click.option("--token", envvar="NEARWATCH_TOKEN", help="An API token; or set NEARWATCH_TOKEN.")
store = together(data_dir, redis, config)
