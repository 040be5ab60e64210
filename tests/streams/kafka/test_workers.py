"""Workers as they are deployed: real Kafka, real Redis, separate processes."""

import json
import random
import subprocess

import httpx
import msgspec
import pytest

from streams.kafka.settings import KafkaSettings
from tests import oracle
from tests.certificates import issue
from tests.deployment import Deployment, metric
from tests.oracle import incident
from tests.services import NEARWATCH, Broker, environment, free_port, until

GOOD = {"id": "x", "time": "2016-03-01T00:00:00Z", "lon": 1, "lat": 2, "category": "secret category"}
BAD = {
    b'{"id": "secret': "undecodable",
    b'{"id": "secret\xff"}': "undecodable",
    None: "undecodable",
    json.dumps(GOOD | {"lon": float("nan")}).encode(): "undecodable",
    json.dumps(GOOD | {"lon": "secret"}).encode(): "wrong_type",
    json.dumps(GOOD | {"lon": 0, "lat": 0}).encode(): "bad_coordinates",
    json.dumps(GOOD | {"time": "2205-01-01T00:00:00Z"}).encode(): "bad_time",
    json.dumps(GOOD | {"attributes": {"notes": "secret" * 150_000}}).encode(): "too_large",
}


def town(name, count=250):
    chance = random.Random(name)
    places = [
        (chance.uniform(0, 4000), chance.uniform(0, 4000), chance.uniform(0, 150)) for _ in range(count)
    ]
    return [incident(n, *place, jurisdiction=name) for n, place in enumerate(places)]


def test_unkeyed_jurisdictions_and_bad_messages_over_two_workers(kafka, redis_url, tmp_path):
    towns = {name: town(name) for name in ("north", "south", "east", "west", "Zürich", "harbour")}
    messages = [msgspec.json.encode(event) for events in towns.values() for event in events] + list(BAD)
    random.Random(1).shuffle(messages)
    with Deployment(kafka, redis_url, tmp_path) as deployment:
        workers = deployment.workers(2)
        deployment.produce(messages)
        until(lambda: deployment.total() == 1500 and len(deployment.views.rejections("default")) == len(BAD))
        for name, events in towns.items():
            with deployment.views.open(name) as view:
                assert oracle.found(view.table, view.labels) == oracle.expected(oracle.in_window(events, 90))
        assert sorted(r.reason for r in deployment.views.rejections("default")) == sorted(BAD.values())
        letters = [record.value for record in deployment.topic("dead_letter")]
        assert {json.loads(letter)["position"] for letter in letters} == {
            rejection.position for rejection in deployment.views.rejections("default")
        }
        assert b"secret" not in b"".join(letters)
        for worker in workers:
            assert metric(worker, "nearwatch_worker_events_total") > 0
            assert httpx.get(f"http://127.0.0.1:{worker.port}/healthz").status_code == 200
            assert "secret" not in worker.output()
        workers[0].process.terminate()
        assert workers[0].process.wait(30) == 0


def test_tls_with_sasl(redis_url, tmp_path):
    authority, certificate = issue(tmp_path)
    port = free_port()
    login = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_nearwatch="hush";'
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificate,
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
    }
    with Broker(tmp_path, ("SASL_SSL", port), **properties):
        kafka = KafkaSettings(servers=f"127.0.0.1:{port}", partitions=1, tls=True, ca_file=authority)
        kafka = msgspec.structs.replace(kafka, sasl_mechanism="PLAIN", username="nearwatch", password="hush")
        with Deployment(kafka, redis_url, tmp_path) as deployment:
            deployment.start("worker")
            deployment.send(town("north", 20))
            until(lambda: deployment.total() == 20)
        for wrong in ({"password": "guess"}, {"ca_file": None}):
            settings = environment(kafka=msgspec.structs.replace(kafka, **wrong))
            done = subprocess.run(
                [*NEARWATCH, "worker", "--redis", redis_url], env=settings, capture_output=True, text=True
            )
            assert done.returncode == 1
            assert "Kafka at" in done.stderr
            assert "Traceback" not in done.stderr
            assert "guess" not in done.stderr


@pytest.mark.parametrize("down", ["Kafka", "Redis"])
def test_a_service_that_is_down_at_the_start_is_named(kafka, redis_url, down):
    nowhere = f"127.0.0.1:{free_port()}"
    addresses = (nowhere, redis_url) if down == "Kafka" else (kafka.servers, f"redis://{nowhere}")
    argv = [*NEARWATCH, "worker", "--kafka", addresses[0], "--redis", addresses[1]]
    done = subprocess.run(argv, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert f"Error: {down}" in done.stderr
    assert "Traceback" not in done.stderr
