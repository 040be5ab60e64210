import asyncio
import codecs
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearwatch.api import ingest
from streams.checks import MAX_EVENT_BYTES
from tests.nearwatch.api.serving import incident, lines, serving
from tests.services import until


def in_window(api):
    return api.client("admin").get("/api/status").json()["incidents_in_window"]


def numbered(chunks, piece_bytes):
    async def source():
        for chunk in chunks:
            yield chunk

    async def collect():
        runs = ingest.numbered_lines(source(), piece_bytes)
        return [pair async for first, run in runs for pair in enumerate(run, first)]

    return asyncio.run(collect())


@given(st.lists(st.text("ab\r\n", max_size=9).map(str.encode), max_size=12), st.integers(1, 20))
def test_lines_do_not_depend_on_how_the_body_was_cut(chunks, piece_bytes):
    assert numbered(chunks, piece_bytes) == list(enumerate(b"".join(chunks).split(b"\n"), 1))


def test_of_an_endless_line_only_enough_is_held_to_refuse_it():
    (_, long), second = numbered([codecs.BOM_UTF8, *[b"x" * 65_536] * 200, b"\nnext"], 65_536)
    assert MAX_EVENT_BYTES < len(long) < 2 * MAX_EVENT_BYTES
    assert second == (2, b"next")


def test_each_bad_line_is_named_and_stops_no_neighbour(api):
    bad = {
        b"{not json": "undecodable",
        b'{"id": "\xff"}': "undecodable",
        b"[1, 2]": "wrong_type",
        json.dumps(incident("x", lon=float("nan"))).encode(): "undecodable",
        json.dumps(incident("x", lon=0, lat=0)).encode(): "bad_coordinates",
        json.dumps(incident("x", time="2999-01-01T00:00:00Z")).encode(): "bad_time",
        json.dumps(incident("x", time="2024-03-01T00:00:00")).encode(): "bad_time",
        json.dumps(incident("x", category=None)).encode(): "missing_field",
        b'{"id": "x", "attributes": {"a": ' + b"[" * 50_000: "too_large",
        json.dumps(incident("x", area="a" * 3_000_000)).encode(): "too_large",
    }
    body = b"".join(lines([incident(f"good-{n}")]) + line + b"\n" for n, line in enumerate(bad))
    answer = api.client("ingest").post("/api/incidents", content=body).json()
    assert [(r["line"], r["reason"]) for r in answer["rejected"]] == [
        (2 * n, reason) for n, reason in enumerate(bad.values(), 1)
    ]
    assert answer["accepted"] == in_window(api) == len(bad)


def test_a_file_as_windows_saves_it_reads_the_same(api):
    body = codecs.BOM_UTF8 + lines([incident("a"), incident("b")]).replace(b"\n", b"\r\n\r\n") + b"oops"
    answer = api.client("ingest").post("/api/incidents", content=body).json()
    assert (answer["accepted"], [r["line"] for r in answer["rejected"]]) == (2, [5])


def test_a_body_of_several_pieces_keeps_its_order_and_line_numbers(api):
    events = [incident(f"i{n % 12_000}", hours=n % 900, east=n * 40, revision=n) for n in range(13_000)]
    answer = api.client("ingest").post("/api/incidents", content=lines(events) + b"oops").json()
    assert (answer["accepted"], answer["rejected"][0]["line"], in_window(api)) == (13_000, 13_001, 12_000)


def test_a_token_writes_only_to_its_own_jurisdictions(api):
    events = [incident("a", jurisdiction="north"), incident("b", jurisdiction="south"), incident("c")]
    events += [{"id": "a", "jurisdiction": "south", "retracted": True}, {"id": 5, "jurisdiction": "west"}]
    answer = (
        api.client("ingest", jurisdictions=["north"]).post("/api/incidents", content=lines(events)).json()
    )
    assert [r["reason"] for r in answer["rejected"]] == ["forbidden"] * 3 + ["wrong_type"]
    (only,) = api.client("admin").get("/api/status").json()["jurisdictions"]
    assert (only["jurisdiction"], only["incidents_in_window"]) == ("north", 1)


def test_supervision_events_take_their_own_route(api):
    event = {"id": "s1", "time": "2024-03-01T09:00:00Z", "person": "p1", "type": "enrolled"}
    answer = api.client("ingest").post("/api/supervision", content=lines([event, incident("a")])).json()
    assert (answer["accepted"], answer["rejected"][0]["detail"]) == (1, "`person` is missing")
    assert api.client("admin").get("/api/status").json()["supervision"]["accepted"] == 1


@pytest.mark.parametrize(("backfill", "alerts"), [(False, 1), (True, 0)])
def test_a_backfill_counts_and_raises_no_alert(api, backfill, alerts):
    api.send([incident(f"i{n}", hours=n, offenders=[{"id": "o1"}]) for n in range(3)], backfill=backfill)
    assert len(api.client("operator").get("/api/alerts").json()["alerts"]) == alerts
    assert in_window(api) == 3


def test_requests_past_a_limit_are_refused_with_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(ingest, "MAX_REJECTED_LINES", 100)
    with serving(tmp_path, {"server.request_megabytes": 1}) as api:
        feed, body = api.client("ingest"), lines([incident("a")]) + b" " * 2**20
        for content in (body, iter([body[: 2**19], body[2**19 :]])):
            answer = feed.post("/api/incidents", content=content)
            assert (answer.status_code, "may hold 1 MB" in answer.text) == (413, True)
        assert in_window(api) == 0
        answer = feed.post("/api/incidents", content=b"id,time\n" * 101)
        assert (answer.status_code, "over 100 lines were rejected (line 1:" in answer.text) == (400, True)
        zipped = feed.post(
            "/api/incidents", content=gzip.compress(body), headers={"Content-Encoding": "gzip"}
        )
        assert zipped.status_code == 415
        assert feed.post("/sign-in", json={"name": "a" * 2**21, "password": ""}).status_code == 413


def test_one_callers_flood_is_refused_and_leaves_others_alone(tmp_path):
    with serving(tmp_path, {"server.requests_per_second": 0.001}) as api:
        flood = api.client("ingest")
        first, second = (flood.post("/api/incidents", content=b"") for _ in range(2))
        assert (first.status_code, second.status_code) == (200, 429)
        assert int(second.headers["Retry-After"]) > 0
        assert api.client("ingest").get("/api/status").status_code == 200


def test_an_outage_of_the_store_is_a_503_and_what_was_acknowledged_survives_it(tmp_path, redis_server):
    with serving(tmp_path, {"redis.url": redis_server.url}) as api:
        feed = api.client("ingest")
        assert feed.post("/api/incidents", content=lines([incident("a")])).status_code == 200
        redis_server.kill()
        refused = feed.post("/api/incidents", content=lines([incident("b")]))
        assert (refused.status_code, feed.get("/healthz").status_code) == (503, 503)
        assert "127.0.0.1" not in refused.text
        redis_server.start()
        until(lambda: feed.post("/api/incidents", content=lines([incident("c")])).status_code == 200)
        assert (in_window(api), feed.get("/healthz").status_code) == (2, 200)
