"""Any stream of events, against a recount from first principles and against the training table."""

import math
from collections import Counter
from datetime import timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.supervision.features import Features
from models.units import DAY, to_micros
from nearwatch.supervision.history import NOT_FEATURES, OUTCOME, history_table
from streams.events import Batch, Command
from streams.supervision.totals import OFFICER, named
from tests.streams.supervision.desk import START, WALL, Desk, day, enrolled, event, model, retraction

PEOPLE = ("ann", "bob")
CONTENTS = [
    ("missed_appointment", {}),
    ("missed_appointment", {}),
    ("check_in", {"officer": "duty"}),
    ("drug_test", {"attributes": {"result": "positive"}}),
    ("drug_test", {"attributes": {"result": "negative"}}),
    ("employment", {"attributes": {"employed": False}}),
    ("employment", {"attributes": {"employed": True}}),
    ("transferred", {"officer": "unit-2"}),
    ("arrest", {}),
]
MILESTONES = [
    ("discharged", {}),
    ("enrolled", {"officer": "unit-3", "attributes": {"birth_date": "1990-02-01"}}),
]


def streams(contents, days):
    ids, revisions = st.sampled_from("abcdefghijkl"), st.sampled_from([None, None, 0, 1, 2])
    written = st.builds(
        lambda id, on, person, content, revision: event(
            id, on, content[0], person, revision=revision, **content[1]
        ),
        ids,
        days,
        st.sampled_from(PEOPLE),
        st.sampled_from(contents),
        revisions,
    )
    withdrawn = st.builds(lambda id, revision: retraction(id, revision=revision), ids, revisions)
    return st.lists(st.one_of(*[written] * 6, withdrawn), min_size=5, max_size=30)


NEAR = st.sampled_from([1, 2, 29, 30, 31, 32, 45, 59, 60, 61, 62, 181, 182, 210])


def standing_versions(events):
    """The rules of identity, restated. Also gives the newest time that was ever accepted."""
    seen, current, newest = set(), {}, START
    for e in events:
        content = repr(e if e.retracted else msgspec.structs.replace(e, revision=e.revision or 0))
        revision, old = current.get(e.id, (0, None))
        own = revision if e.retracted and e.revision is None else e.revision or 0
        undoes = old is not None and old.retracted and not e.retracted
        if content not in seen and (own > revision if undoes else own >= revision):
            seen.add(content)
            current[e.id], newest = (own, e), max(newest, e.time or newest)
    return [e for _, e in current.values() if not e.retracted], newest


def recount(events, person, now):
    unemployed, logit = False, -2.0
    for e in sorted((e for e in events if e.person == person), key=lambda e: (e.time, e.id)):
        age = now - e.time
        logit += 0.8 * (e.type == "missed_appointment" and age < timedelta(days=30))
        logit += 0.37 * (e.attributes == {"result": "positive"} and age < timedelta(days=180))
        if e.type == "employment":
            logit += 0.11 * (not unemployed and not e.attributes["employed"] and age < timedelta(days=30))
            unemployed = not e.attributes["employed"]
    return 1 / (1 + math.exp(-logit - 0.5 * unemployed))


@given(streams(CONTENTS, NEAR | st.sampled_from([770, 800, 1600])), st.sampled_from([0, 1, 30, 200]))
def test_scores_equal_a_recount_of_the_events_that_stand(events, days_idle):
    # Past retention an event's earlier versions are forgotten, so here each id is used once.
    if any(e.time and e.time > day(700) for e in events):
        events = list({e.id: e for e in events}.values())
    desk = Desk()
    desk.send(*map(enrolled, PEOPLE), *events)
    desk.tick(WALL + days_idle * DAY)
    standing, newest = standing_versions(events)
    now = max(newest, min(newest + timedelta(days=days_idle), START + timedelta(days=731 + days_idle)))
    for person in PEOPLE:
        assert desk.summary(person).probability == pytest.approx(recount(standing, person, now), abs=1e-6)


@settings(max_examples=60)
@given(streams(CONTENTS + MILESTONES, NEAR), st.sampled_from([30, 31, 60, 61]))
def test_live_and_training_features_are_equal(events, every):
    events = [*map(enrolled, PEOPLE), *events, enrolled("stays", attributes={}), enrolled("last", 400)]
    options = {"horizon_days": 1, "every_days": every, "followed_after_discharge": True}
    rows = history_table(events, **options).frame.sort("as_of").to_dicts()
    # The live system is given, day by day, the versions that training ends up with.
    waiting, desk = sorted(standing_versions(events)[0], key=lambda e: e.time), Desk()
    for row in rows:
        now = START.fromisoformat(row["as_of"])
        desk.send(
            *(e for e in waiting if e.time <= now),
            event(f"clock{now}", (now - START).days, "check_in", "clock"),
        )
        waiting = [e for e in waiting if e.time > now]
        person = desk.register.person(row["person"])
        trained = {k: v for k, v in row.items() if k not in (*NOT_FEATURES, OUTCOME) and v is not None}
        assert Features().read(person.timeline.course, to_micros(now)).features == trained
        assert person.summary.probability == pytest.approx(model().score(trained).probability, abs=1e-6)


INPUTS = st.one_of(
    st.integers(0, 900).map(lambda days: WALL + days * DAY),
    st.sampled_from(PEOPLE).map(lambda person: Command("erase_person", {"person": person})),
    st.integers(2, 9).map(
        lambda n: Command(
            "activate_model",
            {"number": n, "activated": True, "model": model(f"v{n}", -n / 3).to_json().decode()},
        )
    ),
)


@given(streams(CONTENTS + MILESTONES, NEAR | st.just(900)), st.lists(INPUTS, max_size=3), st.randoms())
def test_results_depend_on_neither_batching_nor_restarts(events, others, random):
    inputs = [*map(enrolled, PEOPLE), *events]
    for other in others:
        inputs.insert(random.randint(2, len(inputs)), other)

    def run(cut, restart):
        desk, waiting = Desk(), []
        desk.commit()
        for item in [*inputs, WALL]:
            is_event = not isinstance(item, int | Command)
            waiting += [item] * is_event
            if not is_event or cut():
                desk.caseload.apply(Batch(jurisdiction="default", received=WALL, supervision=waiting))
                waiting = []
                if isinstance(item, Command):
                    desk.caseload.apply(Batch(jurisdiction="default", received=WALL, commands=[item]))
                elif isinstance(item, int):
                    desk.caseload.tick(item)
                if restart():
                    desk.commit()
                    desk.restart()
        desk.commit()
        return desk

    whole = run(lambda: False, lambda: False)
    for other in (run(lambda: True, lambda: True), run(*[lambda: random.random() < 0.4] * 2)):
        assert other.alerts == whole.alerts
        assert other.dump() == whole.dump()

    records = [whole.register.person(name) for name in PEOPLE]
    supervised = [p.summary for p in records if p and not p.summary.discharged]
    totals = named(whole.register.totals, OFFICER)
    assert {name: total.people for name, total in totals.items()} == Counter(s.officer for s in supervised)
    assert sum(t.millionths for t in totals.values()) == sum(
        round((s.probability or 0) * 1e6) for s in supervised
    )
    assert sorted(whole.register.everyone(), key=lambda s: s.person) == supervised
