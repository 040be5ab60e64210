"""Real servers on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pytest

KAFKA_JARS = Path(__file__).parents[1] / ".cache" / "kafka"
NEARWATCH = [sys.executable, "-m", "nearwatch"]


def missing(reason):
    """Skip a test for want of something. CI has everything, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def until(condition, timeout=120, every=0.05):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {timeout} s"
        time.sleep(every)
    return value


def environment(**sections):
    """This process's environment, with settings: `environment(kafka=KafkaSettings(...), timezone="UTC")`."""

    def flatten(name, value):
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from flatten(f"{name}__{key}", inner)
        elif value is not None:
            text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
            yield f"NEARWATCH_{name.upper()}", text

    return os.environ | dict(
        pair for item in msgspec.to_builtins(sections).items() for pair in flatten(*item)
    )


class Server:
    """A process that can be killed and started again. With a port, `start` waits until it listens."""

    def __init__(self, argv, port=None, log=None, **options):
        self.argv, self.port, self.log, self.options = [str(word) for word in argv], port, log, options
        self.process, self.starts = None, 0

    def start(self):
        self.starts += 1
        if self.log:
            with open(self.log, "ab") as log:
                self.process = subprocess.Popen(self.argv, stdout=log, stderr=log, **self.options)
        else:
            self.process = subprocess.Popen(self.argv, **self.options)
        try:
            until(lambda: self.process.poll() is not None or self.ready())
            assert self.port is None or self.process.poll() is None, f"{self.argv[0]} exited: {self.output()}"
        except BaseException:
            self.kill()
            raise
        return self

    def ready(self):
        return self.port is None or listening(self.port)

    def output(self):
        return Path(self.log).read_text(errors="replace") if self.log else ""

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *error):
        self.kill()


@contextmanager
def running(argv, port=None, **options):
    """Run a program for the length of a `with` block, and give its `Popen`."""
    with Server(argv, port, **options) as server:
        yield server.process


class RedisServer(Server):
    def __init__(self, folder, *arguments):
        port = free_port()
        self.folder, self.url = folder, f"redis://127.0.0.1:{port}"
        argv = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--dir", folder, "--save", ""]
        super().__init__(
            [*argv, "--appendonly", "yes", "--appendfsync", "always", *arguments], port, folder / "log"
        )

    def ready(self):
        """Redis listens before it has loaded its data."""
        return self.output().count("Ready to accept connections") >= self.starts


class Broker(Server):
    """One Apache Kafka node in KRaft mode. `secure` adds a listener, as (protocol, port)."""

    def __init__(self, folder, secure=None, **properties):
        if not any(KAFKA_JARS.glob("kafka_*.jar")):
            missing("Kafka's jars are not in .cache/kafka; see docs/architecture.md")
        port, controller = free_port(), free_port()
        self.address = f"127.0.0.1:{port}"
        listeners = f"PLAINTEXT://{self.address}" + (",{}://127.0.0.1:{}".format(*secure) if secure else "")
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@127.0.0.1:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL",
            "listeners": f"{listeners},CONTROLLER://127.0.0.1:{controller}",
            "advertised.listeners": listeners,
            "log.dirs": folder / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "broker.session.timeout.ms": 3000,
            "broker.heartbeat.interval.ms": 500,
            "log.cleaner.dedupe.buffer.size": 2**21,
        } | properties
        file = folder / "server.properties"
        file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        java = [
            program("java"),
            "-Xmx768m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            f"{KAFKA_JARS}/*",
        ]
        formatting = ["kafka.tools.StorageTool", "format", "-t", "bmVhcndhdGNoLXRlc3RpbQ", "-c", file]
        subprocess.run([*java, *formatting], check=True, capture_output=True)
        super().__init__([*java, "kafka.Kafka", file], port, folder / "log")

    def ready(self):
        return self.output().count("Kafka Server started") >= self.starts
