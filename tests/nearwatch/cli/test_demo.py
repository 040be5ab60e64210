"""The simulated demo is tested in a browser, in tests/nearwatch/console."""

import httpx

from tests.nearwatch.api.serving import incident, lines
from tests.nearwatch.demo.running import demo
from tests.services import until


def test_the_demo_plays_a_users_files(tmp_path):
    (tmp_path / "own.jsonl").write_bytes(lines(incident(f"i{n}", hours=6 * n) for n in range(5)))
    with (
        demo(tmp_path, "own.jsonl") as entrance,
        httpx.Client(base_url=entrance["url"], timeout=120) as admin,
    ):
        admin.headers["Authorization"] = f"Bearer {entrance['token']}"
        until(lambda: admin.get("/api/status").json()["incidents_in_window"] == 5, every=0.25)
        assert not admin.get("/api/status").json()["simulated"]
