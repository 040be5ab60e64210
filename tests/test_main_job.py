"""The main job on real input: a year of Philadelphia through Kafka to two workers, one of them killed."""

import csv
import json
import subprocess
from contextlib import contextmanager

import httpx

from streams.kafka.record import partition_of
from tests.deployment import Deployment
from tests.services import NEARWATCH, Server, free_port, program, until


def test_a_year_through_kafka_equals_its_replay(shared_data, kafka, redis_url, tmp_path):
    files = [*sorted((shared_data / "philadelphia").glob("*.csv.gz")), "--timezone", "America/New_York"]
    subprocess.run([*NEARWATCH, "replay", *files, "--out", tmp_path / "replay"], check=True)
    summary = json.loads((tmp_path / "replay" / "summary.json").read_text())
    assert (summary["read"], summary["rejected"]) == (161_321, 1737)

    with Deployment(kafka, redis_url, tmp_path) as deployment:
        server, workers = deployment.start("serve"), deployment.workers(2)
        query = deployment.enter_context(prometheus(tmp_path, [server, *workers]))
        sender = deployment.enter_context(Server([*NEARWATCH, "send", *files], env=deployment.environment))
        busy = next(worker for worker in workers if partition_of("default", kafka.partitions) in held(worker))
        until(deployment.total, every=0.01)  # a commit holds about half of the year at most
        busy.kill()
        assert deployment.total() < summary["accepted"], "the kill came too late to show anything"
        assert sender.process.wait(120) == 0
        until(lambda: deployment.total() >= summary["accepted"], every=0.2)
        assert deployment.total() == summary["accepted"]

        with deployment.views.open("default") as view:
            live = {
                view.table.ids[row]: (f"default-{number}" if number else "", bool(view.labels.core[row]))
                for row, number in enumerate(view.labels.hotspot.tolist())
                if number >= 0
            }
        with open(tmp_path / "replay" / "incidents.csv") as file:
            assert live == {
                row["id"]: (row["hotspot"], row["role"] == "core") for row in csv.DictReader(file)
            }

        replayed = {json.loads(line)["id"] for line in (tmp_path / "replay" / "alerts.jsonl").open()}
        assert len(replayed) > 100

        def published():
            return {json.loads(record.value)["id"] for record in deployment.topic("alerts")}

        until(lambda: published() >= replayed, every=0.5)
        assert published() == replayed
        until(lambda: query('sum(nearwatch_events_total{outcome="accepted"})') == summary["accepted"])
        assert query("sum(nearwatch_window_incidents)") == len(live)
        assert query("sum(nearwatch_worker_events_total)") > 0


def held(worker):
    return json.loads(worker.output().rpartition("holding partitions")[2].splitlines()[0])


@contextmanager
def prometheus(folder, targets):
    """A Prometheus that scrapes the targets. Gives a function from a query to its one value."""
    job = {"job_name": "nearwatch", "static_configs": [{"targets": [f"127.0.0.1:{t.port}" for t in targets]}]}
    (folder / "prometheus.yml").write_text(
        json.dumps({"global": {"scrape_interval": "2s"}, "scrape_configs": [job]})
    )
    port = free_port()
    argv = [
        program("prometheus"),
        f"--config.file={folder}/prometheus.yml",
        f"--web.listen-address=127.0.0.1:{port}",
    ]

    def query(expression):
        answer = httpx.get(f"http://127.0.0.1:{port}/api/v1/query", params={"query": expression})
        found = answer.json()["data"]["result"] if answer.is_success else []
        return float(found[0]["value"][1]) if found else None

    with Server([*argv, f"--storage.tsdb.path={folder}/tsdb"], port, folder / "prometheus.log"):
        yield query
