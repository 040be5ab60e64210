"""Each channel against a real receiver."""

import base64
import hashlib
import hmac
import json
import logging
import ssl
from datetime import UTC, datetime
from urllib.request import urlopen

import pytest
import trustme

from alerts.delivery.channels.webhook import signature
from alerts.lifecycle.matching import Match
from alerts.lifecycle.transitions import acknowledge
from models.errors import InputError
from models.units import HOUR, SECOND
from streams.checks import wall_clock
from streams.stores.sqlite import SqliteStore
from tests.alerts.delivery.receivers import alertmanager, mail_server, webhook
from tests.services import free_port, until
from tests.streams.alerting.timeline import CONSOLE, OPERATOR, PRIVATE, Timeline, commit_alerts, person, place

SECRET = "hunter2hunter2"
MARKUP = "<b>Théft</b> & *co* @everyone <!channel> ![](x)\r\nBcc: thief@example.org\x00"


def timeline(start=None, **receiver):
    return Timeline(SqliteStore(), {"out": receiver}, start=start or datetime.now(UTC))


def mail_url(port, options=""):
    return f"mailto://127.0.0.1:{port}?from=nearwatch@example.org&to=desk@example.org{options}"


def test_the_signature_matches_the_standard_webhooks_example():
    key = base64.b64decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    signed = signature(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, b'{"test": 2432232314}')
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.parametrize("secret", [SECRET, "whsec_" + base64.b64encode(SECRET.encode()).decode()])
def test_a_webhook_gets_a_signed_cloud_event_again_until_it_accepts(secret):
    with webhook() as hook:
        t = timeline(url=f"{hook.url}/hook", secret=secret, token="t0ken")
        hook.status = 503
        t.emit(place(title=MARKUP, jurisdiction="São Paulo/1"))
        hook.status = 204
        t.wait(seconds=5)
    first, request = hook.requests
    assert first.body == request.body
    headers = request.headers
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + request.body
    expected = base64.b64encode(hmac.new(SECRET.encode(), signed, hashlib.sha256).digest()).decode()
    assert (headers["webhook-signature"], headers["Authorization"]) == (f"v1,{expected}", "Bearer t0ken")
    assert headers["Content-Type"].startswith("application/cloudevents+json")
    event = request.json
    assert (event["specversion"], event["id"], event["type"]) == ("1.0", "a", "nearwatch.alert.raised")
    assert event["source"] == "/nearwatch/S%C3%A3o%20Paulo%2F1"
    assert (event["data"]["id"], event["data"]["title"], event["data"]["lat"]) == ("a", MARKUP, 39.95)
    assert PRIVATE.encode() not in request.body


def test_a_limited_webhook_gets_a_storm_as_one_batch():
    with webhook() as hook:
        timeline(url=hook.url, per_hour=10).emit(*(place(str(number)) for number in range(30)))
    (request,) = hook.requests
    assert request.headers["Content-Type"].startswith("application/cloudevents-batch+json")
    assert [event["id"] for event in request.json] == [str(number) for number in range(30)]


def test_a_redirect_is_a_failure_and_is_not_followed():
    with webhook() as hook:
        hook.status = 307
        t = timeline(url=hook.url)
        t.emit(place())
    assert [request.path for request in hook.requests] == ["/"]
    assert t.alerting.receivers()[0].last_error == "HTTP 307"


