"""Map data, built once for all clients and rebuilt only as often as ingest can afford."""

import asyncio
import gzip
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeVar

from models.scale import HotspotSettings
from nearwatch.api.pace import Pace
from nearwatch.api.snapshot import Snapshot
from streams.views import Views

SHARE = 0.06  # of one core
PATIENCE = 20  # seconds for which a map may lag, however much it costs
POLL_SECONDS = 0.5
QUIET_SECONDS = 1  # with no commit for this long, there is no ingest to make way for
IDLE_SECONDS = 600  # a snapshot that nobody reads is dropped after this
PAST_SECONDS = 60  # how old a snapshot of the past may be, when a cached one will do
KEPT_PAST = 16
KEPT_BYTES = 128 * 1024 * 1024

T = TypeVar("T")


class Moment(NamedTuple):
    """Which snapshots a request is about."""

    jurisdictions: Sequence[str]
    at: int | None = None  # None: now
    cached: bool = False  # the copy at hand will do, even if events have come since
    ended: bool = False  # hotspots that have ended are wanted too


class Body(NamedTuple):
    plain: bytes
    zipped: bytes


class _Held:
    def __init__(self, snapshot: Snapshot, taken: float) -> None:
        self.snapshot = snapshot
        self.taken = self.read = taken
        self.key = object()  # stands for the snapshot in the keys of bodies, without keeping it alive


class Maps:
    """Belongs to the event loop. Its work runs in a thread, one piece at a time."""

    def __init__(self, views: Views, settings: HotspotSettings) -> None:
        self._views = views
        self._settings = settings
        self._pace = Pace(SHARE, burst=1, patience=PATIENCE)
        self._turn = asyncio.Lock()
        self._held: OrderedDict[tuple[str, int | None], _Held] = OrderedDict()
        self._bodies: OrderedDict[tuple[Hashable, ...], Body] = OrderedDict()
        self._bytes = 0
        # Replaced, never changed, so a reader can tell by identity that there is news.
        self.announced: dict[str, str] = {}

    async def read(self, moment: Moment, work: Callable[[list[Snapshot]], T]) -> T:
        """The result of `work` on the moment's snapshots."""
        held = await self._snapshots(moment)
        async with self._turn:
            return await self._run(lambda: work([h.snapshot for h in held]), moment.at is None)

    async def body(self, moment: Moment, query: Hashable, build: Callable[[list[Snapshot]], bytes]) -> Body:
        """Like `read`, but built once for all who ask with the same `query`."""
        held = await self._snapshots(moment)
        key = (query, *(h.key for h in held))

        def built() -> Body:
            plain = build([h.snapshot for h in held])
            return Body(plain, gzip.compress(plain, 1))

        if key not in self._bodies:
            async with self._turn:
                if key not in self._bodies:
                    self._keep(key, await self._run(built, moment.at is None))
        self._bodies.move_to_end(key)
        body = self._bodies[key]
        self._pace.spend_on_reply(len(body.zipped))
        return body

    async def refresh(self) -> None:
        """Drop the snapshots that events have overtaken and announce it, if there is time for new ones."""
        async with self._turn:
            if self._pace.wait():
                return
            versions = await self._pace.run(self._views.versions)
            now = time.monotonic()
            for (jurisdiction, at), held in list(self._held.items()):
                overtaken = at is None and held.snapshot.version != versions.get(jurisdiction)
                if overtaken or now - held.read > IDLE_SECONDS:
                    self._drop((jurisdiction, at))
            if versions != self.announced:
                self.announced = versions
                self._pace.resume()

    async def _snapshots(self, moment: Moment) -> list[_Held]:
        asked = time.monotonic()
        keys = [(jurisdiction, moment.at) for jurisdiction in moment.jurisdictions]
        versions = {} if moment.cached else await asyncio.to_thread(self._views.versions)

        def good(key: tuple[str, int | None]) -> bool:
            held = self._held.get(key)
            if held is None or moment.ended > held.snapshot.has_ended:
                return False
            if moment.cached:
                return moment.at is None or asked - held.taken < PAST_SECONDS
            return held.taken >= asked or held.snapshot.version == versions.get(key[0])

        if not moment.cached and moment.at is None:
            before, latest = None, versions
            while latest != before and not all(map(good, keys)) and (wait := self._pace.wait()):
                await asyncio.sleep(min(wait, QUIET_SECONDS))
                before, latest = latest, await asyncio.to_thread(self._views.versions)
        found = []
        for key in keys:
            if not good(key):
                async with self._turn:
                    if not good(key):
                        await self._take(key, moment.ended)
            self._held.move_to_end(key)
            self._held[key].read = asked
            found.append(self._held[key])
        return found

    async def _take(self, key: tuple[str, int | None], ended: bool) -> None:
        jurisdiction, at = key

        def take() -> Snapshot:
            with self._views.open(jurisdiction) as view:
                return Snapshot(view, self._settings, at, ended)

        if at is None:
            self._pace.resume()
        taken = time.monotonic()
        snapshot = await self._run(take, at is None)
        self._drop(key)
        for old in [k for k in self._held if k[1] is not None][:-KEPT_PAST]:
            self._drop(old)
        self._held[key] = _Held(snapshot, taken)

    async def _run(self, work: Callable[[], T], paced: bool) -> T:
        """Looking at the past is someone's own act, which waits for nothing and holds no live map back."""
        return await (self._pace.run(work) if paced else asyncio.to_thread(work))

    def _drop(self, key: tuple[str, int | None]) -> None:
        if held := self._held.pop(key, None):
            for stale in [k for k in self._bodies if held.key in k]:
                self._bytes -= sum(map(len, self._bodies.pop(stale)))

    def _keep(self, key: tuple[Hashable, ...], body: Body) -> None:
        while self._bodies and (self._bytes > KEPT_BYTES or len(self._bodies) > 1000):
            self._bytes -= sum(map(len, self._bodies.popitem(last=False)[1]))
        self._bodies[key] = body
        self._bytes += sum(map(len, body))
