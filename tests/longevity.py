"""Years of a simulated deployment, a week at a time on a simulated clock."""

from datetime import UTC, date, datetime, timedelta
from itertools import groupby

import msgspec

from alerts.delivery.settings import AlertingSettings
from models.units import DAY, to_micros
from nearwatch.simulator.city import City
from nearwatch.simulator.cohort import Cohort
from streams.alerting.service import Alerting
from streams.events import Batch, Rejection, Tick
from streams.kafka.settings import KafkaSettings
from streams.processor import Processor
from streams.settings import MonitorSettings

WEEKS = 52


def years(store, count, per_day, people):
    """Gives, after each year, the most bytes that the store held in it. `people` are enrolled each year."""
    now = 0
    processor = Processor(store, MonitorSettings())
    desk = Alerting(store, AlertingSettings(), KafkaSettings(), "", lambda: now).desk
    for year in range(count):
        end = date(2015, 1, 1) + timedelta(weeks=WEEKS * year)
        midnight = datetime(end.year, end.month, end.day, tzinfo=UTC)
        cohort = Cohort(people=people, days=WEEKS * 7, seed=year, end=midnight).events
        discharges = {
            e.person: msgspec.structs.replace(e, id=f"{e.id} end", type="discharged") for e in cohort
        }
        incidents = City(WEEKS * 7, per_day, end=end).incidents()
        supervision = [
            msgspec.structs.replace(e, person=f"{year} {e.person}") for e in (*cohort, *discharges.values())
        ]
        events = [msgspec.structs.replace(e, id=f"{year} {e.id}") for e in (*incidents, *supervision)]
        peak = 0
        for week, group in groupby(sorted(events, key=_week), _week):
            now, own = (week + 1) * 7 * DAY, list(group)
            batch = Batch(
                jurisdiction="default",
                received=now,
                incidents=[event for event in own if hasattr(event, "lon")],
                supervision=[event for event in own if hasattr(event, "person")],
                rejections=[Rejection("incidents", "undecodable", "", str(week), "x" * 1000)],
            )
            processor.process([batch, Tick(now)])
            desk.catch_up()
            if week % 4 == 0:
                peak = max(peak, sum(len(write.key) + len(write.value) for write in store.contents().writes))
        yield peak


def _week(event):
    return to_micros(event.time) // (7 * DAY)
