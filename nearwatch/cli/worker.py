"""`nearwatch worker`."""

import logging
import os
import sys
import time

import click

from nearwatch.cli import options

log = logging.getLogger("nearwatch")


@click.command()
@options.kafka
@options.redis
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="For /metrics and /healthz.  [default: first free from 9400]",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--wait", is_flag=True, help="If Kafka or Redis is not up yet, wait for it rather than exit.")
@options.config
def worker(
    kafka: str | None, redis: str | None, port: int | None, host: str, wait: bool, config: str | None
) -> None:
    """Process events from Kafka into Redis. Start more workers to spread jurisdictions over them."""
    import asyncio

    import uvloop

    from models.errors import InputError
    from nearwatch.settings import load_settings
    from streams.kafka.service import run_worker, start_logging
    from streams.stores.connect import open_store
    from streams.stores.store import StoreUnavailable

    settings = load_settings(config, {"kafka.servers": kafka, "redis.url": redis})
    if not settings.kafka.servers or not settings.redis.url:
        raise InputError("a worker needs --kafka HOST:PORT and --redis URL")
    start_logging()
    loop = uvloop.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        store = open_store(settings.redis, settings.data_dir)
        loop.run_until_complete(run_worker(store, settings, settings.kafka, host, port))
    except asyncio.CancelledError:
        os._exit(0)  # everything is committed, and Faust's threads may never end
    except InputError:
        raise
    except StoreUnavailable as error:
        if not wait:
            raise
        log.error("waiting: %s", error)
    except Exception as error:
        log.error("starting afresh: %s", error, exc_info=type(error).__name__ != "Derailed")
    # The store holds all state, so one remedy serves every fault. The process keeps its id.
    time.sleep(1)
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:], *([] if wait else ["--wait"])])
