import asyncio
import json

import msgspec
import pytest
from aiokafka import AIOKafkaConsumer

from nearwatch import sending
from nearwatch.inputs import read_inputs
from nearwatch.simulator.city import City, Planted
from streams import outbox
from streams.kafka.client import connected, connection
from tests.nearwatch.api.serving import serving
from tests.nearwatch.cli.files import run, written
from tests.services import environment, free_port, until
from tests.streams.files.samples import HEADER, event, json_lines, saved

UNZONED = f"{HEADER}\na,2024-03-01 22:15,-75.16,39.95,theft\n"


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    events = City(days=60, per_day=8, seed=2, planted=[Planted(-4)]).events()
    return saved(tmp_path_factory.mktemp("city"), msgspec.json.Encoder().encode_lines(events), "city.jsonl")


def send(api, *arguments, **user):
    return run("send", *arguments, "--url", api.url, "--token", api.token("ingest", **user), "--json")


def outline(features):
    return {f["properties"]["id"]: (f["properties"]["size"], f["geometry"]) for f in features}


def test_a_server_ends_with_the_hotspots_and_alerts_of_a_replay(feed, tmp_path, monkeypatch):
    monkeypatch.setattr(sending, "PAGE_BYTES", 20_000)
    replayed = written("replay", tmp_path / "out", feed)
    with serving(tmp_path / "data") as api:
        for _ in range(2):
            assert json.loads(send(api, feed).stdout)["accepted"] == replayed.summary["read"]
        analyst = api.client("admin")
        assert outline(analyst.get("/api/hotspots").json()["features"]) == outline(replayed.features) != {}
        assert replayed.alerts
        for alert in replayed.alerts:
            until(
                lambda alert=alert: analyst.get(f"/api/alerts/{alert['id']}").status_code == 200, timeout=30
            )


def test_backfill_counts_and_alerts_no_one(feed, tmp_path):
    with serving(tmp_path / "data") as api:
        send(api, feed, "--backfill")
        assert api.service.views.status("default")["incidents_in_window"] > 400
        assert all(b'"ended":true' in entry for _, entry in api.service.store.read(outbox.OUTBOX))
        assert "hotspot_emerging" not in api.client("admin").get("/api/alerts").text


def test_a_server_that_asks_for_patience_gets_every_page(tmp_path, monkeypatch):
    monkeypatch.setattr(sending, "PAGE_BYTES", 1)
    path = saved(tmp_path, json_lines(*(event(str(n)) for n in range(12))))
    with serving(tmp_path / "data", {"server.requests_per_second": 4}) as api:
        assert send(api, path).exit_code == 0
        assert api.service.views.status("default")["incidents_in_window"] == 12


def test_no_offset_is_invented(tmp_path):
    path = saved(tmp_path, UNZONED)
    with serving(tmp_path / "plain") as api:
        refused = send(api, path)
        assert (refused.exit_code, "--timezone" in refused.stderr) == (1, True)
        send(api, path, "--timezone", "Asia/Tokyo")
        assert api.service.views.status("default")["newest"] == "2024-03-01T13:15:00+00:00"
    with serving(tmp_path / "zoned", {"timezone": "America/New_York"}) as api:
        send(api, path)
        assert api.service.views.status("default")["newest"] == "2024-03-02T03:15:00+00:00"
    assert "--timezone" in run("send", path, "--kafka", f"127.0.0.1:{free_port()}").stderr


def test_rejections_here_and_at_the_server_are_both_counted(tmp_path):
    enrolled = {"id": "s1", "time": "2024-03-01T09:00:00Z", "person": "p1", "type": "enrolled"}
    path = saved(tmp_path, json_lines(event("a"), event("b", jurisdiction="elsewhere"), "{", enrolled))
    with serving(tmp_path / "data") as api:
        result = send(api, path, "--rejected", tmp_path / "bad.jsonl", jurisdictions=["default"])
        assert api.service.views.status("default")["supervision"]["accepted"] == 1
    assert json.loads(result.stdout) == {
        "read": 4,
        "accepted": 2,
        "rejected": 2,
        "duplicates": 0,
        "filtered": 0,
    }
    positions = [json.loads(line)["position"] for line in (tmp_path / "bad.jsonl").read_text().splitlines()]
    assert positions == ["a.csv:3", "id 'b'"]


def test_pages_fit_the_limit():
    events = [event(str(n), area="x" * 200) for n in range(10_000)]
    pages = list(sending.pages(events))
    assert max(len(b"".join(page)) for page in pages) <= 2**20
    assert [json.loads(line) for page in pages for line in page] == events


def test_kafka_gets_the_events_of_a_replay_in_order_and_keyed(feed, kafka, monkeypatch):
    for name, value in environment(kafka=kafka).items():
        monkeypatch.setenv(name, value)
    assert run("send", feed, "--kafka", kafka.servers).exit_code == 0
    expected = [(b"default", msgspec.json.encode(e)) for e in read_inputs(feed).reading.incidents]

    async def consume():
        consumer = AIOKafkaConsumer(kafka.topics.incidents, auto_offset_reset="earliest", **connection(kafka))
        async with connected(consumer, kafka):
            return [await consumer.getone() for _ in expected]

    assert [(message.key, message.value) for message in asyncio.run(consume())] == expected
