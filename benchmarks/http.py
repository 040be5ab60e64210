"""Ingest with and without 50 consoles, and the map in Chromium meanwhile, on 100,000 simulated incidents."""

import asyncio
import itertools
import multiprocessing
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from multiprocessing.synchronize import Event as Flag
from typing import Any

import aiohttp
import msgspec

from benchmarks.http_server import DAYS, Served, served, window_of
from benchmarks.timing import report, seconds
from nearwatch.access.roles import User
from streams.events import Incident
from tests.nearwatch.console.chromium import chromium

WINDOW = 100_000
CONSOLES = 50
PHASE_SECONDS = 20
BATCH = 100
# What a console asks for when it is told that the map is stale. It asks for flows less often than this.
MAP = (
    "/api/hotspots?active=true&cached=true",
    "/api/incidents?days=7&cached=true",
    "/api/flows?format=geojson&significant=true&limit=150&cached=true",
    "/api/summary?cached=true",
    "/api/status",
)
# Chromium's own record of tasks that held the page up for 50 ms or more.
WATCH_TASKS = """window.longest = 0;
new PerformanceObserver((list) => {
  longest = Math.max(longest, ...list.getEntries().map((task) => task.duration));
}).observe({ type: "longtask" })"""

Feed = Iterator[list[Incident]]


def endless_feed(incidents: Sequence[Incident]) -> Feed:
    """The same city over and over, each time later, so that the window stays full and keeps rolling."""
    for lap in itertools.count(1):
        shift, replace = timedelta(DAYS * lap), msgspec.structs.replace
        for start in range(0, len(incidents), BATCH):
            yield [
                replace(e, id=f"{e.id}-{lap}", time=e.time and e.time + shift, time_end=None, reported=None)
                for e in incidents[start : start + BATCH]
            ]


def consoles(url: str, tokens: list[str], ready: Flag, stop: Flag, results: Any) -> None:
    """Each holds the live stream, and reloads the map whenever it is told to."""
    waits = defaultdict(list)

    async def console(token: str) -> None:
        # A real console unzips on its own machine, and not on the server's cores.
        options: Any = {"auto_decompress": False, "raise_for_status": True, "read_bufsize": 2**22}
        async with aiohttp.ClientSession(
            url, headers={"Authorization": f"Bearer {token}"}, **options
        ) as http:
            stale = asyncio.Event()

            async def reload() -> None:
                while await stale.wait():
                    stale.clear()
                    for path in MAP:
                        start = time.perf_counter()
                        async with http.get(path) as answer:
                            await answer.read()
                        waits[path].append(time.perf_counter() - start)

            async with asyncio.TaskGroup() as group, http.get("/api/stream") as stream:
                group.create_task(reload())
                async for line in stream.content:
                    if line == b"event: map\n":
                        stale.set()

    async def run() -> None:
        tasks = [asyncio.create_task(console(token)) for token in tokens]
        while not stop.is_set() or len(waits[MAP[0]]) > len(waits[MAP[-1]]):
            if not ready.is_set() and len(waits[MAP[-1]]) >= len(tokens):
                waits.clear()
                ready.set()
            for task in filter(asyncio.Task.done, tasks):
                task.result()
            await asyncio.sleep(0.1)
        results.put(dict(waits))

    asyncio.run(run())


def ingest(server: Served, feed: Feed, duration: float) -> tuple[float, float]:
    """Events a second from one sender that never rests, and events per second of the server's CPU."""
    sent, waited, cpu = 0, 0.0, server.cpu_seconds()
    while waited < duration:
        waited += server.send(events := next(feed))
        sent += len(events)
    return sent / waited, sent / (server.cpu_seconds() - cpu)


def in_a_browser(server: Served, feed: Feed) -> None:
    """Under a brisk feed rather than a flood, since the browser shares the server's cores."""
    link = server.admin.post("/api/users/operator-0/link").json()["link"]
    stop = threading.Event()

    def trickle() -> None:
        while not stop.wait(1):
            server.send(next(feed))

    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(300_000)
        queue = seconds(lambda: (page.goto(link), page.wait_for_selector(".list .row")))
        drawn = queue + seconds(lambda: page.wait_for_selector('.stage[aria-busy="false"]'))
        report("A console opens", f"queue in {queue:.1f} s, map in {drawn:.1f} s")
        (sender := threading.Thread(target=trickle)).start()
        page.evaluate(WATCH_TASKS)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        start = time.perf_counter()
        for key in "jjjjj":  # each opens an alert, and moves the map to it
            page.keyboard.press(key)
            page.wait_for_timeout(2000)
        stop.set()
        sender.join()
        spent = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
        share = spent["ScriptDuration"] / (time.perf_counter() - start)
        report(f"Its scripts, moving between alerts at {BATCH} events/s", f"{share:.0%} of a core")
        longest = f"{page.evaluate('longest') or 'under 50'} ms"
        report("Its longest pause, waiting for graphics that are emulated on the CPU", longest)


def measure(server: Served) -> None:
    incidents = window_of(WINDOW)
    server.send(incidents[:1000], backfill=True)  # loads the compiled code
    took = server.send(incidents[1000:], backfill=True)
    report(f"One POST of {len(incidents) - 1000:,} events", f"{(len(incidents) - 1000) / took:,.0f} events/s")

    feed, spawn = endless_feed(incidents), multiprocessing.get_context("spawn")
    ingest(server, feed, 2)
    before = ingest(server, feed, PHASE_SECONDS / 2)
    ready, stop, results = spawn.Event(), spawn.Event(), spawn.Queue()
    given = (str(server.admin.base_url), server.tokens, ready, stop, results)
    (room := spawn.Process(target=consoles, args=given, daemon=True)).start()
    assert ready.wait(300), "the consoles did not connect"
    kept, cpu_kept = ingest(server, feed, PHASE_SECONDS)
    stop.set()
    waits = results.get(timeout=60)
    room.join()
    rate, cpu_rate = map(statistics.mean, zip(before, ingest(server, feed, PHASE_SECONDS / 2), strict=True))

    size = server.admin.get("/api/status").json()["incidents_in_window"]
    report(f"Ingest in POSTs of {BATCH}, {size:,} in the window", f"{rate:,.0f} events/s")
    share = f"{kept / rate:.0%} ({cpu_kept / cpu_rate:.0%} by CPU time)"
    report(f"The same with {CONSOLES} consoles", share, "80%")
    report("Their maps meanwhile", f"{len(waits[MAP[0]]) / CONSOLES:.1f} reloads in {PHASE_SECONDS} s")
    for path, times in waits.items():
        report(f"Their GET {path}", f"median {statistics.median(times):.2f} s, longest {max(times):.2f} s")
    in_a_browser(server, feed)


def main() -> None:
    with served([User(f"operator-{n}", "operator") for n in range(CONSOLES)]) as server:
        measure(server)


if __name__ == "__main__":
    main()
