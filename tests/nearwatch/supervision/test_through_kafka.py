"""A simulated person deteriorates, through real Kafka and Redis, while the worker is killed."""

import json
from datetime import timedelta

import httpx
import msgspec

from nearwatch.access.accounts import Accounts
from nearwatch.access.roles import User
from nearwatch.simulator.cohort import Cohort, simulated_model
from tests.alerts.delivery.receivers import webhook
from tests.deployment import Deployment
from tests.services import until
from tests.streams.supervision.desk import Desk


def test_exactly_one_alert_reaches_the_right_officer(kafka, redis_url, tmp_path):
    cohort, model = Cohort(people=40), simulated_model()
    decline = cohort.decline(cohort.end + timedelta(minutes=1), timedelta(minutes=1))
    undisturbed = Desk()
    undisturbed.activate(model)
    undisturbed.send(*cohort.events, backfill=True)
    undisturbed.send(*decline)
    [expected] = undisturbed.raised()

    with webhook() as hook, Deployment(kafka, redis_url, tmp_path) as deployment:
        (config := tmp_path / "nearwatch.toml").write_text(f"""
            [alerting.receivers]
            one = {{ type = "webhook", url = "{hook.url}/unit-1", secret = "first secret" }}
            two = {{ type = "webhook", url = "{hook.url}/unit-2", secret = "second secret" }}
            [[alerting.routes]]
            officers = ["unit-1"]
            receivers = ["one"]
            [[alerting.routes]]
            officers = ["unit-2"]
            receivers = ["two"]
        """)
        server, [worker] = deployment.start("serve", "--config", config), deployment.workers(1)

        def client(role, officer=None):
            accounts = Accounts(deployment.store)
            token = accounts.issue(accounts.add(User(officer or role, role, officer)).name, "token")
            address, headers = f"http://127.0.0.1:{server.port}", {"Authorization": f"Bearer {token}"}
            return deployment.enter_context(httpx.Client(base_url=address, headers=headers, timeout=60))

        def taken(outcome):
            return deployment.total(outcome, "supervision")

        admin, own = client("admin"), client("officer", "unit-1")
        deployment.send(cohort.events, "supervision", backfill=True)
        until(lambda: taken("accepted") == len(cohort.events))
        admin.post("/api/risk/model", json={"model": msgspec.to_builtins(model)}).raise_for_status()
        until(lambda: own.get(f"/api/people/{cohort.subject}").json()["probability"])

        deployment.send(decline[:4], "supervision")
        until(lambda: taken("accepted") > len(cohort.events), every=0.001)
        worker.kill()
        deployment.send(decline, "supervision")  # the feed, unsure of what arrived, sends it all again
        deployment.workers(1)
        until(lambda: taken("accepted") + taken("duplicates") >= len(cohort.events) + 4 + len(decline))

        def settled():
            alerts = own.get("/api/alerts").json()["alerts"]
            return [a["reason"] for a in alerts] == [undisturbed.alerts[-1].reason] and alerts

        [alert] = until(settled)
        assert (alert["id"], alert["person"]) == (expected, cohort.subject)
        assert taken("accepted") == len(cohort.events) + len(decline)
        for other in (client("officer", "unit-2"), client("supervisor"), client("operator")):
            assert other.get("/api/alerts").json()["alerts"] == []

        shared = until(lambda: [record.value for record in deployment.topic("alerts")])
        until(lambda: hook.requests)
        assert {request.path for request in hook.requests} == {"/unit-1"}
        told = [request.json["data"] for request in hook.requests]
        assert [notice["id"] for notice in told if notice["news"] == "raised"] == [expected]
        outside = json.dumps(told) + str(shared) + server.output() + worker.output()
        assert expected in str(shared)
        assert not any(word in outside for word in (cohort.subject, "missed", "chance of"))
