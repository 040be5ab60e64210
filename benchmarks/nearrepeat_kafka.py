"""Whether Monte Carlo runs disturb a real worker: `benchmarks.latency`, with and without them.

The feed passes a day in under half a second, so a daily refresh on three grids is running much of the time.
"""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from alerts.flows.settings import FlowSettings
from benchmarks.data import philadelphia
from benchmarks.latency import RATE, SECONDS, WARM_SECONDS, ours, p99, with_probes
from benchmarks.pipeline import fresh_settings
from benchmarks.timing import report
from tests.deployment import Deployment
from tests.services import Broker, RedisServer

HISTORY = 35_000
CELLS = (250, 500, 1000)


def main() -> None:
    year = philadelphia()
    messages = with_probes(year[HISTORY : HISTORY + RATE * (SECONDS + WARM_SECONDS)])
    delays, assignments, runs = [], 0, 0
    with (
        tempfile.TemporaryDirectory() as scratch,
        Broker(Path(scratch)) as broker,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as sender,
    ):
        for name, refresh in (("calm", 365), ("busy", 1)):
            (folder := Path(scratch) / name).mkdir()
            flows = FlowSettings(cells=CELLS, refresh=refresh, delay=0.95)
            with (
                RedisServer(folder) as redis,
                Deployment(fresh_settings(broker, name), redis.url, folder, flows=flows) as deployment,
            ):
                delays.append(p99(ours(deployment, year[:HISTORY], messages, sender)) * 1000)
                runs = deployment.views.status("default")["flows"]["monte_carlo_runs"]
            (log,) = folder.glob("worker-*.log")
            assignments = log.read_text().count("holding partitions")
    calm, busy = delays
    report(
        f"p99 from Kafka to a webhook, beside refreshes of {runs:,} permutations each",
        f"{busy:.0f} ms against {calm:.0f} ms, {busy / calm:.2f}x; {assignments - 1} rebalances",
        "at most 2x; none",
    )


if __name__ == "__main__":
    main()
