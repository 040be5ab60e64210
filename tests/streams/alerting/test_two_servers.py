"""Several servers on one store, outages of the store, and the change log."""

import asyncio
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from alerts.alert import SEVERITIES
from alerts.lifecycle.matching import Match
from alerts.lifecycle.transitions import WrongState, acknowledge, note, reopen, resolve
from models.units import HOUR, MINUTE
from streams.alerting import book, lease
from streams.alerting.lease import Lease
from streams.stores.redis import RedisStore
from streams.stores.settings import RedisSettings
from streams.stores.sqlite import SqliteStore
from streams.stores.store import Commit, StoreUnavailable
from tests.services import until
from tests.streams.alerting.timeline import OPERATOR, Timeline, commit_alerts, place


def test_two_running_servers_notify_once_and_lose_no_note(store):
    t = Timeline(store)
    with t.server() as one, t.server() as two:
        commit_alerts(store, place("shared"))

        def work(number):
            commit_alerts(store, place(str(number)))
            (one, two)[number % 2].desk.act(OPERATOR, "shared", note, note=str(number))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(60)))
        until(lambda: not one.receivers()[0].waiting)
    assert Counter(t["ops"].news) == {(key, "raised"): 1 for key in ["shared", *map(str, range(60))]}
    assert sorted(int(step.note) for step in t.alert("shared").history[1:]) == list(range(60))


def test_when_the_delivering_server_stops_the_other_takes_over(store):
    t = Timeline(store)
    first = t.server().start()
    commit_alerts(store, place("a"))
    until(lambda: t["ops"].news)
    with t.server():
        first.stop()
        commit_alerts(store, place("b"))
        until(lambda: len(t["ops"].news) == 2)
    assert t["ops"].news == [("a", "raised"), ("b", "raised")]


def test_a_lease_passes_on_only_after_its_holder_has_fallen_silent(memory):
    now = 0.0
    one, two = Lease(memory, lambda: now), Lease(memory, lambda: now + 1e6)  # their clocks disagree
    holders = []
    for now in range(40):
        for each in (one, two) if not 10 <= now < 30 else (two,):
            each.tend()
        holders.append((one.held(), two.held()))
    handover = 9 + int(lease.LAPSE)
    assert holders == [(True, False)] * handover + [(False, True)] * (40 - handover)


def test_an_outage_of_redis_is_waited_out(redis_server):
    store = RedisStore(RedisSettings(url=redis_server.url))
    t = Timeline(store)
    t["ops"].down = True
    with t.server() as alerting:
        commit_alerts(store, place("before"))
        until(lambda: alerting.receivers()[0].failures)
        redis_server.kill()
        assert "nearwatch_alert_queue_length" not in [family.name for family in alerting.metrics.collect()]
        t["ops"].down, t.now = False, t.now + MINUTE
        redis_server.start()

        def committed():
            with suppress(StoreUnavailable):
                commit_alerts(store, place("after"))
                return True

        until(committed)
        until(lambda: len(t["ops"].news) == 2)
    assert t["ops"].news == [("before", "raised"), ("after", "raised")]


def test_a_store_that_is_put_back_to_an_earlier_state_is_read_afresh():
    store = SqliteStore()
    t = Timeline(store)
    t.emit(place("kept"))
    tables, logs = store.names()
    earlier, copy = SqliteStore(), Commit()
    for table in tables:
        for key, value in store.items(table).items():
            copy.put(table, key, value)
    for log in logs:
        entries = list(store.entries(log))
        copy.skip(log, store.last(log) - len(entries))
        for _, entry in entries:
            copy.append(log, entry)
    earlier.commit(copy)
    t.emit(place("lost"))
    Timeline(earlier).emit(place("x"), place("y"))
    store._db = earlier._db
    assert sorted(t.seen_by(OPERATOR)) == ["kept", "x", "y"]


def test_a_cursor_that_the_log_no_longer_reaches_is_told_to_start_again(memory, monkeypatch):
    monkeypatch.setattr(book, "CHANGES_KEPT", 3)
    t = Timeline(memory)
    idle = t.server()
    t.emit(place("first"))
    idle.desk.catch_up()
    t.emit(*(place(key) for key in "abcd"))
    assert [t.desk.changes(OPERATOR, after).reset for after in range(7)] == [True, True, *[False] * 4, True]
    assert len(idle.desk.page(OPERATOR).alerts) == 5


def test_a_listener_is_woken_by_a_change(memory):
    async def listen(alerting):
        waiting = asyncio.create_task(alerting.changed(0))
        await asyncio.sleep(0)
        assert not waiting.done()
        commit_alerts(memory, place())
        await waiting
        return alerting.desk.changes(OPERATOR, 0)

    with Timeline(memory).server() as alerting:
        assert [alert.id for alert in asyncio.run(listen(alerting)).alerts] == ["a"]


class Unsure(SqliteStore):
    """Now and then a commit fails, before or after it has happened."""

    chance = None

    def commit(self, commit):
        luck = self.chance.random() if self.chance else 1
        if luck > 0.15:
            super().commit(commit)
        if luck < 0.3:
            raise StoreUnavailable("no reply")


keys = st.sampled_from("abc")
steps = st.one_of(
    st.tuples(
        st.just("emit"), keys, st.sampled_from(SEVERITIES), st.sampled_from([False, False, False, True])
    ),
    st.tuples(st.just("act"), keys, st.sampled_from([acknowledge, reopen, resolve])),
    st.tuples(st.sampled_from(["wait", "silence", "restart"])),
)


@settings(max_examples=60)
@given(st.lists(steps, max_size=25), st.integers())
def test_faults_and_a_second_server_change_nothing_that_people_see(script, seed):
    calm, rough = Timeline(SqliteStore()), Timeline(Unsure())
    chance = random.Random(seed)
    other = rough.server()
    held, cursor = {}, 0
    for name, *given_ in script:
        for t in (calm, rough):
            desk = t.desk if t is calm else chance.choice([t.desk, other.desk])
            if name == "emit":
                commit_alerts(t.store, place(given_[0], given_[1], ended=given_[2]))
            elif name == "act" and given_[0] in t.seen_by(OPERATOR):
                with suppress(WrongState):
                    details = {"outcome": "actioned"} if given_[1] is resolve else {}
                    desk.act(OPERATOR, given_[0], given_[1], **details)
            elif name == "silence":
                desk.silence(OPERATOR, Match(severities=("warning",)), t.now + HOUR, "Why")
            elif name == "wait":
                t.now += 50 * MINUTE
            elif t is rough:
                t.restart()
        calm.settle()
        rough.store.chance = chance
        for _ in range(200):
            with suppress(StoreUnavailable):
                chance.choice([rough.desk, other.desk]).catch_up()
                rough.settle()
                break
        rough.store.chance = None
        changes = chance.choice([rough.desk, other.desk]).changes(OPERATOR, cursor)
        held, cursor = held | {alert.id: alert.history for alert in changes.alerts}, changes.cursor
        assert held == {alert.id: alert.history for alert in calm.desk.page(OPERATOR).alerts}

    def ids(t):
        return list(dict.fromkeys(message[0].id for message in t["ops"].messages))

    assert ids(rough) == ids(calm)
