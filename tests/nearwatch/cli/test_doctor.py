"""`doctor`, and the changes to Kafka that it must notice."""

import asyncio
import json

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, RecordsToDelete
from click.testing import CliRunner
from msgspec.structs import replace

from models.errors import InputError
from nearwatch.cli import cli
from streams.kafka.client import connected, connection
from streams.kafka.partition import Partition
from streams.kafka.record import prepare
from streams.settings import MonitorSettings
from streams.stores.connect import fix_once
from tests.deployment import Deployment
from tests.services import RedisServer, environment, free_port, until


def doctor(**sections):
    """Each check's result and detail. The exit code is checked on the way."""
    result = CliRunner().invoke(
        cli, ["doctor", "--json"], env=environment(**sections), catch_exceptions=False
    )
    findings = {row["check"]: (row["result"], row["detail"]) for row in json.loads(result.stdout)}
    assert result.exit_code == any(verdict == "failed" for verdict, _ in findings.values())
    return findings


def administer(kafka, action):
    async def run():
        async with connected(AIOKafkaAdminClient(**connection(kafka)), kafka) as admin:
            await action(admin)

    asyncio.run(run())


@pytest.mark.parametrize(
    ("setting", "check", "verdict", "advice"),
    [
        (("--appendonly", "no"), "store", "failed", "appendonly yes"),
        (("--maxmemory-policy", "allkeys-lru"), "store", "failed", "noeviction"),
        (("--appendfsync", "everysec"), "persistence", "warning", "appendfsync always"),
    ],
)
def test_an_unsafe_redis_is_named_with_the_remedy(tmp_path, setting, check, verdict, advice):
    with RedisServer(tmp_path, *setting) as server:
        found, detail = doctor(redis={"url": server.url})[check]
    assert (found, advice in detail) == (verdict, True)


def test_both_connections_are_tried_and_no_password_is_shown():
    nobody = f"127.0.0.1:{free_port()}"
    findings = doctor(redis={"url": f"redis://:hunter2@{nobody}"}, kafka={"servers": nobody})
    assert (findings["store"][0], findings["kafka"][0]) == ("failed", "failed")
    assert "hunter2" not in str(findings)


def test_idle_partitions_and_batches_deleted_unread_are_failures(kafka, redis_url, tmp_path):
    def verdicts():
        return {check: found for check, (found, _) in doctor(kafka=kafka, redis={"url": redis_url}).items()}

    deployment, topic = Deployment(kafka, redis_url, tmp_path), kafka.topics.batches
    assert verdicts()[f"topic {topic}"] == "warning"
    asyncio.run(prepare(kafka, deployment.store))
    until(lambda: verdicts().get("workers") == "failed")
    for number in range(4):
        Partition(deployment.store, MonitorSettings(), topic, number, 4).claim(0, 0)
    assert set(verdicts().values()) == {"ok"}

    deployment.produce([b"{}"] * 8, "batches")
    administer(kafka, lambda admin: admin.delete_records({TopicPartition(topic, 0): RecordsToDelete(2)}))
    found, detail = doctor(kafka=kafka, redis={"url": redis_url})["retention"]
    assert (found, detail.split(";")[0]) == ("failed", "DATA LOST: Kafka deleted 2 messages unread")


def test_more_partitions_move_no_jurisdiction_and_fewer_are_refused(kafka, store):
    topic = kafka.topics.batches
    assert asyncio.run(prepare(kafka, store)) == 4
    administer(kafka, lambda admin: admin.create_partitions({topic: NewPartitions(6)}))
    assert asyncio.run(prepare(kafka, store)) == 4

    smaller = replace(kafka, topics=replace(kafka.topics, batches=f"{topic}-made-anew"))
    fix_once(store, f"partitions/{smaller.topics.batches}", "16")
    with pytest.raises(InputError, match="has 4 partitions, but the store was filled from 16"):
        asyncio.run(prepare(smaller, store))
