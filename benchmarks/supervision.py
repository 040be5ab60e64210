"""Live scoring against a scikit-learn pipeline, and a caseload of 250,000 simulated people.

python -m benchmarks.supervision [--people N] [--jump]
"""

import argparse
import multiprocessing
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path

from benchmarks.timing import best_of, peak_megabytes, report, seconds
from models.risk.model import RiskModel
from models.risk.paper import PAPER
from models.supervision.scorer import Scorer
from models.supervision.timeline import Timeline
from models.units import SECOND, to_micros
from nearwatch.simulator.cohort import HORIZON_DAYS, Cohort, simulated_model
from nearwatch.supervision.listing import Line, page
from streams.events import Batch, Command, SupervisionEvent, Tick
from streams.processor import Processor
from streams.settings import MonitorSettings
from streams.stores.sqlite import SqliteStore
from streams.supervision.activation import Activations
from streams.supervision.entries import entry_of
from streams.supervision.register import Register

BATCH = 2000
END = Cohort().end
WALL = to_micros(END)


def batches(events: Iterator[SupervisionEvent], backfill: bool = False) -> Iterator[Batch]:
    while some := list(islice(events, BATCH)):
        yield Batch(jurisdiction="default", received=WALL, supervision=some, backfill=backfill)


def start(store: SqliteStore, model: RiskModel) -> Processor:
    Activations(store).activate(model, None, "benchmark", END)
    return Processor(store, MonitorSettings())


def pipeline_seconds(model: RiskModel) -> float:
    """For one call of a pipeline over the model's columns. It is handed its features ready-made."""
    import pandas as pd
    from sklearn.compose import ColumnTransformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    from nearwatch.supervision.history import history_table

    frame = history_table(Cohort(people=500, days=900).events, horizon_days=HORIZON_DAYS).frame
    rows = frame.select(model.columns).to_dicts()
    text = [column for column in model.columns if isinstance(rows[0][column], str)]
    encode = ColumnTransformer([("text", OneHotEncoder(), text)], remainder=StandardScaler())
    pipeline = make_pipeline(encode, LogisticRegression()).fit(pd.DataFrame(rows), frame["arrest"].to_list())
    return best_of(lambda: [pipeline.predict_proba(pd.DataFrame([row])) for row in rows[:200]]) / 200


def scoring(model: RiskModel, events: list[SupervisionEvent]) -> None:
    def score_each() -> None:
        scorer = Scorer(model)
        timelines: dict[str, Timeline] = {}
        for event in events:
            person, entry = entry_of(event)
            timeline = timelines[person] = (timelines.get(person) or Timeline()).plus(entry)
            scorer.score(scorer.read(timeline.course, entry.time))

    def process() -> None:
        with tempfile.TemporaryDirectory() as folder:
            processor = start(store := SqliteStore(Path(folder) / "store.db"), model)
            for batch in batches(iter(events)):
                processor.process([batch])
            store.close()

    peer, inputs = pipeline_seconds(model), f"{len(model.terms)} inputs"
    for what, run, target in (
        ("Event to features to score", score_each, "50x"),
        ("The same with identity, ageing, alerts and SQLite commits", process, ""),
    ):
        each = best_of(run, 2) / len(events)
        report(
            f"{what}, {inputs}",
            f"{1 / each:,.0f} events/s, {peer / each:.0f}x a pipeline's {1 / peer:,.0f}/s",
            target,
        )


def large_caseload(model_json: bytes, people: int, jump: bool) -> None:
    """Runs in a process of its own, so that the peak of memory is its own."""
    cohort = Cohort(people=people, days=30, officers=[f"unit-{n}" for n in range(people // 50)])
    with tempfile.TemporaryDirectory() as folder:
        store = SqliteStore(Path(folder) / "store.db")
        processor, count = start(store, RiskModel.from_json(model_json)), 0
        for batch in batches(chain.from_iterable(map(cohort.life, range(people))), backfill=True):
            count += processor.process([batch]).tally.accepted
        processor = Processor(store, MonitorSettings())
        report(
            f"Restart with {people:,} people and {count:,} events",
            f"{seconds(lambda: processor.process([Tick(WALL)])):.1f} s",
        )
        idle = best_of(lambda: processor.process([Tick(WALL + SECOND)]))
        report("A tick with nothing due", f"{idle * 1e3:.2f} ms")

        def officers_list() -> None:
            register = Register(store, "default")
            lines = [Line(register, summary) for summary in register.caseload("unit-1")]
            page(lines, "officer", changed_only=False, offset=0, limit=200)

        report("One officer's list of 50", f"{best_of(officers_list) * 1e3:.2f} ms")
        choice = {"number": 2, "activated": True, "model": PAPER.to_json().decode()}
        activation = Batch(jurisdiction="default", commands=[Command("activate_model", choice)])
        report(
            "Longest pause for a change of model", f"{seconds(lambda: processor.process([activation])):.1f} s"
        )
        report(f"Peak memory, {people:,} people", f"{peak_megabytes():,.0f} MB", "under 1 GB")
        if not jump:
            return
        later = SupervisionEvent("later", END + timedelta(days=31), cohort.subject, "check_in")
        taken = seconds(lambda: processor.process(batches(iter([later]))))
        report(
            "One event that moves the clock on a month",
            f"{taken:.0f} s, with a peak of {peak_megabytes():,.0f} MB",
        )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--people", type=int, default=250_000)
    parser.add_argument("--jump", action="store_true", help="also the worst case: all are rescored at once")
    given = parser.parse_args()
    model, events = simulated_model(), Cohort(people=500, days=365).events
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(large_caseload, model.to_json(), given.people, given.jump).result()
    for each in (PAPER, model):
        scoring(each, events)


if __name__ == "__main__":
    main()
