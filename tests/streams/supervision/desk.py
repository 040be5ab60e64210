"""A caseload over a store, with ways to write events and to look at the result."""

from datetime import UTC, datetime, timedelta

import msgspec

from models.risk.model import RiskModel
from models.risk.terms import CategoryTerm, NumberTerm
from models.units import to_micros
from streams.events import Batch, Command, SupervisionEvent
from streams.settings import MonitorSettings
from streams.stores.sqlite import SqliteStore
from streams.stores.store import Commit
from streams.supervision.activation import Activations
from streams.supervision.caseload import Caseload
from streams.supervision.register import Register
from streams.supervision.settings import RiskSettings

START = datetime(2024, 1, 1, tzinfo=UTC)
WALL = to_micros(datetime(2026, 1, 1, tzinfo=UTC))
SETTLED = {"unemployed": False}


def per_event(column, effect):
    return NumberTerm(column=column, knots=(0.0, 1000.0), effects=(0.0, 1000 * effect))


def model(version="test", intercept=-2.0):
    """Settled, with 0 to 4 recent missed appointments: 0.119, 0.231, 0.401, 0.599, 0.769."""
    terms = (
        per_event("missed_appointments_30d", 0.8),
        per_event("positive_tests_180d", 0.37),
        per_event("job_losses_30d", 0.11),
        CategoryTerm(column="Unemployed", levels={"no": 0.0, "yes": 0.5}, unknown=0.2),
    )
    return RiskModel(version=version, outcome="arrest", horizon_days=180, intercept=intercept, terms=terms)


def day(number):
    return START + timedelta(days=number)


def event(id, on, type, person="ann", **fields):
    return SupervisionEvent(id, day(on), person, type, **fields)


def enrolled(person="ann", on=0, officer="unit-1", **fields):
    fields.setdefault("attributes", SETTLED)
    return event(f"{person}-enrolled-{on}", on, "enrolled", person, officer=officer, **fields)


def missed(*days, person="ann"):
    return [event(f"{person}-missed-{on}", on, "missed_appointment", person) for on in days]


def retraction(id, **fields):
    return SupervisionEvent(id, retracted=True, **fields)


def as_json(events):
    return msgspec.to_builtins(events)


class Desk:
    def __init__(self, store=None, active=True, jurisdiction="default", **risk):
        self.store, self.jurisdiction, self.alerts = store or SqliteStore(), jurisdiction, []
        if active:
            Activations(self.store).activate(model(), None, "admin", START)
        self.restart(**risk)

    def restart(self, **risk):
        settings = MonitorSettings(risk=RiskSettings(**risk))
        self.caseload = Caseload(self.store, self.jurisdiction, settings, self.alerts.append)

    def commit(self):
        commit = Commit()
        self.caseload.save(commit)
        self.store.commit(commit)
        return commit

    def apply(self, **batch):
        duplicates = self.caseload.apply(Batch(jurisdiction=self.jurisdiction, **{"received": WALL} | batch))
        self.commit()
        return duplicates

    def send(self, *events, **batch):
        return self.apply(supervision=list(events), **batch)

    def command(self, name, **arguments):
        self.apply(commands=[Command(name, arguments)])

    def tick(self, wall):
        self.caseload.tick(wall)
        return self.commit()

    def activate(self, chosen):
        Activations(self.store).activate(chosen, None, "admin", START)
        self.announce()

    def announce(self):
        self.command(
            "activate_model", **msgspec.structs.asdict(Activations(self.store).choice(self.jurisdiction))
        )

    @property
    def register(self):
        return Register(self.store, self.jurisdiction)

    def summary(self, person="ann"):
        found = self.register.person(person)
        return found and found.summary

    def score(self, person="ann"):
        probability = self.summary(person).probability
        return probability and round(probability, 3)

    def listed(self, officer):
        return sorted(summary.person for summary in self.register.caseload(officer))

    def raised(self):
        """Each alert's id, in the order in which they were first emitted."""
        return list(dict.fromkeys(alert.id for alert in self.alerts if not alert.ended))

    def dump(self):
        return {table: self.store.items(table) for table in self.store.names()[0]}
