"""The deployment's files, checked by the programs that read them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from nearwatch.cli import cli
from nearwatch.settings import load_settings
from streams.stores.redis import RedisStore
from streams.stores.store import StoreUnavailable
from tests.services import free_port, missing, program, running

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
PASSWORDS = {"REDIS_PASSWORD": "for-this-test-1", "GRAFANA_PASSWORD": "for-this-test-2"}


def run(*argv, **options):
    return subprocess.run(argv, capture_output=True, text=True, **options)


def compose_config(variables):
    standalone = shutil.which("docker-compose")
    command = [standalone] if standalone else [program("docker"), "compose"]
    if run(*command, "version").returncode:
        missing("Docker Compose is not installed")
    environment = {name: os.environ[name] for name in ("PATH", "HOME")} | variables
    return run(*command, "--env-file", os.devnull, "config", "--format", "json", cwd=ROOT, env=environment)


@pytest.fixture(scope="module")
def services():
    result = compose_config(PASSWORDS)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


@pytest.mark.parametrize("unset", PASSWORDS)
def test_there_is_no_default_password(unset):
    result = compose_config(PASSWORDS | {unset: ""})
    assert result.returncode and unset in result.stderr


def test_every_service_is_pinned_checked_and_on_loopback(services):
    assert set(services) == {"kafka", "redis", "worker", "server", "prometheus", "alertmanager", "grafana"}
    images = re.findall(r"^FROM (\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    for service in services.values():
        images += [] if "build" in service else [service["image"]]
        assert service["healthcheck"]["test"]
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        assert all(Path(mount["source"]).is_dir() for mount in service["volumes"] if mount["type"] == "bind")
    assert all(re.search(r":v?\d+\.\d+\.\d+", image) for image in images)


@pytest.mark.parametrize("name", ["worker", "server"])
def test_nearwatch_takes_the_commands_and_settings_that_it_is_given(services, name):
    command, *arguments = services[name]["command"]
    port = cli.get_command(None, command).make_context(command, arguments).params["port"]
    assert f":{port}/healthz" in services[name]["healthcheck"]["test"][-1]
    settings = load_settings(DEPLOY / "settings" / "nearwatch.toml", None, services[name]["environment"])
    assert f"://{settings.kafka.servers}" in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert {"drug possession", "traffic stop"} <= set(settings.categories.exclude)


def test_redis_as_configured_is_safe_and_needs_the_password(services, tmp_path):
    port = free_port()
    variables = services["server"]["environment"] | {"NEARWATCH_REDIS__URL": f"redis://127.0.0.1:{port}"}
    argv = [program("redis-server"), *services["redis"]["command"][1:], "--bind", "127.0.0.1", "--port", port]
    with running(argv, port, cwd=tmp_path, log=tmp_path / "log"):
        assert RedisStore(load_settings(None, None, variables).redis).syncs_at_once
        with pytest.raises(StoreUnavailable):
            RedisStore(load_settings(None, {"redis.password": "wrong"}, variables).redis)


def test_prometheus_accepts_its_settings_and_each_rule_fires_when_it_should():
    cases = Path(__file__).with_name("rules_test.yml")
    for arguments in (
        ("check", "config", DEPLOY / "prometheus" / "prometheus.yml"),
        ("test", "rules", cases),
    ):
        result = run(program("promtool"), *arguments)
        assert result.returncode == 0, result.stdout + result.stderr
    (group,) = yaml.safe_load((DEPLOY / "prometheus" / "rules.yml").read_text())["groups"]
    assert {rule["alert"] for rule in group["rules"]} == set(
        re.findall(r'alertname="(\w+)"', cases.read_text())
    )


@pytest.mark.parametrize(
    ("label", "receiver"),
    [("service=nearwatch", "control-room"), ("alertname=NearwatchStoreDown", "whoever-runs-it")],
)
def test_alertmanager_keeps_the_monitors_troubles_from_the_control_room(label, receiver):
    config = DEPLOY / "alertmanager" / "alertmanager.yml"
    result = run(program("amtool"), "config", "routes", "test", f"--config.file={config}", label)
    assert result.stdout.strip() == receiver, result.stderr
