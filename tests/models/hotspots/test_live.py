"""The live window against batch DBSCAN, and the identities of its hotspots."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.hotspots.live import LiveHotspots
from models.incidents import IncidentTable
from models.scale import Scale
from streams.events import Incident
from streams.ledger import Clock, Ledger
from tests import oracle
from tests.oracle import incident
from tests.strategies import event_sequences


class Window:
    def __init__(self, scale=Scale(), days=90):  # noqa: B008
        self.scale, self.days, self.events = scale, days, []
        self.ledger = Ledger(IncidentTable(), Clock(), days)
        self.live = LiveHotspots(self.ledger.table, lambda category: scale)

    def add(self, *events):
        """Apply the events one by one, and then compare with the oracle."""
        for event in events:
            self.events.append(event)
            self.live.apply(self.ledger.take([event], None)[0])
        inside = oracle.in_window(oracle.standing(self.events), self.days)
        table, labels = self.ledger.table, self.live.labels()
        assert sorted(table.ids[row] for row in np.flatnonzero(labels.hotspot >= 0)) == sorted(
            i.id for i in inside
        )
        assert oracle.found(table, labels) == oracle.expected(inside, self.scale)
        return {number: "".join(sorted(ids)) for number, ids in oracle.numbered(table, labels).items()}

    def retract(self, name):
        return self.add(Incident(name, retracted=True))

    @property
    def lineage(self):
        return [descent[1:] for descent in self.live.lineage]


def line(names, start=0, step=400, **more):
    return [incident(name, east=start + step * n, **more) for n, name in enumerate(names)]


@settings(max_examples=150)
@given(event_sequences(), st.integers(1, 5), st.sampled_from([2, 7]), st.sampled_from([5, 20]))
def test_equals_batch_dbscan_throughout_any_sequence(events, min_points, span, days):
    window = Window(Scale(500, span, min_points), days)
    for start in range(0, len(events), 12):
        window.add(*events[start : start + 12])


@settings(max_examples=60)
@given(event_sequences(longest=60), st.integers(1, 4))
def test_numbers_are_never_reused_and_survive_while_a_hotspot_only_grows(events, min_points):
    window, before, retired = Window(Scale(500, 7, min_points), 20), {}, set()
    for event in events:
        changes = window.ledger.take([event], None)[0]
        window.live.apply(changes)
        labels = window.live.labels()
        now = {row: int(labels.hotspot[row]) for row in np.flatnonzero(labels.core)}
        assert not retired & set(now.values())
        retired |= set(before.values()) - set(now.values())
        if (changes.moves >= 0).all():
            for number in {now[row] for row in before}:
                assert number == min(old for row, old in before.items() if now[row] == number)
        before = now


@pytest.mark.parametrize("count", [0, 1, 2])
def test_fewer_incidents_than_min_points_are_noise(count):
    assert Window().add(*line("ab"[:count], step=0)) == {}


@pytest.mark.parametrize("seed", range(4))
def test_many_incidents_at_one_address_with_others_around(seed):
    chance = random.Random(seed)
    pile = [incident(f"p{n}", day=chance.choice([0, 9, 30]) + chance.random() * 3) for n in range(900)]
    around = [incident(n, chance.uniform(-1200, 1200), 300, day=chance.uniform(-9, 42)) for n in range(120)]
    events = sorted(pile + around, key=lambda e: e.time) if seed % 2 else chance.sample(pile + around, 1020)
    window = Window(days=45)
    window.add(*events)
    window.add(*(Incident(e.id, retracted=True) for e in chance.sample(events, 300)))
    for day in (47, 55, 57):
        window.add(incident(f"later{day}", day=day))


def test_many_incidents_at_one_instant_and_address_can_all_be_withdrawn():
    window = Window()
    assert len(window.add(*(incident(n) for n in range(400)))) == 1
    assert window.add(*(Incident(str(n), retracted=True) for n in range(399, 1, -1))) == {}


@pytest.mark.parametrize(
    "origin", [oracle.HOME, (180, 0.5), (15.6, 78)], ids=["home", "date line", "78 north"]
)
@pytest.mark.parametrize("bearing", [0, 37, 90])
def test_pairs_at_exactly_the_radius_are_neighbours_and_a_millimetre_more_are_not(origin, bearing):
    east, north = np.sin(np.radians(bearing)), np.cos(np.radians(bearing))
    for metres, hotspots in ((500, {1: "abc"}), (500.001, {})):
        ends = [
            incident(name, way * east, way * north, origin=origin)
            for name, way in (("a", -500), ("c", metres))
        ]
        assert Window().add(*ends, incident("b", origin=origin)) == hotspots


def test_pairs_at_exactly_the_span_are_neighbours_and_a_second_more_are_not():
    assert Window().add(incident("a", day=0), incident("b", day=7), incident("c", day=14)) == {1: "abc"}
    assert Window().add(incident("a", day=0), incident("b", day=7), incident("c", day=14 + 1 / 86400)) == {}


def test_a_long_chain_is_one_hotspot_in_any_order_and_breaks_where_it_is_cut():
    links = line([f"{n:03}" for n in range(400)])
    window = Window()
    assert len(window.add(*random.Random(1).sample(links, 400))) == 1
    assert len(window.retract("200")) == 2


def star():
    arms = {"abc": (1, 0), "def": (-0.5, 0.866), "ghi": (-0.5, -0.866)}
    return [
        incident(name, east * (450 + 100 * n), north * (450 + 100 * n), day=day)
        for day, (names, (east, north)) in enumerate(arms.items())
        for n, name in enumerate(names)
    ]


def test_one_insert_merges_three_hotspots_and_the_oldest_id_survives():
    window = Window()
    assert window.add(*star()) == {1: "abc", 2: "def", 3: "ghi"}
    assert window.add(incident("x")) == {1: "abcdefghix"}
    assert window.lineage == [("merge", 1, 2), ("merge", 1, 3)]


def test_a_deletion_splits_one_hotspot_and_the_newest_incident_keeps_the_id():
    window = Window()
    window.add(*star(), incident("x"))
    assert window.retract("x") == {1: "ghi", 4: "abc", 5: "def"}
    assert window.lineage[2:] == [("split", 1, 4), ("split", 1, 5)]


def test_deleting_a_border_splits_two_hotspots():
    """x gives each of two bridges its fourth neighbour, without being a core itself."""
    events = [incident("x")]
    for side, names in ((1, "abcdefghi"), (-1, "jklmnopqr")):
        north = [0, 450, 800, 800, 800, -450, -800, -800, -800]
        events += [incident(name, side * 450, y) for name, y in zip(names, north, strict=True)]
    window = Window(Scale(500, 7, 4))
    assert len(window.add(*events)) == 2
    assert len(window.retract("x")) == 4


def test_a_border_changes_hotspot_when_a_nearer_core_appears_and_returns_when_it_goes():
    window = Window(Scale(500, 7, 4))
    west = [incident("a", -450), *line("bcd", -800, 0)]
    assert window.add(*west, incident("x")) == {1: "abcdx"}
    assert window.add(*line("fgh", 700, 0), incident("e", 300)) == {1: "abcd", 2: "efghx"}
    assert window.retract("e") == {1: "abcdx"}


@pytest.mark.parametrize(("east_day", "winner"), [(-1, "efgh"), (0, "abcd"), (1, "abcd")])
def test_a_border_between_equally_near_cores_joins_the_earlier_then_the_lower_id(east_day, winner):
    east, west = (
        [incident("e", 450, day=east_day), *line("fgh", 800, 0)],
        [incident("a", -450), *line("bcd", -800, 0)],
    )
    assert winner + "x" in Window(Scale(500, 7, 4)).add(*east, *west, incident("x")).values()


def test_a_gap_longer_than_the_window_empties_it_and_ids_go_on():
    window = Window()
    assert window.add(*line("abc", step=0)) == {1: "abc"}
    assert window.add(*line("def", step=0, day=400)) == {2: "def"}


def test_the_window_starts_at_midnight_utc():
    window = Window(days=10)
    assert window.add(*line("abc", step=0), incident("z", 9000, day=10.99)) == {1: "abc"}
    assert window.add(incident("y", 9000, day=11)) == {}


def test_withdrawing_a_mistyped_year_brings_the_window_back():
    window = Window()
    assert window.add(*line("abc", step=0), incident("typo", day=3650)) == {}
    assert window.add(incident("typo", day=1)) == {2: "abctypo"}


def test_a_correction_keeps_the_id_of_even_the_smallest_hotspot():
    window = Window()
    window.add(*line("abc"))
    assert window.add(incident("b", 400, offenders=[{"id": "o1"}])) == {1: "abc"}
    assert window.add(incident("b", 410, day=1)) == {1: "abc"}
    assert window.lineage == []


def test_correcting_a_bridge_is_neither_a_split_nor_a_merge():
    window = Window()
    window.add(incident("x"), *star())
    assert window.add(incident("x", 5)) == {1: "abcdefghix"}
    assert window.lineage == []


def test_an_incident_moved_to_another_hotspot_does_not_take_its_old_id_along():
    window = Window()
    window.add(*line("abc", step=0), *line("def", 5000, 0))
    assert window.add(incident("a", 5000)) == {2: "adef"}
    assert window.lineage == []
