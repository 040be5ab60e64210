"""`nearwatch demo`."""

import tempfile
import threading
import webbrowser
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import click

from nearwatch.cli.inputs import file_options, load
from nearwatch.cli.output import print_json, remark
from nearwatch.cli.serve import port_option, prepare_process

if TYPE_CHECKING:
    from nearwatch.demo.running import Entrance


@click.command()
@port_option
@click.option("--no-browser", is_flag=True, help="Only print the sign-in links.")
@file_options
def demo(port: int | None, no_browser: bool, as_json: bool, files: tuple[str, ...], **given: Any) -> None:
    """Run the whole product on a simulated city, or play FILE... Nothing is kept, and nobody is notified."""
    remark("Reading your files..." if files else "Starting on a simulated city. Nothing in it is real.")
    from nearwatch.access.links import sign_in_link
    from nearwatch.api.server import Server, listen, open_service
    from nearwatch.demo.running import run_show, throwaway
    from nearwatch.demo.show import Show, show_of_files
    from nearwatch.demo.simulated import TIMEZONE, simulated_show
    from nearwatch.settings import load_settings

    if files:
        inputs = load(files, {"server.port": port}, **given)
        settings = inputs.settings
    else:
        scale = {f"hotspots.{key}": given[key] for key in ("radius", "span", "min_points")}
        settings = load_settings(given["config"], {"server.port": port, "timezone": TIMEZONE, **scale})

    def make() -> Show:
        if files:
            return show_of_files([*inputs.reading.incidents, *inputs.reading.supervision])
        return simulated_show(datetime.now(UTC), given["seed"])

    def opened(entrance: "Entrance") -> None:
        if as_json:
            print_json(entrance._asdict())
        else:
            _welcome(entrance, simulated=not files)
        if not no_browser:
            link = sign_in_link(service.accounts, "operator", settings.server)
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    prepare_process()
    with (
        tempfile.TemporaryDirectory(prefix="nearwatch-demo-") as folder,
        listen(throwaway(settings, folder)) as (listener, settings),
        open_service(settings, simulated=not files) as service,
    ):
        Server(service).run_on(listener, lambda: run_show(service, make, remark, opened))


# Every other command needs its files.
next(parameter for parameter in demo.params if parameter.name == "files").required = False


def _welcome(entrance: "Entrance", simulated: bool) -> None:
    lines = [
        f"\nnearwatch is at {entrance.url}. Each link works once; open a second role in a private window.\n"
    ]
    lines += [f"  {role:<10} {link}" for role, link in entrance.links.items()]
    lines += [f"  API token  {entrance.token}\n"]
    if simulated:
        lines += [
            "The data are simulated. In the next half minute a burglary series emerges on the operator's map,"
        ]
        lines += ["and the risk of one person in the officer's caseload rises."]
    click.echo("\n".join([*lines, "Press Ctrl+C to stop."]))
