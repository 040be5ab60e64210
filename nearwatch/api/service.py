"""The parts of a running server, which routes share."""

from collections import Counter
from typing import Any

import anyio.from_thread

from nearwatch.access.accounts import Accounts
from nearwatch.access.audit import AuditLog
from nearwatch.access.guesses import Guesses
from nearwatch.access.throttle import Throttle
from nearwatch.api.broadcast import Broadcast
from nearwatch.api.maps import Maps
from nearwatch.settings import Settings
from streams.alerting.service import Alerting
from streams.checks import wall_clock
from streams.events import Batch, Command
from streams.intake import Intake
from streams.stores.connect import META
from streams.stores.store import Store, StoreUnavailable
from streams.views import Views

BURST_SECONDS = 5  # of requests at the full rate, that may come all at once


class Service:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        views: Views,
        intake: Intake,
        alerting: Alerting,
        simulated: bool = False,
    ) -> None:
        self.settings = settings
        self.store = store
        self.views = views
        self.intake = intake
        self.alerting = alerting
        self.simulated = simulated  # the data are made up, and the console says so
        self.accounts = Accounts(store)
        self.audit = AuditLog(store)
        self.maps = Maps(views, settings.hotspots)
        self.broadcast = Broadcast(alerting)
        rate = settings.server.requests_per_second
        self.requests = Throttle(rate, burst=max(1, BURST_SECONDS * rate))
        self.guesses = Guesses()
        self.hashing = anyio.CapacityLimiter(2)  # each check of a password takes 64 MB
        self.streams: Counter[str] = Counter()  # live streams, by user
        self.preparing: str | None = None  # what must be done before the service counts as healthy
        self.trouble: str | None = None  # `problem()`, as of a moment ago
        self.stopping = False

    def problem(self) -> str | None:
        """Why the service is not doing its job, if it is not. Blocks."""
        try:
            self.store.get(META, "format")
            return self.preparing or self.intake.problem() or self.alerting.problem()
        except StoreUnavailable:
            return "the store is unavailable"

    def command(self, jurisdiction: str, name: str, **arguments: Any) -> None:
        """From a `def` route: put a command among a jurisdiction's events, and wait until it is durable."""
        batch = Batch(jurisdiction=jurisdiction, received=wall_clock(), commands=[Command(name, arguments)])
        anyio.from_thread.run(self.intake.submit, [batch])
