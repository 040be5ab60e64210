"""The processor's promises: exact, the same however it is batched or restarted, and all or nothing."""

import random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alerts.emerging.settings import EmergingSettings
from alerts.settings import ThresholdSettings
from models.scale import HotspotSettings, Scale, ScaleOverride
from models.units import DAY, HOUR, SECOND, to_micros
from streams import journal, outbox, rejections
from streams.events import Batch, Command, Incident, Rejection, Tick
from streams.processor import Processor
from streams.settings import CategorySettings, MonitorSettings
from streams.stores.sqlite import SqliteStore
from streams.stores.store import Commit, Conflict, StoreUnavailable
from streams.views import Views
from tests import oracle
from tests.oracle import START, incident
from tests.strategies import event_sequences

DEFAULTS = MonitorSettings()
EAGER = MonitorSettings(
    hotspots=HotspotSettings(window=20), threshold=ThresholdSettings(size=8, growth=5, eoc=0.5)
)
WALL = to_micros(START) + 4000 * DAY


def batch(events, jurisdiction="default", **more):
    return Batch(jurisdiction=jurisdiction, incidents=list(events), **more)


def trio(names="abc", **more):
    return [incident(name, **more) for name in names]


def hotspots(store, monitor=DEFAULTS, jurisdiction="default"):
    with Views(store, monitor).open(jurisdiction) as view:
        return {n: "".join(sorted(ids)) for n, ids in oracle.numbered(view.table, view.labels).items()}


def run(events, monitor, sizes, restart=lambda: False):
    """Everything that can be seen after the events, given in batches of the sizes that `sizes` picks."""
    store, processor, done = SqliteStore(), None, 0
    views = Views(store, monitor)
    while done < len(events):
        processor = Processor(store, monitor) if processor is None or restart() else processor
        size = sizes()
        processor.process([batch(events[done : done + size])])
        done += size
        with views.open("default"):  # a reader that follows along must end up right too
            pass
    with views.open("default") as view:
        return {
            "found": oracle.found(view.table, view.labels),
            "numbers": oracle.numbered(view.table, view.labels),
            "lineage": [descent for descent in view.lineage if descent.time >= view.window_start],
            "rows": view.table.ids,
            "alerts": [msgspec.json.encode(entry.alert) for _, entry in outbox.posted(store)],
            "status": views.status("default") | {"version": None},
        }


@settings(max_examples=40)
@given(event_sequences(), st.randoms(use_true_random=True))
def test_results_are_exact_and_do_not_depend_on_batches_or_restarts(events, chance):
    whole = run(events, EAGER, lambda: len(events))
    assert whole["found"] == oracle.expected(oracle.in_window(oracle.standing(events), 20))
    assert run(events, EAGER, lambda: chance.choice([1, 1, 2, 9]), lambda: chance.random() < 0.2) == whole


@pytest.mark.parametrize("seed", range(3))
def test_forgetting_old_rows_and_rewriting_the_log_change_nothing(seed, monkeypatch):
    chance = random.Random(seed)
    events = [
        incident(n - chance.choice([0, 0, 0, 5]), chance.uniform(0, 2500), day=n * 0.7 - chance.uniform(0, 9))
        for n in range(900)
    ]
    short = msgspec.structs.replace(EAGER, emerging=EmergingSettings(history=60))
    whole = run(events, short, lambda: len(events))
    assert whole["found"] == oracle.expected(oracle.in_window(oracle.standing(events), 20))
    assert len(whole["rows"]) < 200 / 0.7
    monkeypatch.setattr(journal, "CLUTTER_ALLOWED", 0)
    monkeypatch.setattr(journal, "ROWS_PER_ENTRY", 50)
    assert run(events, short, lambda: chance.choice([1, 30]), lambda: chance.random() < 0.1) == whole


def test_a_mistyped_year_that_is_withdrawn_costs_no_history():
    events = [incident(n, day=n) for n in range(500)]
    typo = [incident("typo", day=3000), incident("next", day=500), Incident("typo", retracted=True)]
    assert len(run(events + typo, DEFAULTS, lambda: 100)["numbers"].popitem()[1]) == 91


