"""`nearwatch serve`."""

import logging
from ipaddress import ip_address

import click

from nearwatch.cli import options
from nearwatch.cli.output import remark

port_option = click.option(
    "--port", type=click.IntRange(0, 65_535), metavar="N", help="0 takes any free port.  [default: 8000]"
)


def prepare_process() -> None:
    """For a process that only serves. Call it after the imports."""
    from nearwatch.cli.compiling import announce_compiling
    from streams.warming import spare_the_collector

    announce_compiling()
    spare_the_collector()
    # Only warnings from libraries, whose chatter can quote addresses and events.
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    for name in ("nearwatch", "streams", "alerts"):
        logging.getLogger(name).setLevel(logging.INFO)


@click.command()
@options.data_dir
@port_option
@click.option("--host", metavar="ADDRESS", help="Where to listen.  [default: 127.0.0.1, this machine only]")
@options.redis
@options.kafka
@click.option("--timezone", metavar="ZONE", help="For times without an offset, which are otherwise refused.")
@options.config
def serve(
    data_dir: str | None,
    port: int | None,
    host: str | None,
    redis: str | None,
    kafka: str | None,
    timezone: str | None,
    config: str | None,
) -> None:
    """Run the API, the console and alert delivery. Without --kafka, also process the events."""
    from nearwatch.api.server import Server, listen, open_service
    from nearwatch.settings import load_settings

    given = {"data_dir": data_dir, "redis.url": redis, "kafka.servers": kafka, "timezone": timezone}
    settings = load_settings(config, {**given, "server.port": port, "server.host": host})
    prepare_process()
    with listen(settings) as (listener, settings), open_service(settings) as service:
        server = Server(service)
        url = settings.server.url()
        remark(
            f"nearwatch is at {url}, with its data in {'Redis' if settings.redis.url else settings.data_dir}."
        )
        if not ip_address(listener.getsockname()[0]).is_loopback and not url.startswith("https:"):
            remark(
                "Other machines can reach it without TLS. Set `server.cert_file`, or put it behind a proxy."
            )
        if not service.accounts.all():
            remark("There are no users yet. Add one with `nearwatch user add NAME --role admin`.")
        server.run_on(listener)
