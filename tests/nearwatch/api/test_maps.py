"""The sharing and pacing of map data, on a real processor with no HTTP in between."""

import asyncio
import gzip

import msgspec
import pytest

from nearwatch.api import maps as module
from nearwatch.api.maps import Maps, Moment
from streams.events import Batch, Incident
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.sqlite import SqliteStore
from streams.views import Views
from tests.nearwatch.api.serving import incident

FRESH, CACHED = Moment(["default"]), Moment(["default"], cached=True)


class Town:
    def __init__(self):
        store, settings = SqliteStore(), MonitorSettings()
        self._processor, self._count = Processor(store, settings), 0
        self.maps = Maps(Views(store, settings), settings.hotspots)
        self.builds = 0
        self.add()

    def add(self):
        self._count += 1
        event = msgspec.convert(incident(str(self._count), hours=self._count), Incident)
        self._processor.process([Batch(jurisdiction="default", incidents=[event])])

    async def size(self, moment, query="size"):
        def build(snapshots):
            self.builds += 1
            return str(len(snapshots[0].table)).encode()

        body = await self.maps.body(moment, query, build)
        assert gzip.decompress(body.zipped) == body.plain
        return int(body.plain)


@pytest.fixture
def town():
    return Town()


def test_fifty_who_ask_at_once_share_one_build(town):
    async def ask():
        return await asyncio.gather(*(town.size(moment) for moment in [FRESH, CACHED] * 25))

    assert (asyncio.run(ask()), town.builds) == ([1] * 50, 1)


def test_a_busy_server_keeps_the_shared_copy_and_says_when_it_lets_go(town):
    async def story():
        await town.size(CACHED)
        town.add()
        town.maps._pace.wait = lambda: 1000
        await town.maps.refresh()
        assert (await town.size(CACHED), town.maps.announced) == (1, {})
        town.maps._pace.wait = lambda: 0
        await town.maps.refresh()
        assert (await town.size(CACHED), list(town.maps.announced)) == (2, ["default"])

    asyncio.run(story())


def test_a_fresh_read_makes_way_for_ingest_only_while_there_is_some(town, monkeypatch):
    monkeypatch.setattr(module, "QUIET_SECONDS", 0)
    commits = iter([town.add] * 3)

    def wait():
        next(commits, lambda: None)()
        return 1000

    async def story():
        await town.size(FRESH)
        town.add()
        town.maps._pace.wait = wait
        return await town.size(FRESH)

    assert (asyncio.run(story()), town.builds) == (5, 2)


def test_what_is_kept_stays_bounded(town, monkeypatch):
    monkeypatch.setattr(module, "KEPT_BYTES", 100)

    async def story():
        for n in range(3 * module.KEPT_PAST):
            await town.size(Moment(["default"], at=n), query=n)
        assert len(town.maps._held) <= module.KEPT_PAST + 1
        assert town.maps._bytes == sum(len(b.plain) + len(b.zipped) for b in town.maps._bodies.values()) < 200
        monkeypatch.setattr(module, "IDLE_SECONDS", -1)
        town.maps._pace.wait = lambda: 0
        await town.maps.refresh()
        assert (len(town.maps._held), town.maps._bytes) == (0, 0)

    asyncio.run(story())
