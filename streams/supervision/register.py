"""The read side of one jurisdiction's supervision records, the same wherever the processor runs."""

from functools import cached_property

from models.risk.model import RiskModel
from streams.stores.store import Store
from streams.supervision.model_in_use import stored_model
from streams.supervision.records import (
    STATES,
    Person,
    State,
    Summary,
    Tables,
    decode_person,
    decode_state,
    decode_summary,
)
from streams.supervision.totals import OFFICER, Total, named, read_totals


def registered(store: Store) -> list[str]:
    """The jurisdictions that the processor has stored a state for."""
    return sorted(store.items(STATES))


class Register:
    """Make one for each request: the state, the model and the totals are read once."""

    def __init__(self, store: Store, jurisdiction: str) -> None:
        self.store = store
        self.jurisdiction = jurisdiction
        self.tables = Tables(jurisdiction)

    @cached_property
    def state(self) -> State:
        record = self.store.get(STATES, self.jurisdiction)
        return decode_state(record) if record else State()

    @cached_property
    def model(self) -> RiskModel | None:
        return stored_model(self.store, self.jurisdiction)

    @cached_property
    def totals(self) -> dict[str, Total]:
        return read_totals(self.store.items(self.tables.totals))

    def person(self, name: str) -> Person | None:
        record = self.store.get(self.tables.people, name)
        return decode_person(record) if record else None

    def caseload(self, officer: str | None) -> list[Summary]:
        """One officer's people, or those who have none. Nobody else's record is read."""
        return self._summaries(self.tables.caseload(officer))

    def everyone(self) -> list[Summary]:
        return [summary for officer in named(self.totals, OFFICER) for summary in self.caseload(officer)]

    def discharged(self) -> list[Summary]:
        return self._summaries(self.tables.discharged)

    def _summaries(self, table: str) -> list[Summary]:
        return list(map(decode_summary, self.store.items(table).values()))
