"""Running the service: the socket, the background work, and a clean stop."""

import asyncio
import errno
import logging
import signal
import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

import click
import msgspec
import uvicorn

from models.errors import InputError
from nearwatch.api.app import create_app
from nearwatch.api.base_map import check_files
from nearwatch.api.chores import Work, chores_of
from nearwatch.api.context import Service
from nearwatch.api.envelope import Envelope, log_failure
from nearwatch.settings import Settings
from streams.alerting.service import Alerting
from streams.intake import EmbeddedIntake, Intake
from streams.stores.connect import open_store
from streams.stores.store import Store, StoreUnavailable
from streams.views import Views

GRACE_SECONDS = 15  # for requests under way at a stop
MAX_HEADER_BYTES = 64 * 1024
_THREADS = 64


class Failed(click.ClickException):
    """Background work died, and the server stopped rather than look alive without it."""


@contextmanager
def open_service(settings: Settings, simulated: bool = False) -> Iterator[Service]:
    check_files(settings.console)
    with closing(open_store(settings.redis, settings.data_dir)) as store:
        alerting = Alerting(store, settings.alerting, settings.kafka, console_url=settings.server.url())
        intake = _intake(store, settings)
        with alerting:
            yield Service(settings, store, Views(store, settings), intake, alerting, simulated)


def _intake(store: Store, settings: Settings) -> Intake:
    if not settings.kafka.servers:
        return EmbeddedIntake(store, settings)
    if not settings.redis.url:
        raise InputError("--kafka needs --redis: the workers and the server share their state there")
    from streams.kafka.intake import KafkaIntake

    return KafkaIntake(store, settings.kafka)


class Server(uvicorn.Server):
    """Serves until `stop`, SIGTERM or SIGINT."""

    def __init__(self, service: Service) -> None:
        self.service = service
        server = service.settings.server
        super().__init__(
            uvicorn.Config(
                Envelope(create_app(service), service.settings),
                interface="asgi3",
                lifespan="off",
                ws="none",
                http="h11",  # httptools is a little faster, and holds headers of any size in memory
                h11_max_incomplete_event_size=MAX_HEADER_BYTES,
                log_config=None,
                access_log=False,
                server_header=False,
                forwarded_allow_ips=list(server.proxies),
                ssl_certfile=server.cert_file,
                ssl_keyfile=server.key_file,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
        )
        logging.getLogger("uvicorn.access").disabled = True  # addresses hold person ids
        try:
            self.config.load()
        except OSError as error:
            raise InputError(f"cannot use `server.cert_file` and `server.key_file`: {error}") from None

    def stop(self) -> None:
        self.should_exit = self.service.stopping = True

    def handle_exit(self, sig: int, frame: Any) -> None:
        """uvicorn's own raises the signal again afterwards, which cuts a clean stop short."""
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.stop()

    def run_on(self, listener: socket.socket, *beside: Work) -> None:
        """Serve. Work `beside` may come to an end, but if it or any other fails, everything stops."""
        with asyncio.Runner(loop_factory=self.config.get_loop_factory()) as runner:
            runner.run(self._run(listener, beside))

    async def _run(self, listener: socket.socket, beside: tuple[Work, ...]) -> None:
        # The default pool is so small that readers waiting on one long commit could hold up ingest.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        failures: list[BaseException] = []

        async def watch(work: Work) -> None:
            try:
                await work()
                if work not in beside:
                    raise RuntimeError("work that must go on came to an end")
            except Exception as error:
                failures.append(error)
                self.stop()

        chores = chores_of(self.service)
        works = (self.service.intake.run, self.service.broadcast.run, *chores, *beside)
        tasks = [asyncio.create_task(watch(work)) for work in works]
        try:
            await self.serve([listener])
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        for error in failures[:1]:
            if isinstance(error, InputError | StoreUnavailable):
                raise error
            log_failure("background work", error)
            raise Failed(f"stopped, because background work failed with {type(error).__name__}")


@contextmanager
def listen(settings: Settings) -> Iterator[tuple[socket.socket, Settings]]:
    """Take the port before anything slow is done. The settings come back with the port that 0 chose."""
    server = settings.server
    family = socket.AF_INET6 if ":" in server.host else socket.AF_INET
    try:
        listener = socket.create_server((server.host, server.port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {server.port} is in use; choose another with --port") from None
        raise InputError(f"cannot listen on {server.host} port {server.port}: {error}") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        replace = msgspec.structs.replace
        yield listener, replace(settings, server=replace(server, port=listener.getsockname()[1]))
