"""The Knox test against pointpats, flows at scale, and what the live flow rule costs."""

import gc
import threading
import time
from contextlib import closing

import msgspec
import numpy as np

from alerts.emerging.settings import EmergingSettings
from alerts.flows.refresh import Snapshot, judge
from alerts.flows.rule import empty_network
from alerts.flows.settings import FlowSettings
from benchmarks.data import PHILADELPHIA, philadelphia
from benchmarks.timing import best_of, peak_megabytes, report, seconds
from models.geometry import LocalPlane
from models.incidents import IncidentTable
from models.units import DAY, to_datetime
from nearwatch.backtest.zones import backtest_zones
from nearwatch.inputs import as_table
from nearwatch.nearrepeat.flows import table_flows
from nearwatch.nearrepeat.knox import table_knox
from nearwatch.nearrepeat.zones import table_zones
from nearwatch.simulator.city import City
from streams.events import Batch, Incident
from streams.ledger import settle
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.sqlite import SqliteStore

SETTINGS = MonitorSettings(emerging=EmergingSettings(enabled=False))  # its noise would drown what is measured
WITHOUT = msgspec.structs.replace(SETTINGS, flows=FlowSettings(enabled=False))


def batch_of(incidents: list[Incident]) -> Batch:
    return Batch(jurisdiction="default", incidents=incidents)


def knox_against_pointpats() -> None:
    half_year = {"start": "2016-01-01", "end": "2016-06-30", "timezone": "America/New_York"}
    table = as_table(PHILADELPHIA, category="Robbery No Firearm", **half_year)  # type: ignore[arg-type]
    ours = best_of(lambda: table_knox(table, [0, 500], [0, 7]))
    what = f"Knox, {len(table):,} robberies, 999 permutations"
    try:
        from pointpats import Knox
    except ImportError:
        report(what, f"{ours * 1e3:.1f} ms; install pointpats to compare")
        return
    xy = np.column_stack(LocalPlane.around(table.lon, table.lat).to_metres(table.lon, table.lat))
    theirs = seconds(lambda: Knox(xy, table.time[:, None] / DAY, delta=500, tau=7, permutations=999))
    report(what, f"{ours * 1e3:.1f} ms, {theirs / ours:,.0f}x pointpats ({theirs:.1f} s)", "100x")


def at_scale(year: IncidentTable) -> None:
    one = IncidentTable.of(year.lon[:100_000], year.lat[:100_000], year.time[:100_000])
    table_flows(one.take(np.arange(2000)), SETTINGS)
    report(
        "Knox, 100,000 incidents as one category, 7 x 5 bands", f"{seconds(lambda: table_knox(one)):.1f} s"
    )
    report("Flows, the same", f"{seconds(lambda: table_flows(one, SETTINGS)):.1f} s")
    report("Peak memory after both, with the year read", f"{peak_megabytes():.0f} MB", "under 1 GB")
    label = f"{len(year):,} incidents in {len(year.groups)} categories"
    report(f"Flows, {label}", f"{seconds(lambda: table_flows(year, SETTINGS)):.1f} s")
    report("Watch zones, the same", f"{best_of(lambda: table_zones(year, SETTINGS.flows.zones), 1):.2f} s")
    report("Their backtest, 184 days", f"{seconds(lambda: backtest_zones(year)):.1f} s")


def processed(incidents: list[Incident], settings: MonitorSettings) -> tuple[float, float, int]:
    """CPU seconds of all threads and of the ingesting one, and the number of flow alerts."""
    with closing(SqliteStore()) as store:
        processor, raised = Processor(store, settings), set[str]()
        start, own = time.process_time(), time.thread_time()
        for at in range(0, len(incidents), 25_000):
            alerts = processor.process([batch_of(incidents[at : at + 25_000])]).alerts
            raised.update(alert.id for alert in alerts if alert.kind == "near_repeat_flow")
        return time.process_time() - start, time.thread_time() - own, len(raised)


def cost_of_the_rule(what: str, incidents: list[Incident]) -> None:
    processed(incidents[:10_000], SETTINGS)
    gc.disable()  # as in a replay
    (cpu, own, alerts), (base, own_base, _) = processed(incidents, SETTINGS), processed(incidents, WITHOUT)
    gc.enable()
    cost = f"{cpu - base:.2f} s of CPU, {own - own_base:.2f} s of it in the ingesting thread; {alerts} alerts"
    report(f"The flow rule, {what}", cost)


def latency_beside_monte_carlo(incidents: list[Incident], year: IncidentTable) -> None:
    """Commits of ten events, in turns with and without a full refresh running all the while."""
    network = empty_network(year, SETTINGS.hotspots, SETTINGS.flows)
    network.move(np.flatnonzero(year.time > year.time[-1] - 90 * DAY))
    snapshot, busy, done = Snapshot.of(network, int(year.time[-1])), threading.Event(), threading.Event()

    def refresh_on_and_on() -> None:
        while busy.wait() and not done.is_set():
            judge(snapshot, 0, SETTINGS.flows)

    once = best_of(lambda: judge(snapshot, 0, SETTINGS.flows))
    report("One refresh of a 90-day window", f"{once * 1e3:.0f} ms")
    times: dict[bool, list[float]] = {False: [], True: []}
    thread = threading.Thread(target=refresh_on_and_on)
    thread.start()
    with closing(SqliteStore()) as store:
        processor = Processor(store, SETTINGS)
        processor.process([batch_of(incidents[:40_000])])
        for turn in range(6):
            busy.set() if turn % 2 else busy.clear()
            time.sleep(0.2)
            for at in range(40_000 + turn * 3000, 43_000 + turn * 3000, 10):
                batch = batch_of(incidents[at : at + 10])
                times[bool(turn % 2)].append(seconds(lambda: processor.process([batch])))  # noqa: B023
    done.set()
    thread.join()
    calm, beside = (np.percentile(times[running], 99) * 1e3 for running in (False, True))
    longest = max(times[True]) * 1e3
    measured = f"{beside:.1f} ms against {calm:.1f} ms, {beside / calm:.2f}x; longest {longest:.0f} ms"
    report("p99 of a commit during Monte Carlo", measured, "at most 2x")


def main() -> None:
    incidents = philadelphia()
    year = settle(incidents, SETTINGS.categories)[0]["default"]
    at_scale(year)
    knox_against_pointpats()
    cost_of_the_rule("Philadelphia's year", incidents)
    cost_of_the_rule("ten simulated years", City(days=3650).incidents())
    start = int(year.time[20_000])
    crowd = [
        msgspec.structs.replace(incidents[20_000], id=f"crowd-{n}", time=to_datetime(start + n * DAY // 5000))
        for n in range(50_000)
    ]
    cost_of_the_rule("50,000 incidents at one address in 10 days", incidents[:20_000] + crowd)
    latency_beside_monte_carlo(incidents, year)


if __name__ == "__main__":
    main()
