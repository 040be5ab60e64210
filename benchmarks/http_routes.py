"""Every route that reads, on a small and a large simulated deployment.

"First" follows a new event, so it includes rebuilding whatever that made stale. "Again" is the next request.
"""

from datetime import timedelta

import msgspec

from benchmarks.http_server import Served, served, window_of
from benchmarks.timing import report
from nearwatch.simulator.cohort import Cohort, simulated_model

SIZES = ((10_000, 300), (100_000, 3000))  # incidents in the window, and supervised people
ROUTES = (
    *("status", "summary", "hotspots", "hotspots?active=true", "hotspots?at={past}", "hotspots/{hotspot}"),
    *("incidents", "incidents?days=7", "incidents/{incident}", "flows", "flows?significant=true", "zones"),
    *(f"export/{name}.{kind}" for name in ("hotspots", "incidents") for kind in ("csv", "geojson")),
    *("alerts", "alerts/{alert}", "silences", "receivers", "people", "people/{person}", "officers"),
    *("communities", "risk/model", "rejections", "users", "audit"),
)


def measure(server: Served, size: int, people: int) -> dict[str, str]:
    incidents, admin = window_of(size), server.admin
    spare = incidents[-len(ROUTES) :]
    end = incidents[-1].time
    assert end
    cohort = Cohort(people=people, end=end)
    admin.post("/api/risk/model", json={"model": msgspec.to_builtins(simulated_model(0))}).raise_for_status()
    server.send(cohort.events, "supervision", backfill=True)
    server.send(incidents[: -size // 10], backfill=True)
    server.send(incidents[-size // 10 : -len(spare)])
    names = {
        "past": f"{end - timedelta(7):%Y-%m-%dT%H:%M:%SZ}",
        "hotspot": admin.get("/api/hotspots?active=true").json()["features"][0]["id"],
        "incident": incidents[-size // 10].id,
        "alert": admin.get("/api/alerts?kind=offender_series").json()["alerts"][0]["id"],
        "person": cohort.events[0].person,
    }

    def milliseconds(route: str) -> float:
        """Of the server's processor, which leaves out waiting for its turn and the client's own work."""
        before = server.cpu_seconds()
        admin.get(f"/api/{route.format(**names)}").raise_for_status()
        return 1000 * (server.cpu_seconds() - before)

    found = {}
    for route in ROUTES:
        milliseconds(route)  # imports, and loads compiled code
        server.send([spare.pop(0)])
        found[route] = f"{milliseconds(route):,.0f}, again {milliseconds(route):,.0f}"
    return found


def main() -> None:
    results = []
    for size, people in SIZES:
        with served([]) as server:
            results.append(measure(server, size, people))
    report("CPU ms of the server", "; ".join(f"{n:,} incidents and {people:,} people" for n, people in SIZES))
    for route in ROUTES:
        report(f"GET /api/{route}", "; ".join(result[route] for result in results))


if __name__ == "__main__":
    main()
