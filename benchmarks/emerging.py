"""The emerging rule alone, on real and simulated cities: `python -m benchmarks.emerging [FILE...]`."""

import sys

import numpy as np

from alerts.emerging.settings import EmergingSettings
from benchmarks.data import PHILADELPHIA
from benchmarks.timing import best_of, report
from models.emerging.scan import FlareScan
from models.incidents import IncidentTable
from models.units import DAY
from models.window import Changes
from nearwatch.backtest.past import Past
from nearwatch.inputs import read_inputs
from nearwatch.simulator.city import City

SETTINGS = EmergingSettings()


def rule_seconds(table: IncidentTable) -> float:
    """Every incident in one batch, with the alerts and their evidence but no offenders."""
    run = Past.of(table, None).runner()
    return best_of(lambda: run([SETTINGS]))


def cost(name: str, table: IncidentTable) -> None:
    updates = len(Past.of(table, None).runner()([SETTINGS])[0])
    each = f"{rule_seconds(table) / len(table) * 1e6:.1f} µs an incident, with {updates:,} alerts and updates"
    report(f"Emerging rule, {name}, {len(table):,} incidents", each, "3 µs")


def scan_of(table: IncidentTable, rows: int) -> FlareScan:
    return FlareScan(table, np.arange(rows), SETTINGS.history, SETTINGS.false_alerts)


def one_at_a_time(table: IncidentTable, count: int = 5000) -> float:
    rows = np.arange(len(table) - count, len(table), dtype=np.int32)[:, None]
    steps = [Changes(row, row * 0 - 1, table.time[row], row, row * 0 + 1) for row in rows]

    def run() -> None:
        scan = scan_of(table, len(table) - count)
        for changes in steps:
            list(scan.run(changes))

    return (best_of(run) - best_of(lambda: scan_of(table, len(table) - count))) / count


def crowd(count: int, metres: float) -> IncidentTable:
    lon, lat = np.random.default_rng(0).uniform(0, metres / 111_000, (2, count))
    return IncidentTable.of(lon + 10, lat + 10, np.linspace(0, 365 * DAY, count).astype(np.int64))


def main() -> None:
    if files := sys.argv[1:] or PHILADELPHIA:
        cost("the given files" if sys.argv[1:] else "Philadelphia", read_inputs(files).table)
    cost("ten simulated years, a fifth in series", City(3650, 41, solved=0).table())
    table = City(per_day=550, boost=0.02, solved=0).table()
    cost("one simulated year, a fiftieth in series", table)
    size = len(table)
    report("Its scan, one incident a call", f"{one_at_a_time(table, min(5000, size)) * 1e6:.1f} µs each")
    report(
        f"Rebuild from {size:,} rows", f"{best_of(lambda: scan_of(table, size)) * 1e3:.0f} ms", "under 100 ms"
    )
    for metres, where in ((0, "at one address"), (1000, "in one square kilometre")):
        fewer, more = (rule_seconds(crowd(count, metres)) for count in (12_500, 50_000))
        report(f"50,000 {where}", f"{more * 1e3:.0f} ms, {more / fewer:.1f} times 12,500")


if __name__ == "__main__":
    main()
