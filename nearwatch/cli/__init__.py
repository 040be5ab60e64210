"""The `nearwatch` command. A subcommand's module is imported only when it runs, so help is instant."""

import sys
from importlib import import_module
from typing import Any

import click

# Each name is a module of this package that holds a click command of the same name.
COMMANDS = {
    "Run": {
        "demo": "The whole product on a simulated city.",
        "serve": "The API, the console and alert delivery.",
        "worker": "A Kafka worker; start more to scale out.",
        "send": "Feed files to a deployment.",
        "alerts": "List, acknowledge, shelve, resolve and silence alerts.",
    },
    "Analyse files": {
        "replay": "Run files through the live processor, notifying no one.",
        "hotspots": "Find hotspots, taking the whole input as one window.",
        "knox": "Test how far and how long risk is raised after an incident.",
        "flows": "Find the routes along which near repeats move.",
        "tune": "Choose a radius and a span for each category.",
        "homogeneity": "Relate offender homogeneity to how long hotspots last.",
        "profile": "Rank where to search for the base of a series.",
        "impact": "Judge whether an intervention worked.",
        "backtest": "Measure alerts and watch zones on history.",
        "report": "Write the analyst's report as one HTML file.",
        "simulate": "Write a simulated city's incidents, with the truth behind them.",
    },
    "Recidivism": {
        "risk": "Train, evaluate, apply and activate risk models.",
        "rules": "Mine association rules from a table.",
    },
    "Administer": {
        "user": "Add, list and remove users.",
        "doctor": "Check a deployment's connections and safety settings.",
        "backup": "Copy the store to a file.",
        "restore": "Load a backup into an empty store.",
    },
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in COMMANDS.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl(list(section.items()))

    def invoke(self, ctx: click.Context) -> Any:
        from models.errors import InputError
        from streams.stores.store import StoreUnavailable

        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when output is piped into `head`
        except (InputError, StoreUnavailable, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="nearwatch")
def cli() -> None:
    """Early warning for crime hotspots, near repeats and recidivism risk."""


def main() -> None:
    cli(sys.argv[1:], prog_name="nearwatch")
