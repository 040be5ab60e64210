import signal

import httpx
import msgspec
from click.testing import CliRunner

from nearwatch.cli import cli
from nearwatch.cli.client import Client
from tests.nearwatch.api.serving import incident, lines, serving
from tests.services import NEARWATCH, RedisServer, Server, environment, free_port, until


def run(*words, **options):
    return CliRunner().invoke(cli, list(map(str, words)), **options)


def test_what_was_acknowledged_survives_kill_9_and_sigterm_stops_cleanly(tmp_path):
    port, folder = free_port(), tmp_path / "data"
    url = f"http://127.0.0.1:{port}"
    with Server(
        [*NEARWATCH, "serve", "--data-dir", folder, "--port", port], port, tmp_path / "log"
    ) as server:
        assert httpx.get(f"{url}/healthz", timeout=120).status_code == 200
        token = run("user", "add", "root", "--role", "admin", "--data-dir", folder).output.splitlines()[-1]
        with Client(url, token) as api:
            assert api.post("/api/incidents", lines([incident("a"), incident("b")]))["accepted"] == 2
        server.kill()
        server.start()
        with Client(url, token) as api:
            assert api.get("/api/status")["incidents_in_window"] == 2
        with httpx.stream("GET", f"{url}/api/stream", headers={"Authorization": f"Bearer {token}"}) as stream:
            server.process.send_signal(signal.SIGTERM)
            stream.read()  # raises unless the stream is ended in good order
        assert server.process.wait() == 0
        assert "Traceback" not in server.output() and "/api/" not in server.output()


def test_a_redis_that_could_lose_data_is_refused(tmp_path):
    with RedisServer(tmp_path, "--appendonly", "no") as redis:
        result = run("serve", "--redis", redis.url, "--port", 0)
    assert (result.exit_code, "appendonly" in result.stderr) == (1, True)


def test_with_kafka_a_worker_processes_what_the_server_took(tmp_path, kafka, redis_url):
    worker = [*NEARWATCH, "worker", "--redis", redis_url, "--port", 0]
    with serving(tmp_path, {"kafka": msgspec.to_builtins(kafka), "redis.url": redis_url}) as api:
        api.send([incident(f"i{n}", hours=n) for n in range(3)])
        operator = api.client("operator")
        assert operator.get("/api/status").json()["incidents_in_window"] == 0
        with Server(worker, log=tmp_path / "log", env=environment(kafka=kafka)):
            (hotspot,) = until(lambda: operator.get("/api/hotspots").json()["features"], every=0.25)
        assert hotspot["properties"]["size"] == 3
