from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from models.units import SECOND, to_micros
from nearwatch.demo.show import PLAYED_DAYS, show_of_files
from nearwatch.demo.simulated import TIMEZONE, simulated_show
from nearwatch.settings import Settings
from streams.batching import by_jurisdiction
from streams.events import Incident, SupervisionEvent
from streams.processor import Processor
from streams.stores.sqlite import SqliteStore
from streams.supervision.activation import Activations
from tests.nearwatch.api.serving import incident


def test_every_event_of_a_file_is_loaded_or_played_once_and_gaps_take_no_time():
    events = [msgspec.convert(incident(f"i{n}", hours=24 * n * n), Incident) for n in range(50)]
    events.append(Incident("gone", retracted=True))
    show = show_of_files(events)
    assert [event for cue in show.cues for event in cue.events] == events[-1 - PLAYED_DAYS : -1]
    assert show.history == [events[-1], *events[: -1 - PLAYED_DAYS]]
    assert show.cues[-1].second < 60


@pytest.mark.parametrize(
    "now", [datetime(2026, 3, 9, 0, 5, tzinfo=UTC), datetime(2026, 8, 15, 19, tzinfo=UTC)]
)
def test_on_any_day_the_first_half_minute_has_a_series_and_a_rising_risk(now):
    show, store, settings = simulated_show(now), SqliteStore(), Settings(timezone=TIMEZONE)
    Activations(store).activate(show.model, None, "test", now)
    processor = Processor(store, settings)

    def process(events, second=0, backfill=False):
        wall, batches = to_micros(now) + round(second * SECOND), []
        for stream, kind in (("incidents", Incident), ("supervision", SupervisionEvent)):
            batches += by_jurisdiction(stream, [e for e in events if isinstance(e, kind)], (), wall, backfill)
        return processor.process(batches).alerts

    process(show.history, backfill=True)
    before = {alert.id for alert in process(show.recent)}
    raised = [a for cue in show.cues if cue.second <= 30 for a in process(cue.events, cue.second)]
    new = {(alert.kind, alert.category or alert.officer) for alert in raised if alert.id not in before}
    assert new >= {
        ("hotspot_emerging", "burglary"),
        ("offender_series", "burglary"),
        ("recidivism_risk", show.officer),
    }
    assert all(event.time <= now + timedelta(seconds=cue.second) for cue in show.cues for event in cue.events)