def test_a_certificate_must_be_trusted(tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with webhook(tls) as hook:
        wary = timeline(url=hook.url)
        wary.emit(place("a"))
        timeline(url=hook.url, ca_file=str(tmp_path / "ca.pem")).emit(place("b"))
    assert wary.alerting.receivers()[0].last_error == "its certificate is not trusted"
    assert [request.json["id"] for request in hook.requests] == ["b"]


def test_a_receiver_that_hangs_holds_up_no_other():
    store = SqliteStore()
    with webhook() as stuck, webhook() as well:
        stuck.gate.clear()
        t = Timeline(store, {"stuck": {"url": stuck.url, "timeout": 300}, "well": {"url": well.url}})
        with t.alerting:
            for count, key in enumerate("abc", 1):
                commit_alerts(store, place(key))
                until(lambda: len(well.requests) == count)  # noqa: B023
            assert stuck.requests == []
            stuck.gate.set()
            until(lambda: len(stuck.requests) == 3)


def test_secrets_are_in_no_log_metric_or_status(caplog):
    caplog.set_level(logging.DEBUG)
    with webhook() as hook:
        hook.status = 401
        receivers = {
            "hook": {"url": f"http://me:{SECRET}@{hook.address}/{SECRET}?key={SECRET}", "secret": SECRET},
            "manager": {"type": "alertmanager", "url": f"{hook.url}/{SECRET}", "token": SECRET},
            "chat": {"type": "apprise", "url": f"json://me:{SECRET}@{hook.address}/{SECRET}"},
            "gone": {"url": f"http://127.0.0.1:{free_port()}/{SECRET}"},
        }
        t = Timeline(SqliteStore(), receivers)
        t.emit(place())
    assert [status.failures for status in t.alerting.receivers()] == [1, 1, 1, 1]
    assert caplog.text.count("cannot deliver") == 4
    samples = [family.samples for family in t.alerting.metrics.collect()]
    assert SECRET not in f"{caplog.text}{t.alerting.receivers()}{samples}{t.settings}"


@pytest.mark.parametrize(
    ("receiver", "cause"),
    [
        ({"url": None}, "http:// or https://"),
        ({"url": f"ftp://{SECRET}"}, "http:// or https://"),
        ({"url": f"http://me:{SECRET}@127.0.0.1:port"}, "http:// or https://"),
        ({"secret": f"whsec_{SECRET}!"}, "base64"),
        ({"token": f"{SECRET}\nX: y"}, "one line"),
        ({"url": "https://127.0.0.1", "ca_file": "missing.pem"}, "cannot read `ca_file`"),
        ({"type": "apprise", "url": f"pigeon://{SECRET}"}, "Apprise address"),
        ({"type": "apprise", "url": f"json://127.0.0.1/{SECRET}, json://127.0.0.1/b"}, "its own receiver"),
        ({"type": "apprise", "secret": SECRET}, "`secret` does not apply"),
        ({"type": "kafka", "url": None, "topic": "north"}, "Kafka is not configured"),
    ],
)
def test_a_bad_receiver_stops_the_start_and_is_named(receiver, cause, caplog):
    with pytest.raises(InputError, match=f"alerting.receivers.out: .*{cause}") as raised:
        timeline(**receiver)
    assert SECRET not in f"{raised.value}{caplog.text}"


def test_mail_waits_for_its_server_and_text_stays_text():
    port = free_port()
    t = timeline(type="apprise", url=mail_url(port))
    t.emit(place(title=MARKUP, reason=MARKUP), person())
    with mail_server(port) as received:
        t.wait(seconds=1)
    (recipients, mail), (_, link_only) = received
    assert (recipients, mail["Bcc"], mail.get_content_type()) == (["desk@example.org"], None, "text/plain")
    assert mail["Subject"].startswith("[warning] <b>Théft</b> & *co*")
    lines = mail.get_content().splitlines()
    assert lines[1:] == [
        "Where: District 9, default (39.95000, -75.16000)",
        "When: 2026-03-01 12:00 +0000",
        f"{CONSOLE}/#/alerts/a",
    ]
    assert link_only.get_content().splitlines()[-1] == f"{CONSOLE}/#/alerts/r"
    assert PRIVATE not in link_only["Subject"] + link_only.get_content()


def test_a_late_mail_says_what_has_happened_since():
    port = free_port()
    t = timeline(type="apprise", url=mail_url(port))
    t.emit(place("a"), place("b"), place("b", ended=True))
    t.act(acknowledge, "a")
    with mail_server(port) as received:
        t.wait(seconds=1)
    assert [mail["Subject"] for _, mail in received] == [
        "[warning] Since acknowledged: Burglary is rising at a",
        "[warning] Since resolved: Burglary is rising at b",
    ]


def test_html_mail_is_escaped():
    port = free_port()
    with mail_server(port) as received:
        timeline(type="apprise", url=mail_url(port, "&format=html")).emit(place(reason=MARKUP))
    html = received[0][1].get_body(("html",)).get_content()
    assert "&lt;b&gt;" in html and "<b>" not in html


def test_by_default_a_storm_is_one_mail():
    port = free_port()
    with mail_server(port) as received:
        storm = [place(f"k{number}") for number in range(39)] + [
            place("worst", "critical", jurisdiction="north")
        ]
        timeline(type="apprise", url=mail_url(port)).emit(*storm)
    ((_, mail),) = received
    lines = mail.get_content().splitlines()
    assert mail["Subject"] == "40 alerts: 1 critical, 39 warning"
    assert lines[:2] == [
        "north, hotspot emerging:",
        f"- [critical] Burglary is rising at worst {CONSOLE}/#/alerts/worst",
    ]
    assert lines[-1] == f"And 20 more: {CONSOLE}/#/alerts"


def test_an_alert_cannot_page_a_whole_chat():
    with webhook() as hook:
        timeline(type="apprise", url=f"mmost://{hook.address}/token").emit(place(title=MARKUP, reason=MARKUP))
    text = hook.requests[0].json["text"]
    assert "everyone" in text and not any(live in text for live in ("@everyone", "<!channel>", "](x)"))


def test_alertmanager_holds_exactly_the_alerts_that_wait_for_someone(tmp_path):
    def firing():
        with urlopen(f"{url}/api/v2/alerts") as reply:
            return sorted(
                (found["labels"]["alert_id"], found["labels"]["severity"]) for found in json.load(reply)
            )

    def a_moment_later():
        t.now += SECOND
        t.settle()

    port = free_port()
    with webhook() as pager:
        config = f"""
route: {{receiver: pager, group_by: [alert_id], group_wait: 0s}}
receivers: [{{name: pager, webhook_configs: [{{url: "{pager.url}"}}]}}]
"""
        # The test's clock starts behind Alertmanager's, which would take an end in the future for firing.
        start = datetime.fromtimestamp(wall_clock() / SECOND - 300, UTC)
        with alertmanager(tmp_path / "first", config, port) as url:
            t = timeline(start, type="alertmanager", url=url)
            t.emit(place("a", title=MARKUP), place("b"), place("c"), place("d", area="Docks"), person())
            assert firing() == [(key, "warning") for key in "abcdr"]
            until(lambda: len(pager.requests) == 5)
            paged = {request.json["groupLabels"]["alert_id"]: request for request in pager.requests}
            assert paged["a"].json["commonAnnotations"]["summary"] == MARKUP
            assert not any(PRIVATE.encode() in request.body for request in pager.requests)

            t.emit(place("a", "critical"), place("b", ended=True))
            t.act(acknowledge, "c")
            t.desk.silence(OPERATOR, Match(areas=("docks",)), t.now + HOUR, "Regatta")
            a_moment_later()
            assert firing() == [("a", "critical"), ("r", "warning")]
        with alertmanager(tmp_path / "forgetful", config, port):
            assert firing() == []
            t.wait(1.1)
            assert firing() == [("a", "critical"), ("r", "warning")]