def test_a_stray_early_year_at_the_start_does_not_cut_retention_short():
    withdrawn = [
        Incident("gone", retracted=True),
        *(incident(n, day=n) for n in range(300)),
        incident("gone", day=299),
    ]
    assert "gone" not in run([incident("stray", day=-40_000), *withdrawn], DEFAULTS, lambda: 50)["found"][1]


@pytest.mark.parametrize(
    ("versions", "stands"),
    [
        ([(0, None), (50, None), (0, None)], 50),  # superseded content stays a duplicate
        ([(0, 0), (50, 1), (0, 2)], 0),  # a higher revision may go back
        ([(0, 2), (50, 1)], 0),
        ([(None, None), (0, None)], None),  # a retraction that arrives first
        ([(None, None), (0, 1)], 0),
        ([(0, 3), (None, None), (50, 3)], None),  # a retraction needs only the identity
        ([(0, 3), (None, 2)], 0),
        ([(0, 0), (None, None), (50, 1), (None, None)], 50),  # a redelivered retraction
    ],
)
def test_which_version_stands(store, versions, stands):
    for east, revision in versions:
        event = Incident("a", retracted=True) if east is None else incident("a", east)
        Processor(store, DEFAULTS).process([batch([msgspec.structs.replace(event, revision=revision)])])
    with Views(store, DEFAULTS).open("default") as view:
        assert view.table.lon[view.table.alive].tolist() == (
            [] if stands is None else [incident("a", stands).lon]
        )


def test_respelling_is_not_new_content():
    first = incident("a", category="Theft", attributes={"x": 1, "y": 2})
    again = incident("a", category=" THEFT", attributes={"y": 2, "x": 1}, revision=0, offenders=[])
    again.time = again.time.astimezone(MonitorSettings(timezone="Asia/Tokyo").zone("default"))
    assert Processor(SqliteStore(), DEFAULTS).process([batch([first, again])]).tally.duplicates == 1


def test_jurisdictions_and_categories_stay_apart_unless_grouped(store):
    monitor = MonitorSettings(
        categories=CategorySettings(exclude=("Drugs",), groups={"property": ("theft", "BURGLARY")}),
        hotspots=HotspotSettings(category={"Robbery": ScaleOverride(min_points=2)}),
    )
    events = [*trio("ab"), incident("c", category="burglary"), *trio("de", category="robbery")]
    tally = (
        Processor(store, monitor)
        .process([batch(events + trio("fgh", category="drugs")), batch(trio("ab"), "other")])
        .tally
    )
    assert (tally.accepted, tally.filtered) == (7, 3)
    assert (hotspots(store, monitor), hotspots(store, monitor, "other")) == ({1: "abc", 2: "de"}, {})
    Processor(store, monitor).process([batch([incident("a", category="drugs")])])
    assert hotspots(store, monitor) == {2: "de"}


@pytest.mark.parametrize(
    "change",
    [{"radius": 250}, {"radius": 900}, {"span": 2}, {"window": 10}, {"window": 200}, {"min_points": 5}],
)
def test_new_settings_on_stored_data_give_the_right_hotspots(change):
    chance, store = random.Random(1), SqliteStore()
    events = [
        incident(n, chance.uniform(0, 4000), chance.uniform(0, 900), chance.uniform(0, 150))
        for n in range(300)
    ]
    Processor(store, DEFAULTS).process([batch(events)])
    changed = MonitorSettings(hotspots=HotspotSettings(**change))
    Processor(store, changed).process([Tick(WALL)])
    scale = Scale(**{key: value for key, value in change.items() if key != "window"})
    with Views(store, changed).open("default") as view:
        assert oracle.found(view.table, view.labels) == oracle.expected(
            oracle.in_window(events, changed.hotspots.window), scale
        )


