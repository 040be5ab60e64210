"""What `nearwatch worker` runs: a worker, its router in a second process, and their health and metrics."""

import asyncio
import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterable
from multiprocessing.process import BaseProcess
from threading import Thread
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import uvloop
from prometheus_client import CollectorRegistry, Gauge, ProcessCollector, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from models.errors import InputError
from streams.kafka.record import prepare
from streams.kafka.router import Router, RouterGauges
from streams.kafka.settings import KafkaSettings
from streams.liveness import STALL_SECONDS
from streams.settings import MonitorSettings, Zones
from streams.stores.store import Store
from streams.supervision.activation import configured_model
from streams.warming import rehearse, spare_the_collector

log = logging.getLogger(__name__)

FIRST_PORTS = range(9400, 9464)


def start_logging() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    for chatty in ("faust", "mode", "aiokafka", "streams.kafka.app"):
        logging.getLogger(chatty).setLevel(logging.ERROR)


class RouterProcess:
    """Keeps a router running. In a process of its own, it neither waits for processing nor slows it."""

    def __init__(self, kafka: KafkaSettings, zones: Zones, partitions: int) -> None:
        self._spawn = multiprocessing.get_context("spawn")
        self.gauges = self._spawn.RawValue(RouterGauges)
        self._arguments = (
            kafka,
            Zones(timezone=zones.timezone, timezones=zones.timezones),
            partitions,
            self.gauges,
        )
        self._start()

    def _start(self) -> None:
        self.gauges.alive_at = time.monotonic()
        self._process = self._spawn.Process(target=_route, args=self._arguments, name="router", daemon=True)
        self._process.start()

    async def keep_running(self) -> None:
        while True:
            await asyncio.sleep(1)
            if not self._process.is_alive() or time.monotonic() - self.gauges.alive_at > STALL_SECONDS:
                log.warning("the router has stopped, and is started again")
                self.stop(patience=0)
                self._start()

    def stop(self, patience: float = 3) -> None:
        self._process.terminate()
        self._process.join(patience)
        self._process.kill()
        self._process.join()


def _route(kafka: KafkaSettings, zones: Zones, partitions: int, gauges: RouterGauges) -> None:
    def die_with(parent: BaseProcess) -> None:
        parent.join()
        os._exit(0)

    async def route() -> None:
        _cancel_on_signals()
        await Router(kafka, zones, partitions, gauges).run()

    start_logging()
    Thread(target=die_with, args=(multiprocessing.parent_process(),), daemon=True).start()
    spare_the_collector()
    try:
        uvloop.run(route())
    except asyncio.CancelledError:
        pass
    except Exception as error:
        log.error("router: %r", error)


def _cancel_on_signals() -> None:
    task = asyncio.current_task()
    assert task
    for number in (signal.SIGINT, signal.SIGTERM):
        task.get_loop().add_signal_handler(number, task.cancel)


async def run_worker(
    store: Store, settings: MonitorSettings, kafka: KafkaSettings, host: str, port: int | None
) -> None:
    """Run until a signal cancels it, or it raises."""
    _cancel_on_signals()
    configured_model(settings.risk)
    partitions = await prepare(kafka, store)
    router = RouterProcess(kafka, settings, partitions)
    try:
        # Imported late, so that the router's process starts meanwhile and never loads Faust or Numba.
        from streams.kafka.worker import Worker

        # Before it takes partitions: a first compilation would hold them so long as to look like a stall.
        await asyncio.to_thread(rehearse)
        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        lag = Gauge(
            "nearwatch_router_lag_messages", "Input messages waiting for this router", registry=registry
        )
        lag.set_function(lambda: router.gauges.lag)
        worker = Worker(store, settings, kafka, partitions, registry)
        server = _serve_health(registry, worker.problem, host, port)
        log.info("metrics and health at http://%s:%d", host, server.server_port)
        spare_the_collector()
        keeper = asyncio.create_task(router.keep_running())
        try:
            await worker.run()
        finally:
            keeper.cancel()
    finally:
        router.stop()


class _Quiet(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """Scrapes are not worth a line each."""


def _serve_health(
    registry: CollectorRegistry, problem: Callable[[], str | None], host: str, port: int | None
) -> WSGIServer:
    metrics = make_wsgi_app(registry)

    def app(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        if environ["PATH_INFO"] != "/healthz":
            return metrics(environ, start_response)
        found = problem()
        start_response("503 Service Unavailable" if found else "200 OK", [("Content-Type", "text/plain")])
        return [(found or "ok").encode()]

    for candidate in FIRST_PORTS if port is None else [port]:
        try:
            server = make_server(host, candidate, app, ThreadingWSGIServer, _Quiet)
        except OSError as error:
            failure = error
        else:
            Thread(target=server.serve_forever, daemon=True).start()
            return server
    raise InputError(f"cannot listen on {host}:{candidate}: {failure}")
