import asyncio
import json
import logging
import socket
import ssl

import httpx
import pytest
import trustme
from prometheus_client.parser import text_string_to_metric_families

from models.errors import InputError
from nearwatch.api.server import MAX_HEADER_BYTES, Failed, Server, listen, open_service
from nearwatch.settings import load_settings
from tests.nearwatch.api.serving import BEATS, incident, serving

SECRET = "p-4711-secret"


def test_by_default_the_console_may_call_no_other_host(api):
    for path in ("/", "/api/status", "/nothing", "/healthz"):
        headers = api.stranger().get(path).headers
        policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
        assert set(" ".join(policy.values()).split()) == {"'self'", "'none'", "data:", "blob:"}
        assert (policy["default-src"], headers["X-Content-Type-Options"]) == ("'self'", "nosniff")
    assert api.client("operator").get("/api/hotspots").headers["Cache-Control"] == "no-store"


def test_a_tile_url_allows_its_host_for_images_and_never_for_scripts(tmp_path):
    url = "https://tiles.example:8443/{z}/{x}/{y}.png?key=1"
    with serving(tmp_path, {"console.tile_url": url}) as api:
        answer = api.client("operator").get("/api/map")
    assert answer.json()["base"] == {"kind": "tiles", "url": url}
    parts = answer.headers["Content-Security-Policy"].split("; ")
    assert {part.split()[0] for part in parts if "https://tiles.example:8443" in part} == {
        "connect-src",
        "img-src",
    }


def test_a_pmtiles_file_is_read_by_ranges(tmp_path):
    tiles, beats = tmp_path / "city.pmtiles", tmp_path / "beats.geojson"
    tiles.write_bytes(b"PMTiles\x03" + bytes(range(256)))
    beats.write_text(json.dumps(BEATS), encoding="utf-8-sig")
    settings = {"console.pmtiles": str(tiles), "alerting.beats": str(beats), "alerting.beat_name": "BEAT"}
    with serving(tmp_path, settings) as api:
        operator = api.client("operator")
        addresses = operator.get("/api/map").json()
        answer = operator.get(addresses["base"]["url"], headers={"Range": "bytes=18-20"})
        assert (answer.status_code, answer.content) == (206, bytes([10, 11, 12]))
        assert (operator.get(addresses["beats"]["url"]).json(), addresses["beats"]["name"]) == (BEATS, "BEAT")


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"console.pmtiles": __file__}, "not a PMTiles file"),
        ({"alerting.beats": __file__}, "cannot read the beats"),
        ({"console.geojson": "missing.geojson"}, "No such file"),
        ({"console.tile_url": "https://a.example;script-src/{z}/{x}/{y}"}, "tile_url"),
        ({"console.tile_url": "https://a.example/{z}/{x}/{y}", "console.geojson": "a"}, "only one"),
        ({"server.cert_file": __file__}, "cert_file"),
        ({"server.public_url": "watch.example"}, "public_url"),
        ({"server.public_url": "https://watch.example:port"}, "public_url"),
        ({"server.oidc": {"issuer": "http://provider.example", "client_id": "a"}}, "https"),
        ({"kafka.servers": "127.0.0.1:1"}, "needs --redis"),
    ],
)
def test_settings_that_cannot_work_stop_the_start(tmp_path, overrides, cause):
    with pytest.raises(InputError, match=cause), serving(tmp_path, overrides):
        pass


def test_a_port_in_use_is_named(api, tmp_path):
    port = api.service.settings.server.port
    with pytest.raises(InputError, match=f"port {port} is in use"), serving(tmp_path, {"server.port": port}):
        pass


def test_headers_that_go_on_are_refused_before_they_end(api):
    with socket.create_connection(("127.0.0.1", api.service.settings.server.port)) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nX-Long: ".ljust(MAX_HEADER_BYTES + 1, b"x"))
        assert connection.recv(10) == b"HTTP/1.1 4"


def test_it_speaks_tls_when_given_a_certificate(tmp_path):
    authority, trust = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.configure_trust(trust)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
    with serving(tmp_path, {"server.cert_file": str(tmp_path / "both.pem")}) as api:
        assert "Secure" in httpx.get(api.link("operator"), verify=trust).headers["Set-Cookie"]


def test_logs_and_metrics_hold_no_id_even_when_a_route_fails(api, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    api.send([incident(SECRET, offenders=[{"id": SECRET}])])
    admin = api.client("admin", name=SECRET)
    assert [admin.get(f"/api/{path}/{SECRET}").status_code for path in ("people", "incidents", "x")] == [
        404,
        200,
        404,
    ]
    with monkeypatch.context() as patch:
        patch.setattr(api.service.views, "rejections", lambda _: {}[SECRET])
        failed = admin.get("/api/rejections")
    assert (failed.status_code, SECRET in failed.text) == (500, False)
    metrics = api.stranger().get("/metrics").text
    logged = "\n".join(caplog.handler.format(r) for r in caplog.records if not r.name.startswith("httpx"))
    assert "/api/rejections failed with KeyError" in logged
    assert SECRET not in logged + metrics
    samples = [sample for family in text_string_to_metric_families(metrics) for sample in family.samples]
    assert [s.value for s in samples if s.name == "nearwatch_window_incidents"] == [1]
    assert {"route": "/api/people/{person:path}", "status": "404"} in [sample.labels for sample in samples]


def test_health_fails_when_processing_stalls(api, monkeypatch):
    assert api.stranger().get("/healthz").json() == {"status": "ok"}
    monkeypatch.setattr("streams.intake.STALL_SECONDS", -1)
    answer = api.stranger().get("/healthz")
    assert (answer.status_code, "nothing has been committed" in answer.text) == (503, True)


async def dies():
    await asyncio.sleep(0)
    raise KeyError(SECRET)


async def returns():
    pass


@pytest.mark.parametrize("work", [dies, returns])
def test_the_server_stops_rather_than_limp_on_without_its_background_work(tmp_path, caplog, work):
    settings = load_settings(None, {"data_dir": str(tmp_path), "server.port": 0}, {})
    with listen(settings) as (listener, settings), open_service(settings) as service:
        service.intake.run = work
        with pytest.raises(Failed, match="background work failed"):
            Server(service).run_on(listener)
    assert SECRET not in caplog.text
