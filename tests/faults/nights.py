"""Bad nights: both streams run through a real deployment while seeded faults strike it.

For a long run: python -m tests.faults.nights kafka 200
"""

import os
import random
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Timer

import httpx
import msgspec
import redis

from nearwatch.access.accounts import Accounts
from nearwatch.access.roles import User
from streams.batching import by_jurisdiction
from streams.kafka.client import KafkaUnavailable
from streams.kafka.record import decode_routed
from streams.kafka.settings import KafkaSettings
from streams.positions import position_key, positions
from streams.settings import MonitorSettings
from streams.stores.connect import open_store
from streams.stores.settings import RedisSettings
from streams.stores.store import StoreUnavailable
from streams.supervision.settings import RiskSettings
from streams.views import Views
from tests.alerts.delivery.receivers import webhook
from tests.deployment import Deployment, router_of
from tests.faults.checker import check
from tests.faults.feed import Feed, model_file
from tests.services import NEARWATCH, Broker, RedisServer, Server, environment, free_port, until

RECOVERY_SECONDS = 240


class Night(ExitStack):
    """Each fault strikes just after a portion of the feed was sent, while it is being processed."""

    faults = ()

    def __init__(self, folder, seed, count):
        super().__init__()
        self.folder, self.chance, self.count = folder, random.Random(seed), count
        self.feed = Feed(seed, self.towns, days=120 + 3 * count)
        self.settings = MonitorSettings(risk=RiskSettings(model=model_file(folder), threshold=0.3))
        self.sent = Counter()

    def run(self):
        """Returns how often each fault struck, and the number of alerts."""
        with self:
            self.hook = self.enter_context(webhook())
            receiver = {"type": "webhook", "url": self.hook.url, "secret": "simulated"}
            self.start({"risk": self.settings.risk, "alerting": {"receivers": {"hook": receiver}}})
            plan = []
            while len(plan) < self.count:
                plan += self.chance.sample(self.faults, len(self.faults))
            for number, fault in enumerate(plan[: self.count]):
                self.send_portion(number)
                time.sleep(self.chance.choice([0, 0.01, 0.1]))
                print(f"{number + 1}/{self.count} {fault}", flush=True)
                getattr(self, fault)()
                if self.chance.random() < 0.4:  # or else the next fault strikes during the recovery
                    until(self.caught_up, RECOVERY_SECONDS, every=0.2)
            self.send_portion(self.count)
            until(self.caught_up, RECOVERY_SECONDS, every=0.2)
            alerts = check(self.store, self.settings, self.feed, self.finish())
            until(lambda: self.delivered() >= alerts, RECOVERY_SECONDS, every=0.2)
            assert self.delivered() == alerts
            return Counter(plan[: self.count]), len(alerts)

    def send_portion(self, number):
        for stream, events in self.feed.portion(number, self.count + 1).items():
            self.send(stream, events)
            self.sent[stream] += len(events)

    def delivered(self):
        return {request.json["data"]["id"] for request in list(self.hook.requests)}

    def caught_up(self):
        with suppress(StoreUnavailable):
            statuses = Views(self.store, self.settings).statuses().values()
            return all(sum(s[stream]["accepted"] for s in statuses) >= n for stream, n in self.sent.items())

    def sign_up(self):
        accounts = Accounts(self.store)
        token = accounts.issue(accounts.add(User("feed", "ingest")).name, "token")
        address, headers = f"http://127.0.0.1:{self.server.port}", {"Authorization": f"Bearer {token}"}
        self.api = self.enter_context(httpx.Client(base_url=address, headers=headers, timeout=60))

    def try_post(self, stream, events):
        with suppress(httpx.TransportError):
            return self.api.post(
                f"/api/{stream}", content=msgspec.json.Encoder().encode_lines(events)
            ).is_success

    def post(self, stream, events):
        """As a feed should: again and again until it is acknowledged."""
        until(lambda: self.try_post(stream, events), RECOVERY_SECONDS, every=0.3)

    def kill_server(self):
        self.server.kill()
        self.server.start()