def test_a_quiet_feed_of_old_data_cools_by_the_wall_time_since_it_came(store):
    Processor(store, DEFAULTS).process([batch(trio(), received=WALL), Tick(WALL + 90 * DAY + 23 * HOUR)])
    assert hotspots(store) == {1: "abc"}
    Processor(store, DEFAULTS).process([Tick(WALL + 91 * DAY)])
    assert hotspots(store) == {}


def test_time_never_runs_past_the_clock():
    store, start = SqliteStore(), to_micros(START)
    Processor(store, DEFAULTS).process([batch(trio(), received=start - 5 * HOUR), Tick(start + HOUR)])
    assert Views(store, DEFAULTS).status("default")["now"] == "2016-03-01T01:00:00+00:00"


@pytest.mark.parametrize("written", [False, True], ids=["commit lost", "reply lost"])
def test_a_failed_commit_can_be_tried_again(store, monkeypatch, written):
    def fail(commit):
        monkeypatch.undo()
        if written:
            store.commit(commit)
        raise StoreUnavailable

    processor, events = Processor(store, DEFAULTS), trio(offenders=[{"id": "o1"}])
    monkeypatch.setattr(store, "commit", fail)
    with pytest.raises(StoreUnavailable):
        processor.process([batch(events)])
    assert (bool(hotspots(store)), store.last(outbox.OUTBOX)) == (written, written)
    processor.process([batch(events)])
    assert (hotspots(store), store.last(outbox.OUTBOX)) == ({1: "abc"}, 1)


def test_a_failure_part_way_through_writes_nothing_and_leaves_no_trace():
    store = SqliteStore()
    processor, position = Processor(store, DEFAULTS), Commit()
    position.put("positions", "p", b"1")
    with pytest.raises(AttributeError):
        processor.process([batch(trio()), batch([None])], position)
    assert store.names() == ([], [])
    assert processor.process([batch(trio())]).tally.accepted == 3


def test_a_processor_that_was_overtaken_cannot_write(store):
    stale = Processor(store, DEFAULTS)
    stale.process([batch(trio("a"))])
    Processor(store, DEFAULTS).process([batch(trio("b"))])
    with pytest.raises(Conflict):
        stale.process([batch(trio("c"))])
    stale.process([batch(trio("c"))])
    assert hotspots(store) == {1: "abc"}


def test_backfill_counts_and_notifies_no_one():
    store = SqliteStore()
    outcome = Processor(store, DEFAULTS).process([batch(trio(offenders=[{"id": "o1"}]), backfill=True)])
    assert (outcome.alerts, store.last(outbox.OUTBOX), hotspots(store)) == ([], 0, {1: "abc"})


def test_a_wrongly_named_offender_leaves_the_store_at_the_next_rewrite(monkeypatch):
    monkeypatch.setattr(journal, "CLUTTER_ALLOWED", -(10**9))
    store, wrong = SqliteStore(), incident("a", offenders=[{"id": "innocent"}])
    Processor(store, DEFAULTS).process([batch([wrong, incident("a")])])
    assert b"innocent" not in b"".join(entry for _, entry in store.entries(journal.log_name("default")))
    assert Processor(store, DEFAULTS).process([batch([wrong])]).tally.duplicates == 1


def test_rejections_are_kept_once_bounded_erasable_and_expire(store, monkeypatch):
    def payloads():
        return sorted(kept.payload for kept in Views(store, DEFAULTS).rejections("default"))

    def give(**inputs):
        Processor(store, DEFAULTS).process([batch([], **inputs)])

    monkeypatch.setattr(rejections, "KEPT", 3)
    for n in (0, 1, 2, 2, 3):
        give(
            rejections=[Rejection("incidents", "undecodable", "", f"t/0/{n}", f"p{n}")],
            received=WALL + n * SECOND,
        )
    assert payloads() == ["p1", "p2", "p3"]
    assert Views(store, DEFAULTS).status("default")["rejected"] == {"undecodable": 4}
    give(commands=[Command(rejections.ERASE, {"containing": "p2"})])
    assert payloads() == ["p1", "p3"]
    Processor(store, DEFAULTS).process([Tick(WALL + 30 * DAY + 2 * SECOND)])
    assert payloads() == ["p3"]
