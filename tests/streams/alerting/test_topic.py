"""Alerts on a real Kafka broker."""

import asyncio
import json

import msgspec
from aiokafka import AIOKafkaConsumer

from alerts.lifecycle.matching import Match
from models.units import HOUR
from streams.alerting.service import Alerting
from streams.kafka.client import connected, connection
from tests.services import free_port, until
from tests.streams.alerting.timeline import (
    CONSOLE,
    OPERATOR,
    PRIVATE,
    alerting_settings,
    commit_alerts,
    person,
    place,
)


def messages(kafka, topic):
    async def read():
        consumer = AIOKafkaConsumer(
            topic, **connection(kafka), auto_offset_reset="earliest", fetch_max_wait_ms=20
        )
        async with connected(consumer, kafka):
            ends = await consumer.end_offsets(list(consumer.assignment()))
            return [await consumer.getone() for _ in range(sum(ends.values()))]

    return sorted(
        ((found.key.decode(), json.loads(found.value)) for found in asyncio.run(read())), key=lambda m: m[0]
    )


def test_every_alert_reaches_the_topic_with_no_settings_and_nothing_personal(memory, kafka):
    with Alerting(memory, alerting_settings(), kafka, CONSOLE) as alerting:
        desk = alerting.desk
        desk.silence(OPERATOR, Match(areas=("District 9",)), desk.clock() + HOUR, "Festival")
        commit_alerts(
            memory, place(), place(reason="More."), place(severity="critical"), person(), place(ended=True)
        )
        until(lambda: alerting.receivers()[0].delivered == 3)
    found = messages(kafka, kafka.topics.alerts)
    assert [(key, alert["news"]) for key, alert in found] == [
        ("a", "raised"),
        ("a", "worsened"),
        ("r", "raised"),
    ]
    raised = msgspec.json.decode(msgspec.json.encode(place(personal={})))
    assert raised.items() <= found[0][1].items()
    assert PRIVATE not in str(found)


def test_alerts_wait_while_kafka_is_away_and_one_too_large_is_set_aside(memory, kafka):
    north = f"{kafka.group}-north"
    settings = alerting_settings(
        kafka_feed=False,
        receivers={"north": {"type": "kafka", "topic": north}},
        routes=[{"jurisdictions": ["north"], "receivers": ["north"]}],
    )
    away = msgspec.structs.replace(kafka, servers=f"127.0.0.1:{free_port()}")
    with Alerting(memory, settings, away, CONSOLE) as alerting:
        huge = place("huge", jurisdiction="north", evidence={"text": "x" * 2_000_000})
        commit_alerts(memory, place("south"), huge, place("small", jurisdiction="north"))
        until(lambda: alerting.receivers()[0].failures)
    with Alerting(memory, settings, kafka, CONSOLE) as alerting:
        until(lambda: alerting.receivers()[0].delivered)
        assert alerting.receivers()[0].refused == 1
    assert {key for key, _ in messages(kafka, north)} == {"small"}