class KafkaNight(Night):
    towns = ("north", "south", "harbour", "by post")
    faults = (
        *("kill_worker", "kill_router", "kill_server", "pause_worker", "add_or_remove_worker"),
        *("restart_broker", "cut_redis_log", "fill_redis"),
    )

    def start(self, sections):
        for name in ("kafka", "redis"):
            (self.folder / name).mkdir()
        self.broker = self.enter_context(Broker(self.folder / "kafka"))
        self.redis = self.enter_context(
            RedisServer(self.folder / "redis", "--auto-aof-rewrite-percentage", 0)
        )
        self.kafka = KafkaSettings(servers=self.broker.address, partitions=4, session_timeout=3)
        self.deployment = self.enter_context(Deployment(self.kafka, self.redis.url, self.folder))
        self.deployment.environment |= environment(**sections)
        self.store, self.server = self.deployment.store, self.deployment.start("serve")
        self.workers = self.deployment.workers(2)
        self.sign_up()
        self.set_up = {self.redis_log(): self.redis_log().stat().st_size}  # the feed's token must survive

    def send(self, stream, events):
        def produce():
            with suppress(KafkaUnavailable):
                self.deployment.send([e for e in events if e.jurisdiction != "by post"], stream)
                return True

        self.post(stream, [event for event in events if event.jurisdiction == "by post"])
        until(produce, RECOVERY_SECONDS, every=0.5)

    def finish(self):
        """Stop processing, and return each partition of the router's output as far as it was processed."""
        for worker in self.workers:
            worker.kill()
        reached = positions(self.store)
        records = self.deployment.topic("batches")
        done = [r for r in records if r.offset < reached[position_key(r.topic, r.partition)].offset]
        return [
            [
                item
                for r in done
                if r.partition == n and (item := (m := decode_routed(r.value)).batch or m.tick)
            ]
            for n in range(self.kafka.partitions)
        ]

    def kill_worker(self):
        worker = self.chance.choice(self.workers)
        worker.kill()
        worker.start()

    def kill_router(self):
        with suppress(ProcessLookupError):
            os.kill(router_of(self.chance.choice(self.workers)), signal.SIGKILL)

    def pause_worker(self):
        process = self.chance.choice(self.workers).process
        process.send_signal(signal.SIGSTOP)
        time.sleep(self.kafka.session_timeout + 2)
        process.send_signal(signal.SIGCONT)

    def add_or_remove_worker(self):
        if len(self.workers) == 1 or (len(self.workers) == 2 and self.chance.random() < 0.5):
            self.workers.append(self.deployment.start("worker", "--wait"))
        else:
            self.workers.pop(self.chance.randrange(len(self.workers))).process.terminate()

    def restart_broker(self):
        self.broker.kill()
        self.broker.start()

    def redis_log(self):
        return max(
            self.redis.folder.glob("appendonlydir/*.incr.aof"), key=lambda file: int(file.suffixes[1][1:])
        )

    def cut_redis_log(self):
        self.redis.kill()
        log = self.redis_log()
        kept = log.stat().st_size - self.chance.choice([10, 5000, 300_000])
        os.truncate(log, max(self.set_up.get(log, 0), kept))
        self.redis.start()

    def fill_redis(self):
        with redis.Redis.from_url(self.redis.url) as client:
            client.config_set("maxmemory", client.info()["used_memory"] // 2)
            time.sleep(self.chance.uniform(1, 4))
            client.config_set("maxmemory", 0)


class EmbeddedNight(Night):
    towns = ("north", "south")
    faults = ("kill_server", "kill_server_mid_request", "fill_disk")

    def start(self, sections):
        port, data = free_port(), self.folder / "data"
        argv = [*NEARWATCH, "serve", "--port", port, "--data-dir", data]
        self.server = self.enter_context(
            Server(argv, port, self.folder / "serve.log", env=environment(**sections))
        )
        self.store, self.acknowledged, self.ambush = open_store(RedisSettings(), data), [], None
        self.sign_up()

    def send(self, stream, events):
        ambush, self.ambush = self.ambush, None
        if ambush:
            ambush(lambda: self.try_post(stream, events))
        self.post(stream, events)
        self.acknowledged += by_jurisdiction(stream, events)

    def finish(self):
        return [self.acknowledged]

    def kill_server_mid_request(self):
        def ambush(post):
            killer = Timer(self.chance.uniform(0, 0.05), self.server.kill)
            until(lambda: self.try_post("incidents", []))
            killer.start()
            post()
            killer.join()
            self.server.start()

        self.ambush = ambush

    def fill_disk(self):
        """A limit on file size fails the server's writes as a full disk does, and needs no root."""

        def ambush(post):
            until(lambda: self.try_post("incidents", []))
            pid, unlimited = self.server.process.pid, resource.RLIM_INFINITY
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (self.chance.choice([0, 4096]), unlimited))
            assert not post(), "events were acknowledged that cannot have been stored"
            time.sleep(self.chance.uniform(0, 1))
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))

        self.ambush = ambush


if __name__ == "__main__":
    kind, count, seed = sys.argv[1], int(sys.argv[2]), int([*sys.argv, 0][3])
    scratch = Path(tempfile.mkdtemp(prefix="nearwatch-faults-"))
    print(f"Logs are in {scratch}")
    night = {"kafka": KafkaNight, "embedded": EmbeddedNight}[kind](scratch, seed, count)
    struck, alerts = night.run()
    print(f"Survived {dict(struck)}: {dict(night.sent)} and {alerts} alerts, none lost or doubled")
