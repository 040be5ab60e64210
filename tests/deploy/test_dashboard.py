"""The dashboard and the rules, against a real Prometheus that scrapes a real deployment."""

import json
import math
import re
from contextlib import ExitStack
from itertools import count

import httpx
import yaml

from tests.alerts.delivery.receivers import alertmanager
from tests.deploy.test_files import DEPLOY, run
from tests.nearwatch.api.serving import START, incident, lines
from tests.services import NEARWATCH, environment, free_port, program, running, until

DASHBOARD = json.loads((DEPLOY / "grafana" / "dashboards" / "nearwatch.json").read_text())
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]


def prometheus_config(folder, server, worker, manager):
    """The deployed configuration, with loopback addresses and a quicker pace."""
    config = yaml.safe_load((DEPLOY / "prometheus" / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
    config["alerting"]["alertmanagers"][0]["static_configs"][0]["targets"] = [manager.removeprefix("http://")]
    config["scrape_configs"] = [
        {"job_name": job["job_name"], "static_configs": [{"targets": [f"127.0.0.1:{port}"]}]}
        for job, port in zip(config["scrape_configs"], (server, worker), strict=True)
    ]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    return folder / "prometheus.yml"


def series_and_strays(number):
    """Three burglaries by one offender, which raise an alert, and two far from everything."""
    east = 3000 * number
    offender = {"id": f"o{number}", "age": 20, "hometown": "Here"}
    strays = [{"id": f"s{number}-{n}", "age": 20 + 30 * n, "hometown": f"Town {n}"} for n in range(2)]
    return [
        *(incident(f"{number}-{n}", n, east + 50 * n, offenders=[offender]) for n in range(3)),
        *(incident(who["id"], 0, east, lat=40.1 + n / 10, offenders=[who]) for n, who in enumerate(strays)),
    ]


def test_every_panel_has_data_and_every_rule_names_real_metrics(tmp_path, kafka, redis_url):
    server, worker, port = free_port(), free_port(), free_port()
    with ExitStack() as stack:
        config = (DEPLOY / "alertmanager" / "alertmanager.yml").read_text()
        manager = stack.enter_context(alertmanager(tmp_path / "alertmanager", config))
        variables = environment(
            kafka=kafka,
            redis={"url": redis_url},
            alerting={"receivers": {"alertmanager": {"url": manager}}},
            config=str(DEPLOY / "settings" / "nearwatch.toml"),
        )
        token = run(*NEARWATCH, "user", "add", "feed", "--role", "ingest", env=variables).stdout.split()[-1]
        prometheus = [
            program("prometheus"),
            f"--config.file={prometheus_config(tmp_path, server, worker, manager)}",
            f"--storage.tsdb.path={tmp_path / 'tsdb'}",
            f"--web.listen-address=127.0.0.1:{port}",
        ]
        for argv, listens in (
            (prometheus, port),
            ([*NEARWATCH, "worker", "--port", worker], worker),
            ([*NEARWATCH, "serve", "--port", server], server),
        ):
            stack.enter_context(running(argv, listens, env=variables, log=tmp_path / f"{listens}.log"))
        http = stack.enter_context(httpx.Client(timeout=120))

        def send(stream, events):
            headers = {"Authorization": f"Bearer {token}"}
            http.post(
                f"http://127.0.0.1:{server}/api/{stream}", content=lines(events), headers=headers
            ).raise_for_status()

        def ask(path, **query):
            return (
                http.get(f"http://127.0.0.1:{port}/api/v1/{path}", params=query)
                .raise_for_status()
                .json()["data"]
            )

        def has_data(query):
            query = query.replace("$jurisdiction", ".*").replace("$__rate_interval", "1m")
            return any(
                math.isfinite(float(found["value"][1])) for found in ask("query", query=query)["result"]
            )

        send("supervision", [{"id": "s1", "time": START.isoformat(), "person": "p1", "type": "enrolled"}])
        empty, numbers = list(QUERIES), count()

        def all_have_data():
            send("incidents", series_and_strays(next(numbers)))
            empty[:] = [query for query in empty if not has_data(query)]
            print("no data yet:", empty)
            return not empty

        until(all_have_data, timeout=180, every=1)
        assert has_data('count(up{job="nearwatch-worker"} == 1)')
        assert ask("label/jurisdiction/values") == ["default"]
        assert "offender_series" in {
            found["labels"]["alertname"] for found in http.get(f"{manager}/api/v2/alerts").json()
        }

        (group,) = ask("rules")["groups"]
        assert {rule["health"] for rule in group["rules"]} == {"ok"}
        named = {name for rule in group["rules"] for name in re.findall(r"nearwatch_\w+", rule["query"])}
        declared = set(re.findall(r"# TYPE (\w+)", http.get(f"http://127.0.0.1:{server}/metrics").text))
        assert named <= declared | set(ask("label/__name__/values"))
