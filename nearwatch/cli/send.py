"""`nearwatch send`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from models.errors import InputError
from nearwatch.cli import inputs, options
from nearwatch.cli.output import print_json, progress, remark
from nearwatch.cli.results import describe


@click.command()
@options.url
@options.token
@options.kafka
@click.option("--backfill", is_flag=True, help="History: it counts in full and notifies no one.")
@click.option("--rejected", metavar="FILE", type=Path, help="Write the rejected rows here, as JSON Lines.")
@inputs.arrival_order
@inputs.reading_options
def send(
    url: str | None,
    token: str | None,
    kafka: str | None,
    backfill: bool,
    rejected: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Feed files of incidents or supervision events to a deployment, sorted by time and id.

    Give --url and --token, or --kafka. Sending a file twice adds nothing, so a failed run can be repeated.
    """
    from nearwatch.cli.client import Client
    from nearwatch.inputs import rejection_note
    from nearwatch.outputs import write_json_lines
    from nearwatch.sending import send_by_http, send_by_kafka
    from nearwatch.settings import load_settings

    if kafka and click.get_current_context().get_parameter_source("url") == ParameterSource.COMMANDLINE:
        raise click.UsageError("give --url or --kafka, not both")
    overrides = {"kafka.servers": kafka}
    by_kafka = kafka or (not url and not token and load_settings(given["config"]).kafka.servers)
    with ExitStack() as stack:
        api = None if by_kafka else stack.enter_context(Client(url, token))
        loaded = inputs.load(**given, overrides=overrides, live=True)
        reading = loaded.reading
        events = len(reading.incidents) + len(reading.supervision)
        refused = []
        with progress("Sending", events) as advance:
            if api:
                refused = send_by_http(reading, api, backfill, advance)
            elif events:
                send_by_kafka(reading, loaded.settings.kafka, backfill, advance)
    if rejected:
        write_json_lines(reading.rejections + refused, rejected)
    loaded.require_usable()
    if note := rejection_note(refused, events):
        note = f"At the server, {note}" + (
            ". Give --timezone." if reading.as_written and "offset" in note else ""
        )
        if len(refused) == events:
            raise InputError(note)
        remark(note)
    counts = {
        "read": reading.read,
        "accepted": events - len(refused),
        "rejected": len(reading.rejections) + len(refused),
        "duplicates": reading.joined,
        "filtered": reading.filtered,
    }
    if as_json:
        print_json(counts)
    else:
        remark(f"{describe(counts)}.")
