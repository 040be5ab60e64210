"""The HTTP service as feeds and consoles use it: ingest with and without 50 consoles, and each map route.

The server is a real `nearwatch serve` on the embedded store, with 100,000 simulated incidents in its window.
"""

import asyncio
import itertools
import multiprocessing
import os
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import aiohttp
import httpx
import msgspec

from benchmarks.timing import report, seconds
from nearwatch.access.accounts import Accounts
from nearwatch.access.roles import User
from nearwatch.simulator.city import City
from streams.stores.connect import open_store
from streams.stores.settings import RedisSettings
from tests.services import NEARWATCH, Server, free_port

WINDOW = 100_000
CONSOLES = 50
PHASE_SECONDS = float(os.environ.get("PHASE_SECONDS", 15))
ROUNDS = int(os.environ.get("ROUNDS", 2))
BATCH = 100
MAP = (
    "/api/hotspots?cached=true",
    "/api/incidents?cached=true",
    "/api/flows?cached=true&significant=true&format=geojson",
    "/api/status",
)

encode_lines = msgspec.json.Encoder().encode_lines


def endless_feed(incidents, days):
    """The same city over and over, each time later, so that the window stays full and keeps rolling."""
    for lap in itertools.count(1):
        shift = timedelta(days * lap)
        for start in range(0, len(incidents), BATCH):
            yield [
                msgspec.structs.replace(
                    e, id=f"{e.id}-{lap}", time=e.time + shift, time_end=None, reported=None
                )
                for e in incidents[start : start + BATCH]
            ]


def consoles(url, tokens, ready, stop, results):
    """Each holds the live stream, and reloads the whole map whenever it is told that the map is stale."""
    waits = defaultdict(list)

    async def console(token):
        headers = {"Authorization": f"Bearer {token}"}
        # A real console unzips on its own machine, and not on the server's cores.
        options = {"auto_decompress": False, "raise_for_status": True, "read_bufsize": 2**22}
        async with aiohttp.ClientSession(url, headers=headers, **options) as session:
            stale = asyncio.Event()

            async def reload():
                while await stale.wait():
                    stale.clear()
                    for path in MAP:
                        start = time.perf_counter()
                        async with session.get(path) as answer:
                            await answer.read()
                        waits[path].append(time.perf_counter() - start)

            async with asyncio.TaskGroup() as group, session.get("/api/stream") as stream:
                group.create_task(reload())
                async for line in stream.content:
                    if line == b"event: map\n":
                        stale.set()

    async def run():
        tasks = [asyncio.create_task(console(token)) for token in tokens]
        while not stop.is_set():
            if len(waits[MAP[-1]]) >= len(tokens):
                ready.set()
            for task in filter(asyncio.Task.done, tasks):
                task.result()
            await asyncio.sleep(0.1)
        results.put(dict(waits))

    asyncio.run(run())


def cpu_seconds(pid):
    """Of a process on Linux."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def ingest(client, feed, pid):
    """Events a second from one sender that never rests, and events per second of the server's CPU."""
    sent, waited, cpu = 0, 0.0, cpu_seconds(pid)
    while waited < PHASE_SECONDS:
        body = encode_lines(events := next(feed))
        waited += seconds(lambda body=body: client.post("/api/incidents", content=body).raise_for_status())
        sent += len(events)
    return sent / waited, sent / (cpu_seconds(pid) - cpu)


def measure(client, tokens, pid):
    incidents = City(days=90, per_day=WINDOW / 90, end=date(2000, 1, 1)).incidents()
    client.post("/api/incidents", content=encode_lines(incidents[:1000]), params={"backfill": True})
    client.get("/api/hotspots")  # loads the compiled code
    body = encode_lines(incidents[1000:])
    took = seconds(lambda: client.post("/api/incidents?backfill=true", content=body).raise_for_status())
    report(f"One POST of {len(body) / 1e6:.0f} MB", f"{(len(incidents) - 1000) / took:,.0f} events/s")

    past = (incidents[-1].time - timedelta(7)).strftime("%Y-%m-%dT%H:%M:%SZ")
    for path in (*MAP, "/api/summary", f"/api/hotspots?cached=true&at={past}", "/api/export/incidents.csv"):
        first, again = (seconds(lambda path=path: client.get(path).raise_for_status()) for _ in range(2))
        report(
            f"GET {path.replace(past, 'a week ago')}", f"{first * 1000:,.0f} ms, then {again * 1000:,.0f} ms"
        )

    feed, spawn = endless_feed(incidents, 90), multiprocessing.get_context("spawn")
    alone, watched, waits = [], [], defaultdict(list)
    for _ in range(ROUNDS):
        alone.append(ingest(client, feed, pid))
        ready, stop, results = spawn.Event(), spawn.Event(), spawn.Queue()
        room = spawn.Process(
            target=consoles, args=(str(client.base_url), tokens, ready, stop, results), daemon=True
        )
        room.start()
        assert ready.wait(300), "the consoles did not connect"
        watched.append(ingest(client, feed, pid))
        stop.set()
        for path, times in results.get(timeout=60).items():
            waits[path] += times
        room.join()
    alone.append(ingest(client, feed, pid))

    (rate, cpu_rate), (kept, cpu_kept) = (
        map(statistics.mean, zip(*r, strict=True)) for r in (alone, watched)
    )
    size = client.get("/api/status").json()["incidents_in_window"]
    report(f"Ingest in POSTs of {BATCH}, {size:,} in the window", f"{rate:,.0f} events/s")
    report(
        f"The same with {CONSOLES} consoles",
        f"{kept / rate:.0%} ({cpu_kept / cpu_rate:.0%} by CPU time)",
        "80%",
    )
    reloads = len(waits[MAP[0]]) / CONSOLES / ROUNDS - 1
    report("Their maps meanwhile", f"{reloads:.1f} reloads in {PHASE_SECONDS:g} s")
    for path, times in waits.items():
        report(f"Their GET {path}", f"median {statistics.median(times):.2f} s, longest {max(times):.2f} s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        with closing(open_store(RedisSettings(), folder)) as store:
            accounts = Accounts(store)
            users = [User("admin", "admin"), *(User(f"operator-{n}", "operator") for n in range(CONSOLES))]
            admin, *tokens = (accounts.issue(accounts.add(user).name, "token") for user in users)
        port = free_port()
        with (
            Server([*NEARWATCH, "serve", "--data-dir", folder, "--port", port], port) as server,
            httpx.Client(
                base_url=f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {admin}"}, timeout=600
            ) as client,
        ):
            measure(client, tokens, server.process.pid)


if __name__ == "__main__":
    main()
