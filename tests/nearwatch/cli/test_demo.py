import json
import signal
import subprocess
from contextlib import contextmanager

import httpx

from tests.nearwatch.api.serving import incident, lines
from tests.services import NEARWATCH, environment, running, until


@contextmanager
def demo(folder, *words, **settings):
    """Gives a client for each printed link, and for the token."""
    (temporary := folder / "temporary").mkdir()
    argv = [*NEARWATCH, "demo", "--no-browser", "--port", 0, "--json", *words]
    env = environment(**settings) | {"TMPDIR": str(temporary)}
    with running(argv, stdout=subprocess.PIPE, env=env, cwd=folder) as process, process.stdout:
        entrance = json.loads(process.stdout.readline())
        clients = {
            name: httpx.Client(base_url=entrance["url"], timeout=120)
            for name in (*entrance["links"], "token")
        }
        clients["token"].headers["Authorization"] = f"Bearer {entrance['token']}"
        for role, link in entrance["links"].items():
            clients[role].get(link)
        yield clients
        for client in clients.values():
            client.close()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
    assert list(temporary.iterdir()) == []


def test_the_demo_opens_on_a_loaded_city_and_a_series_emerges(tmp_path):
    # A deployment's settings are in the environment, and the demo must leave that deployment alone.
    with demo(tmp_path, data_dir=str(tmp_path / "real")) as clients:
        status = clients["token"].get("/api/status").json()
        assert (status["simulated"], status["problem"], status["incidents_in_window"] > 3000) == (
            True,
            None,
            True,
        )
        assert status["jurisdictions"][0]["emerging"]["baseline_ready"]

        def alerts(role):
            return clients[role].get("/api/alerts").json()["alerts"]

        before = {alert["id"] for alert in alerts("operator")}
        wanted = {("hotspot_emerging", "burglary"), ("offender_series", "burglary")}
        until(
            lambda: (
                wanted <= {(a["kind"], a["category"]) for a in alerts("operator") if a["id"] not in before}
            ),
            every=0.5,
        )
        people = clients["officer"].get("/api/people").json()["people"]
        assert {person["officer"] for person in people} == {"unit-1"}
        assert clients["admin"].get("/api/users").status_code == 200
    assert not (tmp_path / "real").exists()


def test_the_demo_plays_a_users_files(tmp_path):
    (tmp_path / "own.jsonl").write_bytes(lines(incident(f"i{n}", hours=6 * n) for n in range(5)))
    with demo(tmp_path, "own.jsonl") as clients:
        until(lambda: clients["operator"].get("/api/status").json()["incidents_in_window"] == 5, every=0.25)
        assert not clients["operator"].get("/api/status").json()["simulated"]
